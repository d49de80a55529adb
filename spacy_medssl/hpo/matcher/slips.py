"""Correct the unknown words that are one slip of the keyboard from a known one.

A word's shortenings are itself, and itself less each letter but its first. Two words
that share a shortening are a slip apart.
"""

from collections import defaultdict
from dataclasses import replace

import numpy
from numpy.typing import NDArray

from .lexicon import OPEN_KINDS, Lexicon, Word

_LENGTHS = range(6, 48)
_AT_ONCE = 4096
_POWERS = numpy.full(_LENGTHS.stop, 0x2545F4914F6CDD1D).cumprod()
_LETTER, _LAST_KEPT = numpy.indices((_LENGTHS.stop, _LENGTHS.stop))
# What each letter adds to the hash of each shortening. Those after the gap move up.
_WEIGHTS = _POWERS[_LETTER - (_LETTER > _LAST_KEPT)] * (_LETTER != _LAST_KEPT + 1)


def compile_slips(
    lexicon: Lexicon,
) -> tuple[NDArray[numpy.int64], NDArray[numpy.int32]]:
    """The sorted hashes of all shortenings, and the place of a word that has each."""
    words = list(lexicon.table)
    places = [
        place
        for place, word in enumerate(words)
        if len(word) in _LENGTHS and lexicon.word(word).kind in OPEN_KINDS
    ]
    hashes, owners = _shortenings([words[place] for place in places])
    hashes, last = numpy.unique(hashes[::-1], return_index=True)
    return hashes, numpy.array(places, numpy.int32)[owners[::-1][last]]


class Slips:
    def __init__(
        self,
        lexicon: Lexicon,
        hashes: NDArray[numpy.int64],
        places: NDArray[numpy.int32],
    ) -> None:
        self._lexicon = lexicon
        self._words = list(lexicon.table)
        self._hashes, self._places = hashes, places

    def correct(self, words: list[Word]) -> None:
        """Give each misspelt word the sense of the one meant, unless it has rivals."""
        unknown = [
            i
            for i, word in enumerate(words)
            if not word.family and len(word.spelt) in _LENGTHS and word.spelt.isalpha()
        ]
        for start in range(0, len(unknown), _AT_ONCE):
            self._correct(words, unknown[start : start + _AT_ONCE])

    def _correct(self, words: list[Word], unknown: list[int]) -> None:
        hashes, owners = _shortenings([words[i].spelt for i in unknown])
        at = self._hashes[:-1].searchsorted(hashes)
        (shared,) = (self._hashes[at] == hashes).nonzero()
        near = defaultdict(list)
        places = self._places[at[shared]].tolist()
        for owner, place in zip(owners[shared].tolist(), places, strict=True):
            if _is_slip(words[unknown[owner]].spelt, self._words[place]):
                near[unknown[owner]].append(self._words[place])
        for i, spellings in near.items():
            # A lost letter is likelier than a wrong vowel: ambiguous, not ambiguus.
            longer = [word for word in spellings if len(word) > len(words[i].spelt)]
            meant, *others = map(self._lexicon.word, sorted(longer or spellings))
            if all(other.family == meant.family for other in others):
                text, lower, spelt = words[i].text, words[i].lower, words[i].spelt
                words[i] = replace(
                    meant, text=text, lower=lower, spelt=spelt, misspelt=True
                )


def _shortenings(words: list[str]) -> tuple[NDArray[numpy.int64], NDArray[numpy.intp]]:
    """The hash of each shortening of these words, and whose it is."""
    letters = numpy.array(words)[:, None].view(numpy.int32)
    width = letters.shape[1]
    owners, last_kept = letters.nonzero()
    return (letters @ _WEIGHTS[:width, :width])[owners, last_kept], owners


def _is_slip(typed: str, meant: str) -> bool:
    """A letter added or lost, two changing places, or one vowel for another.

    Other changes too often make a real word: aphasia, aphagia; hemothorax, hemithorax.
    """
    if len(typed) != len(meant) or sorted(typed) == sorted(meant):
        return True
    changed = [pair for pair in zip(typed, meant, strict=True) if pair[0] != pair[1]]
    is_vowel = len(changed) == 1 and set(changed[0]) <= set("aeiouy")
    return is_vowel and typed[:4] == meant[:4]
