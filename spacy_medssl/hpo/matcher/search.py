"""Find the names in a passage, and say how each is worded."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import compress, count, islice, pairwise, product
from typing import NamedTuple

from .grammar import Link, link_between
from .index import Bag, Index, Name, bare
from .lexicon import Word
from .names import Rank
from .passage import Passage

# A sentence is searched in overlapping windows, so the cost stays linear without one.
_WINDOW, _OVERLAP = 100, 40
_WIDEST_GAP = 14
_MOST_PLACEMENTS = 32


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
    reordered: bool = False
    link: Link = Link.ADJACENT
    """The weakest of the links."""
    links: tuple[Link, ...] = ()
    """How each word is joined to the next."""


def search(passage: Passage, index: Index) -> list[Hit]:
    """Every placing of a name that the grammar allows."""
    meanings = passage.meanings
    hits: dict[tuple[int, ...], Hit | None] = {}
    for i in compress(count(), map(index.alone.__contains__, meanings)):
        hits[i,] = _best_name((i,), (), index.bags(meanings[i])[0], passage)
    for start, end in _windows(passage.bounds):
        window = meanings[start:end]
        for bag in index.bags_within(set(window)):
            found = [
                hit
                for places in _placements(bag.meanings, window, start)
                if (hit := _link_up(places, bag, passage))
            ]
            for hit in _tightest(found) if len(found) > 1 else found:
                hits[hit.places] = hit
    return [hit for hit in hits.values() if hit]


def _windows(bounds: list[int]) -> Iterator[tuple[int, int]]:
    for start, end in pairwise(bounds):
        while end - start > _WINDOW:
            yield start, start + _WINDOW
            start += _WINDOW - _OVERLAP
        yield start, end


def _placements(
    wanted: tuple[str, ...], window: list[str], start: int
) -> list[tuple[int, ...]]:
    """The ways to pick a word of the window for each wanted meaning."""
    size = len(wanted)
    if sum(map(window.count, wanted)) == size:
        places = {start + i for i in map(window.index, wanted)}
        return [tuple(sorted(places))] if len(places) == size else []
    options = [[i for i, m in enumerate(window, start) if m == own] for own in wanted]
    fewest = min(options, key=len)
    found = set()
    for pivot in fewest:
        near = [
            [pivot] if own is fewest else _nearest(own, pivot, wanted.count(meaning))
            for meaning, own in zip(wanted, options, strict=True)
        ]
        distinct = (choice for choice in product(*near) if len(set(choice)) == size)
        found.update(map(tuple, map(sorted, islice(distinct, _MOST_PLACEMENTS))))
    return sorted(found)


def _nearest(places: list[int], pivot: int, needed: int) -> list[int]:
    return sorted(places, key=lambda place: abs(place - pivot))[: needed + 1]


def _link_up(places: tuple[int, ...], bag: Bag, passage: Passage) -> Hit | None:
    kinds = passage.kinds
    links = []
    for i, j in pairwise(places):
        if j - i > _WIDEST_GAP:
            return None
        link = link_between(kinds[i : j + 1])
        if link is None and bare(kinds[i + 1 : j]) not in bag.joints:
            return None
        links.append(link)
    return _best_name(places, tuple(links), bag, passage)


def _best_name(
    places: tuple[int, ...], links: tuple[Link | None, ...], bag: Bag, passage: Passage
) -> Hit | None:
    words = [passage.words[i] for i in places]
    meanings, _, families, lemmas, _, misspelt = zip(*words, strict=True)
    best = None
    for name in bag.names:
        reordered = meanings != name.meanings
        own = links
        if not reordered and any(link != Link.ADJACENT for link in links):
            own = tuple(
                Link.ADJACENT if bare(passage.kinds[i + 1 : j]) == joint else link
                for (i, j), link, joint in zip(
                    pairwise(places), links, name.joints, strict=True
                )
            )
        if None in own or not _has_edges(name, places, passage.words):
            continue
        strangers = derived = 0
        if lemmas != name.lemmas:
            strangers = sum(family not in name.families for family in families)
            derived = sum(lemma not in name.lemmas for lemma in lemmas)
        weakest = max(own, default=Link.ADJACENT)
        distance = strangers + (name.rank == Rank.REWRITTEN)
        order = distance, derived, reordered, weakest, name.rank, name.hpo_id
        if best is None or order < best[0]:
            form = (
                Form.MISSPELT if any(misspelt)
                else Form.EQUIVALENT if strangers
                else Form.DERIVED if derived
                else Form.LISTED
            )  # fmt: skip
            best = order, Hit(places, name, form, reordered, weakest, own)
    return best and best[1]


def _has_edges(name: Name, places: tuple[int, ...], words: list[Word]) -> bool:
    if not (name.before or name.after):
        return True
    start, end = places[0], places[-1] + 1
    edges = words[max(0, start - len(name.before)) : start]
    edges += words[end : end + len(name.after)]
    return tuple(word.text.lower() for word in edges) == name.before + name.after


def _tightest(hits: list[Hit]) -> Iterator[Hit]:
    """Of one bag's placings, those that share no word with a better one."""
    used: set[int] = set()
    for hit in sorted(
        hits, key=lambda h: (h.link, h.places[-1] - h.places[0], h.reordered)
    ):
        if used.isdisjoint(hit.places):
            used.update(hit.places)
            yield hit
