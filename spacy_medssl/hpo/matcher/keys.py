"""Find where a bag of names may lie, with array operations on a whole passage.

Every bag is filed under the sum of the hashes of two of its meanings, which is the
same in any order. All near pairs of a passage are summed and sifted at once, so Python
runs only where a name is likely.
"""

from collections.abc import Iterator
from typing import Any

import numpy
from numpy.typing import NDArray

from .lexicon import NO_MEANING

Integers = NDArray[numpy.intp]

_REACH = 8
"""How many meaningful words apart the two filed words may be."""
_CHECKED = 4
"""How many of a bag's meanings are looked for in the sentence."""
_BLOCK = 2048
"""The words that are paired at once, which bounds the memory for a long doc."""
_HASH_BITS = 21
_SENTENCE_STRIDE = 7919


def compile_keys(bags: list[str]) -> dict[str, NDArray[numpy.int32]]:
    """The arrays of `Keys`, for the meanings of each bag in filing order."""
    codes = [[*map(ord, bag.ljust(_CHECKED, NO_MEANING)[:_CHECKED])] for bag in bags]
    wanted = numpy.array(codes, numpy.int64).reshape(-1, _CHECKED).T
    sums = _hashes(wanted[0]) + _hashes(wanted[1])
    order = sums.argsort(kind="stable")
    keys, sizes = numpy.unique(sums, return_counts=True)
    # A short bag asks again for its first meaning.
    wanted = numpy.where(wanted, wanted, wanted[0])
    arrays = {"keys": keys, "sizes": sizes, "wanted": wanted, "bag_numbers": order}
    return {name: array.astype(numpy.int32, "C") for name, array in arrays.items()}


def runs(starts: NDArray[Any], sizes: NDArray[Any]) -> tuple[Integers, Integers]:
    """The numbers in all runs of these starts and sizes, and the run of each."""
    owners = numpy.arange(len(sizes)).repeat(sizes)
    return numpy.arange(len(owners)) + (starts + sizes - sizes.cumsum())[owners], owners


class Keys:
    """The sorted keys, and for each a run of bags with some of their meanings."""

    def __init__(self, arrays: dict[str, NDArray[Any]], last_code: int) -> None:
        self._keys, self._sizes = (arrays[x].astype(int) for x in ("keys", "sizes"))
        self._starts = self._sizes.cumsum() - self._sizes
        self._bag_numbers = arrays["bag_numbers"]
        self._wanted = arrays["wanted"].take(self._bag_numbers, 1)
        self._hashes = _hashes(numpy.arange(last_code + 1))
        self._is_key = numpy.zeros(2 << _HASH_BITS, bool)
        self._is_key[self._keys] = True

    def find(
        self, codes: NDArray[numpy.uint32], bounds: list[int]
    ) -> Iterator[tuple[int, int, int, int]]:
        """Each sentence, two places and bag that may be filed there, in that order.

        A bag of one word has its place twice, and sentences count from 1. A few have
        other meanings than the bag's, or a second place beyond the sentence.
        """
        (places,) = codes.nonzero()
        count, own = len(places), codes[places].astype(int)
        sentences = numpy.array(bounds).searchsorted(places, "right")
        present = _Presence(sentences, own)
        # The padding lies beyond every sentence.
        hashes, padded = (
            numpy.ones(count + _REACH, int),
            numpy.full(count + _REACH, len(codes)),
        )
        hashes[:count], padded[:count] = self._hashes[own], places
        # Row i is a view of the hashes from the i-th on.
        ahead = numpy.ndarray((_REACH + 1, count), int, hashes, 0, hashes.strides * 2)
        for start in range(0, count, _BLOCK):
            first, steps, bags = self._filed(ahead[:, start : start + _BLOCK])
            first += start
            (kept,) = present.has_all(first, self._wanted.take(bags, 1)).nonzero()
            first = first[kept]
            columns = (
                sentences[first],
                places[first],
                padded[first + steps[kept]],
                self._bag_numbers[bags[kept]],
            )
            yield from sorted(zip(*[x.tolist() for x in columns], strict=True))

    def _filed(self, ahead: Integers) -> tuple[Integers, Integers, Integers]:
        """The column, the row and the bag, for each bag whose key is a pair's sum."""
        sums = ahead + ahead[0]
        sums[0] = ahead[0]
        (found,) = self._is_key.take(sums.ravel()).nonzero()
        at = self._keys.searchsorted(sums.take(found))
        bags, owners = runs(self._starts[at], self._sizes[at])
        steps, first = numpy.divmod(found, ahead.shape[1])
        return first[owners], steps[owners], bags


class _Presence:
    """The meanings that each sentence has, and by chance one in a hundred others."""

    def __init__(self, sentences: Integers, codes: Integers) -> None:
        self._mask = (64 << len(codes).bit_length()) - 1
        self._shifts = sentences * _SENTENCE_STRIDE
        self._is_present = numpy.zeros(self._mask + 1, bool)
        self._is_present[self._shifts + codes & self._mask] = True

    def has_all(self, words: Integers, wanted: NDArray[Any]) -> NDArray[numpy.bool]:
        """Whether the sentence of each word has all the meanings in its column."""
        slots = self._shifts[words] + wanted & self._mask
        return numpy.logical_and.reduce(self._is_present.take(slots))


def _hashes(codes: Integers) -> Integers:
    """Numbers whose sums seldom meet. That of no meaning is 0."""
    return (codes * 0x2545F4914F6CDD1D) ** 3 >> 64 - _HASH_BITS & 2**_HASH_BITS - 1
