"""Find the names in a passage, and say how each is worded.

Every name is filed under the sum of two of its words' codes, which is the same in any
order. All near pairs of a passage are summed and looked up in one array operation,
so Python runs only where a name may be.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import islice, pairwise, product
from operator import itemgetter
from typing import NamedTuple

import numpy

from ...limits import REMEMBERED_WORDS
from .grammar import Link, link_between
from .index import Bag, Index, Name
from .lexicon import Word
from .names import Rank, bare
from .passage import Passage

_PAIR_REACH = 8
"""How many meaningful words apart the two filed words may be."""
_WIDEST_GAP = 14
_MOST_PLACEMENTS = 16


class Form(IntEnum):
    """How far the words are from the name's own."""

    LISTED = 0
    DERIVED = 1
    EQUIVALENT = 2
    MISSPELT = 3


class Hit(NamedTuple):
    places: tuple[int, ...]
    """The name's words in the passage, in the order of the text."""
    name: Name
    form: Form
    reordered: bool
    link: Link
    """The weakest of the links."""
    links: tuple[Link, ...]
    """How each word is joined to the next."""

    @property
    def is_in_order(self) -> bool:
        """Whether the words stand as in the name, with nothing else between."""
        return not (self.link or self.reordered)


_Reading = tuple[Name, Form, bool, Link, tuple[Link, ...]]


def search(passage: Passage, index: Index) -> list[Hit]:
    """Every placing of a name that the grammar allows."""
    meanings = passage.meanings
    found: dict[Bag, list[Hit]] = {}
    for i, j, key, sentence in _filed_pairs(passage, index):
        near = None
        for bag in index.bags(key):
            placements: list[tuple[int, ...]]
            if len(bag.meanings) <= 2:
                placements = [(i, j) if i < j else (i,)]
            else:
                if near is None:
                    start = max(passage.bounds[sentence - 1], i - 2 * _WIDEST_GAP)
                    end = min(passage.bounds[sentence], j + 2 * _WIDEST_GAP)
                    window = meanings[start:end]
                    near = set(window)
                if not bag.distinct <= near:
                    continue
                placements = _placements(bag.meanings, window, start, i, j)
            for places in placements:
                if hit := _read(places, bag, passage):
                    found.setdefault(bag, []).append(hit)
    return [hit for hits in found.values() for hit in _tightest(hits)]


def _filed_pairs(passage: Passage, index: Index) -> Iterator[tuple[int, int, int, int]]:
    """The places, key and sentence of each pair, or word alone, that has names."""
    (meaningful,) = passage.codes.nonzero()
    count = len(meaningful)
    # Row i of `ahead` is a view of the codes from the i-th on. The padding lies in no
    # sentence, so it pairs with nothing.
    codes, places = numpy.full(
        (2, count + _PAIR_REACH), len(passage.words), numpy.int64
    )
    places[:count] = meaningful
    own = codes[:count] = passage.codes[meaningful]
    ahead = numpy.ndarray((count, _PAIR_REACH + 1), numpy.int64, codes, strides=(8, 8))
    keys = own[:, None] + ahead
    keys[:, 0] = own
    rows, steps = index.may_be_key(keys).nonzero()
    first, second = places[rows], places[rows + steps]
    bounds = numpy.array(passage.bounds)
    sentences = bounds.searchsorted(first, side="right")
    table = numpy.array([first, second, keys[rows, steps], sentences])
    return zip(*table[:, second < bounds[sentences]].tolist(), strict=True)


def _placements(
    wanted: tuple[str, ...], window: list[str], start: int, i: int, j: int
) -> list[tuple[int, ...]]:
    """The ways to add a word of the window to `i` and `j` for each other meaning."""
    rest = list(wanted)
    for place in i, j:
        if window[place - start] not in rest:
            return []
        rest.remove(window[place - start])
    options = []
    for meaning in rest:
        if window.count(meaning) == 1:
            options.append([start + window.index(meaning)])
        else:
            places = [k for k, other in enumerate(window, start) if other == meaning]
            places.sort(key=lambda k: abs(2 * k - i - j))
            options.append(places[: wanted.count(meaning) + 1])
    choices = ({i, j, *choice} for choice in product(*options))
    whole = (tuple(sorted(choice)) for choice in choices if len(choice) == len(wanted))
    return list(islice(whole, _MOST_PLACEMENTS))


