"""Find the names of a table's tests in a note."""

import re
from functools import lru_cache
from string import whitespace
from typing import NamedTuple

from .note import Note, fold
from .table import Table, Test

_PIECE = re.compile(r"[a-z]+|\d+|[,/]")
_SYMBOL_LENGTH = 2
_GAP = "()-\x1c\x1d\x1e\x1f" + whitespace
_WIDEST_GAP = 2
_AFTER_NUMBER = re.compile(r"(?![a-z]|[.,]?\d)")
_AFTER_SYMBOL = re.compile("(?![a-z])")
_AFTER_WORD = re.compile("s?(?![a-z])")

_Pieces = tuple[str, ...]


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
    """Looks a name up by its first word, and the character that opens its second."""

    def __init__(self, table: Table) -> None:
        entries = {_pieces(name): _Entry(name, (), False) for name in table.ignore}
        for test in table.tests.values():
            for name in (*test.names, *test.weak_names):
                pieces = _pieces(name)
                others = entries[pieces].tests if pieces in entries else ()
                entries[pieces] = _Entry(name, (*others, test), name in test.weak_names)
        self._entries: dict[bytes, dict[str, list[tuple[_Pieces, _Entry]]]] = {}
        for pieces in sorted(entries, key=lambda pieces: -len("".join(pieces))):
            first, *rest = pieces
            has_plural = not rest and len(first) > _SYMBOL_LENGTH
            for word in (first, f"{first}s") if has_plural else (first,):
                by_initial = self._entries.setdefault(word.encode(), {})
                listed = by_initial.setdefault(rest[0][0] if rest else "", [])
                listed.append((pieces, entries[pieces]))
        self._first_words = frozenset(self._entries)

    def __call__(self, note: Note) -> list[Name]:
        """The names in a note, longest first where they overlap."""
        text, names, taken = note.text, [], 0
        for start, word in note.find(self._first_words):
            if start < taken:
                continue
            by_initial, after = self._entries[word], start + len(word)
            initial = text[after : after + _WIDEST_GAP + 1].lstrip(_GAP)[:1]
            if initial not in by_initial and "" not in by_initial:
                continue
            entries = *by_initial.get(initial, ()), *by_initial.get("", ())
            for pieces, (spelling, tests, weak) in entries:
                if end := _end_of(pieces, text, start):
                    if len(spelling) <= _SYMBOL_LENGTH:
                        weak = weak or note.original[start:end] != spelling
                    names.append(Name(start, end, tests, weak))
                    taken = end
                    break
        return names


@lru_cache(maxsize=8)
def name_finder(table: Table) -> NameFinder:
    return NameFinder(table)


def _pieces(name: str) -> _Pieces:
    return tuple(_PIECE.findall(fold(name)))


def _end_of(pieces: _Pieces, text: str, start: int) -> int | None:
    """Any spacing, hyphens or brackets may lie between the pieces. It may be plural."""
    at = start + len(pieces[0])
    for piece in pieces[1:]:
        gap = text[at : at + _WIDEST_GAP]
        at += len(gap) - len(gap.lstrip(_GAP))
        if not text.startswith(piece, at):
            return None
        at += len(piece)
    last = pieces[-1]
    ending = _AFTER_WORD if len(last) > _SYMBOL_LENGTH else _AFTER_SYMBOL
    found = (_AFTER_NUMBER if last.isdigit() else ending).match(text, at)
    return found.end() if found else None
