"""Find the names of a table's tests in a note."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from .note import Note, fold
from .table import Table, Test

_PIECE = re.compile(r"[a-z]+|\d+|[,/]")
_SYMBOL_LENGTH = 2


class Name(NamedTuple):
    """A test's name in a note. It has no tests if the table ignores it."""

    start: int
    end: int
    tests: tuple[Test, ...]
    weak: bool
    """It often means something else, so it needs a unit or other results nearby."""


class _Entry(NamedTuple):
    spelling: str
    tests: tuple[Test, ...]
    weak: bool


class NameFinder:
    """Looks a name up by its first word, and compiles its pattern on first use."""

    def __init__(self, table: Table) -> None:
        entries = {_pieces(name): _Entry(name, (), False) for name in table.ignore}
        for test in table.tests.values():
            for name in (*test.names, *test.weak_names):
                pieces = _pieces(name)
                others = entries[pieces].tests if pieces in entries else ()
                entries[pieces] = _Entry(name, (*others, test), name in test.weak_names)
        self._entries: dict[bytes, list[tuple[str, _Entry]]] = defaultdict(list)
        for pieces in sorted(entries, key=lambda pieces: -len("".join(pieces))):
            first = pieces[0].encode()
            entry = _pattern(pieces), entries[pieces]
            self._entries[first].append(entry)
            if len(pieces) == 1 and len(first) > _SYMBOL_LENGTH:
                self._entries[first + b"s"].append(entry)
        self._first_words = frozenset(self._entries)
        self._patterns: dict[bytes, re.Pattern[str]] = {}

    def __call__(self, note: Note) -> list[Name]:
        """The names in a note, longest first where they overlap."""
        names = []
        end = 0
        for start, word in note.find(self._first_words):
            if start < end:
                continue
            pattern = self._patterns.get(word) or self._compile(word)
            if found := pattern.match(note.text, start):
                end = found.end()
                _, entry = self._entries[word][(found.lastindex or 0) - 1]
                spelling, tests, weak = entry
                if len(spelling) <= _SYMBOL_LENGTH:
                    weak = weak or note.original[start:end] != spelling
                names.append(Name(start, end, tests, weak))
        return names

    def _compile(self, word: bytes) -> re.Pattern[str]:
        choices = "|".join(f"({pattern})" for pattern, _ in self._entries[word])
        pattern = self._patterns[word] = re.compile(choices)
        return pattern


@lru_cache(maxsize=8)
def name_finder(table: Table) -> NameFinder:
    return NameFinder(table)


def _pieces(name: str) -> tuple[str, ...]:
    return tuple(_PIECE.findall(fold(name)))


def _pattern(pieces: tuple[str, ...]) -> str:
    """Any spacing, hyphens or brackets between the pieces, and a plural."""
    spaced = r"[\s()-]{0,2}".join(pieces)
    if pieces[-1].isdigit():
        return spaced + r"(?![a-z]|[.,]?\d)"
    return spaced + ("s?" if len(pieces[-1]) > _SYMBOL_LENGTH else "") + "(?![a-z])"