def _read(places: tuple[int, ...], bag: Bag, passage: Passage) -> Hit | None:
    """The name of the bag that these words come closest to, if they are a phrase."""
    kinds, words = passage.kinds, passage.words
    shapes = []
    for i, j in pairwise(places):
        shape = kinds[i : j + 1]
        if j - i > _WIDEST_GAP or (
            link_between(shape) is None and bare(shape[1:-1]) not in bag.joints
        ):
            return None
        shapes.append(shape)
    for reading in _readings(bag, (*map(words.__getitem__, places),), (*shapes,)):
        name = reading[0]
        if not (name.before or name.after) or _has_edges(name, places, words):
            return Hit(places, *reading)
    return None


@lru_cache(maxsize=REMEMBERED_WORDS // 2)
def _readings(
    bag: Bag, words: tuple[Word, ...], shapes: tuple[str, ...]
) -> list[_Reading]:
    """The names of the bag that these words and shapes can be, the closest first."""
    meanings = tuple(word.meaning for word in words)
    if tuple(sorted(meanings)) != bag.meanings:
        return []  # Two sums have collided.
    literal = (
        tuple(word.text.lower() for word in words),
        tuple(bare(shape[1:-1]) for shape in shapes),
    )
    ranked = []
    for name in bag.names():
        reordered = meanings != name.meanings
        links = _links(shapes, None if reordered else name.joints)
        if links is None:
            continue
        strangers = sum(word.family not in name.families for word in words)
        derived = sum(word.lemma not in name.lemmas for word in words)
        form = (
            Form.EQUIVALENT if strangers else Form.DERIVED if derived else Form.LISTED
        )
        if any(word.misspelt for word in words):
            form = Form.MISSPELT
        weakest = max(links, default=Link.ADJACENT)
        distance = strangers + (name.rank == Rank.REWRITTEN)
        # Two terms may differ in no more than a plural or an "of".
        is_literal = (
            name.rank <= Rank.EXACT and (name.spellings, name.joints) == literal
        )
        rank = name.rank != Rank.USER, not is_literal, name.rank
        order = distance, derived, reordered, weakest, rank, name.hpo_id
        ranked.append((order, (name, form, reordered, weakest, links)))
    return [reading for _, reading in sorted(ranked, key=itemgetter(0))]


def _links(
    shapes: tuple[str, ...], joints: tuple[str, ...] | None
) -> tuple[Link, ...] | None:
    """Whatever joins two words in the name itself also joins them in the text."""
    links = []
    for i, shape in enumerate(shapes):
        is_own = joints and bare(shape[1:-1]) == joints[i]
        link = Link.ADJACENT if is_own else link_between(shape)
        if link is None:
            return None
        links.append(link)
    return tuple(links)


def _has_edges(name: Name, places: tuple[int, ...], words: list[Word]) -> bool:
    start, end = places[0], places[-1] + 1
    edges = words[max(0, start - len(name.before)) : start]
    edges += words[end : end + len(name.after)]
    return tuple(word.text.lower() for word in edges) == name.before + name.after


def _tightest(hits: list[Hit]) -> list[Hit]:
    """Of one bag's placings, those that share no word with a better one."""
    if len(hits) == 1 or not hits[0].links:
        return hits
    kept = []
    used: set[int] = set()
    hits.sort(key=lambda hit: (hit.link, hit.places[-1] - hit.places[0], hit.reordered))
    for hit in hits:
        if used.isdisjoint(hit.places):
            used.update(hit.places)
            kept.append(hit)
    return kept
