"""Look up the words of many tokens at once, in a table of those seen lately."""

from threading import Lock
from typing import Any

import numpy
from numpy.typing import NDArray
from spacy.strings import StringStore

from ...limits import REMEMBERED_WORDS
from .index import Index
from .keys import Integers, runs
from .lexicon import SPACE, STOP, Word

BLANK = Word("", "", "", SPACE)

_BARRIER = Word("", "", "", STOP)
_LONGEST_TOKEN = 100
_MOST_ROWS = 2 * REMEMBERED_WORDS
_SLOT_MASK = numpy.uint64(2**18 - 1)
_TRAITS = numpy.dtype(
    [("code", "u4"), ("size", "u2"), ("kind", "u1"), ("may_be_short", "?")]
)
"""A word's meaning, how many words its token has, its kind, and whether it is in
the case of an abbreviation."""


class TokenTable:
    """A row for each word of a token, and a slot that points to the token's first.

    The slot is the low bits of the token's hash, and losing it to another token costs
    only a second reading. No string of spaCy's is held, so it outlives a memory zone.
    """

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lock = Lock()
        self._forget()

    def __call__(
        self, orths: NDArray[numpy.uint64], strings: StringStore
    ) -> tuple[list[Word], NDArray[Any], Integers]:
        """The words of these tokens, the traits of each, and the token of each."""
        slots = (orths & _SLOT_MASK).view(numpy.int64)
        with self._lock:
            if self._used > _MOST_ROWS:
                self._forget()
            rows = self._slots[slots]
            (missed,) = (self._orths[rows] != orths).nonzero()
            if len(missed):
                new = self._add(orths[missed].tolist(), strings)
                rows[missed] = self._slots[slots[missed]] = new
            tokens = numpy.arange(len(rows))
            traits = self._traits.take(rows)
            if numpy.count_nonzero(traits["size"] > 1):
                rows, tokens = runs(rows, traits["size"].astype(int))
                traits = self._traits.take(rows)
            return self._words[rows].tolist(), traits, tokens

    def _forget(self) -> None:
        # Every slot starts at the empty string, whose hash is 0.
        self._slots = numpy.zeros(_SLOT_MASK + 1, int)
        self._orths = numpy.zeros(1, numpy.uint64)
        self._words = numpy.array([_BARRIER])
        self._traits = numpy.array([(0, 1, ord(STOP), False)], _TRAITS)
        self._used = 1

    def _add(self, orths: list[int], strings: StringStore) -> Integers:
        words: list[Word] = []
        row_of, owners, sizes = {}, [], []
        for orth in dict.fromkeys(orths):
            row_of[orth] = self._used + len(words)
            pieces = self._read(strings[orth])
            for word in pieces:
                words.append(word)
                owners.append(orth)
                sizes.append(len(pieces))
        self._index.slips.correct(words)
        new = slice(self._used, self._used + len(words))
        if new.stop > len(self._orths):
            self._orths, self._words, self._traits = (
                numpy.concatenate([column, numpy.zeros(new.stop, column.dtype)])
                for column in (self._orths, self._words, self._traits)
            )
        self._orths[new] = owners
        self._words[new] = numpy.fromiter(words, object, len(words))
        self._traits[new] = [
            (ord(word.meaning), size, ord(word.kind), _may_be_short(word))
            for word, size in zip(words, sizes, strict=True)
        ]
        self._used = new.stop
        return numpy.fromiter(map(row_of.__getitem__, orths), numpy.int64, len(orths))

    def _read(self, token: str) -> list[Word]:
        # A tab parts two cells of a table.
        if not 0 < len(token) <= _LONGEST_TOKEN or (
            "\t" in token and "\n" not in token
        ):
            return [_BARRIER]
        return self._index.lexicon.read(token) or [BLANK]


def _may_be_short(word: Word) -> bool:
    text = word.text
    return text != word.lower and not (text.istitle() and text.isalpha())
