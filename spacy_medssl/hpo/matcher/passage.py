"""A doc as parallel lists of words, meanings and kinds."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import itemgetter
from typing import NamedTuple

from spacy.attrs import ORTH
from spacy.tokens import Doc

from ...text import Layout, layout
from .lexicon import SPACE, STOP, Lexicon, Word

_SEVERAL = "*"
_CACHE_SIZE = 100_000
_LONGEST_TOKEN = 100


class Passage(NamedTuple):
    words: list[Word]
    meanings: list[str]
    kinds: str
    tokens: Sequence[int]
    """The token of each word. A token such as "2/3" holds several."""
    bounds: list[int]
    """The first word of each sentence, and then the number of words."""
    layout: Layout


class Reader:
    """Reads docs, and remembers the words of a bounded number of tokens."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        # Keyed by hash and holding only Python strings, so it outlives a memory zone.
        self._known: dict[int, Word] = {}

    def __call__(self, doc: Doc) -> Passage:
        orths = doc.to_array(ORTH).tolist()
        if len(self._known) > _CACHE_SIZE:
            self._known = {}
        known = self._known
        for orth in set(orths).difference(known):
            known[orth] = self._read(doc.vocab.strings[orth])
        words = list(map(known.__getitem__, orths))
        kinds = "".join(map(itemgetter(1), words))
        found = layout(doc)
        tokens: Sequence[int] = range(len(words))
        bounds = found.bounds
        if _SEVERAL in kinds:
            words, tokens = self._split(words, kinds)
            kinds = "".join(map(itemgetter(1), words))
            bounds = [bisect_left(tokens, bound) for bound in bounds]
        return Passage(
            words, list(map(itemgetter(0), words)), kinds, tokens, bounds, found
        )

    def _read(self, token: str) -> Word:
        if len(token) > _LONGEST_TOKEN:
            return Word("", STOP)
        words = self._lexicon.read(token)
        if len(words) > 1:
            return Word("", _SEVERAL, text=token)
        return words[0] if words else Word("", SPACE)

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
