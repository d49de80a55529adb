"""Count what a job has done, and report what it could not do."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..formats import BadRecord, Record
from .batches import Done

# A column of patient IDs repeats in nearly every row.
_DUPLICATES_NAMED = 100


class Tally:
    def __init__(
        self,
        warn: Callable[[str], None],
        advance: Callable[[int], None] = lambda documents: None,
    ) -> None:
        self.warn = warn
        self._advance = advance
        self.documents = 0
        self.refused = 0
        self._duplicates = 0
        # A nameless database spills to disk, where a set would grow in memory.
        self._ids = sqlite3.connect("")
        self._ids.execute("CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID")

    def close(self) -> None:
        self._ids.close()
        if self._duplicates > _DUPLICATES_NAMED:
            self.warn(f"{self._duplicates - _DUPLICATES_NAMED:,} more duplicate IDs")

    def admit(self, records: Iterable[Record | BadRecord]) -> Iterator[Record]:
        """The good records. With none, but bad ones, the job fails unwritten."""
        admitted = False
        for record in records:
            if isinstance(record, BadRecord):
                self.refuse(record)
            else:
                self.see(record.id, record.file, record.line)
                admitted = True
                yield record
        if not admitted:
            self.require_some()

    def parts(self, batches: Iterable[Done]) -> Iterator[Any]:
        for done in batches:
            self.add(done.documents, done.failed)
            yield done.part
        self.require_some()

    def add(self, documents: int, failed: Iterable[BadRecord]) -> None:
        self.documents += documents
        self._advance(documents)
        for record in failed:
            self.refuse(record)

    def refuse(self, record: BadRecord) -> None:
        self.refused += 1
        self.warn(str(record))

    def see(self, id_: str, file: str, line: int | None) -> None:
        if self._ids.execute("INSERT OR IGNORE INTO ids VALUES (?)", (id_,)).rowcount:
            return
        self._duplicates += 1
        if self._duplicates <= _DUPLICATES_NAMED:
            reason = f"duplicate ID {id_[:80]!r}; both documents are kept"
            self.warn(str(BadRecord(file, line, reason)))

    def require_some(self) -> None:
        if self.refused and not self.documents:
            raise NothingDone


class NothingDone(Exception):
    """Every record was refused, each with its own message."""
