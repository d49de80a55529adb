"""A doc as parallel lists of words, meanings and kinds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import filterfalse
from operator import attrgetter
from typing import NamedTuple

import numpy
from numpy.typing import NDArray
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ...limits import REMEMBERED_WORDS
from ...text import layout
from .lexicon import DASH, SPACE, STOP, Lexicon, Word

_SEVERAL = "*"
"""The kind of a token that holds several words."""
_LONGEST_TOKEN = 100
_HYPHEN = re.compile(r"(?<=[a-z])-(?=.)")
_SHARED_STEM = re.compile(r"(?:hyper|hypo|micro|macro|post|pre)(?=\w{4})", re.I)
_BLANK = Word("", SPACE)


class Passage(NamedTuple):
    words: list[Word]
    meanings: list[str]
    codes: NDArray[numpy.int64]
    kinds: str
    tokens: Sequence[int]
    """The token of each word. A token such as "2,3" holds several."""
    compounds: set[int]
    """The words that take in the next two, a hyphen and a stem."""
    bounds: list[int]
    """The first word of each sentence, and then the number of words."""

    def sentence(self, place: int) -> tuple[int, int]:
        following = bisect_right(self.bounds, place)
        return self.bounds[following - 1], self.bounds[following]

    def follows(self, pattern: re.Pattern[str], end: int) -> bool:
        """Whether words of these kinds come from `end` on, in the same sentence."""
        found = pattern.match(self.kinds, end)
        return found is not None and found.end() <= self.sentence(end - 1)[1]

    def end_of(self, place: int) -> int:
        """The place that follows a word."""
        return place + (3 if place in self.compounds else 1)


class Reader:
    """Reads docs, and remembers the words of a bounded number of tokens."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        # Keyed by hash and holding only Python strings, so it outlives a memory zone.
        self._known: dict[int, Word] = {}

    def __call__(self, doc: Doc) -> Passage:
        laid_out = layout(doc)
        words, bounds = self._words_of(doc), laid_out.bounds
        tokens: Sequence[int] = range(len(words))
        kinds = _kinds(words)
        if _SEVERAL in kinds:
            words, tokens = self._split(words, kinds)
            kinds = _kinds(words)
            bounds = [bisect_left(tokens, bound) for bound in bounds]
        compounds = set()
        if hyphens := [found.start() for found in _HYPHEN.finditer(kinds)]:
            for i in hyphens:
                starts = {tokens[i], tokens[i + 1]} - {tokens[i - 1]}
                if word := self._with_shared_stem(words[i - 1 : i + 3]):
                    words[i - 1 : i + 1] = word, _BLANK
                elif any(laid_out.text[laid_out.offsets[t] - 1] == " " for t in starts):
                    words[i] = Word("", DASH, text="-")
                elif word := self._lexicon.compound(words[i - 1], words[i + 1]):
                    words[i - 1 : i + 2] = word, _BLANK, _BLANK
                    compounds.add(i - 1)
            kinds = _kinds(words)
        meanings = list(map(attrgetter("meaning"), words))
        codes = numpy.fromiter(map(attrgetter("code"), words), numpy.int64, len(words))
        return Passage(words, meanings, codes, kinds, tokens, compounds, bounds)

    def _words_of(self, doc: Doc) -> list[Word]:
        if len(self._known) > REMEMBERED_WORDS:
            self._known = {}
        known, orths = self._known, doc.to_array(ORTH).tolist()
        for orth in filterfalse(known.__contains__, orths):
            known[orth] = self._read(doc.vocab.strings[orth])
        return list(map(known.__getitem__, orths))

    def _read(self, token: str) -> Word:
        # A tab parts two cells of a table.
        if len(token) > _LONGEST_TOKEN or ("\t" in token and "\n" not in token):
            return Word("", STOP)
        words = self._lexicon.read(token)
        if len(words) > 1:
            return Word("", _SEVERAL, text=token)
        return words[0] if words else _BLANK

    def _with_shared_stem(self, words: list[Word]) -> Word | None:
        """The whole first word of "hypo- and hyperpigmentation"."""
        if len(words) < 4 or words[2].kind != "c":
            return None
        prefix = _SHARED_STEM.match(words[3].text)
        if prefix is None:
            return None
        stem = words[3]._replace(text=words[3].text[prefix.end() :])
        return self._lexicon.compound(words[0], stem)

    def _split(self, words: list[Word], kinds: str) -> tuple[list[Word], list[int]]:
        pieces: list[Word] = []
        tokens: list[int] = []
        start = 0
        for run in kinds.split(_SEVERAL):
            end = start + len(run)
            pieces += words[start:end]
            tokens += range(start, end)
            if end < len(words):
                parts = self._lexicon.read(words[end].text)
                pieces += parts
                tokens += [end] * len(parts)
            start = end + 1
        return pieces, tokens


def _kinds(words: list[Word]) -> str:
    return "".join(map(attrgetter("kind"), words))
