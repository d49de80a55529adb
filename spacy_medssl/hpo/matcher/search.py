"""Find the names in a passage, and say how each is worded."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise, product
from typing import NamedTuple

from .grammar import Link, link_between
from .index import Bag, Index, Name
from .passage import Passage

_WINDOW, _OVERLAP = 80, 40
_REACH = 14
_MOST_PLACEMENTS = 64
_MORE_OF_THE_PHRASE = re.compile(r"[-_]?[saxlqjyd]")


class Hit(NamedTuple):
    places: tuple[int, ...]
    """The name's words in the passage, in the order of the text."""
    name: Name
    link: Link
    """The weakest link between them."""
    form: int
    """0 for the name's own words, 1 with a derivation, 2 with an equivalent."""
    reordered: bool


def search(passage: Passage, index: Index) -> list[Hit]:
    hits: dict[tuple[int, ...], Hit | None] = {}
    meanings = passage.meanings
    for start, end in _windows(passage.bounds):
        window = meanings[start:end]
        for bag in index.bags_within(set(window)):
            for places in _placements(bag, window, start):
                if places not in hits:
                    hits[places] = _judge(places, bag, passage)
    return [hit for hit in hits.values() if hit]


def _windows(bounds: list[int]) -> Iterator[tuple[int, int]]:
    for start, end in pairwise(bounds):
        while end - start > _WINDOW:
            yield start, start + _WINDOW
            start += _WINDOW - _OVERLAP
        yield start, end


def _placements(bag: Bag, window: list[str], start: int) -> Iterator[tuple[int, ...]]:
    """The ways to pick a word of the window for each meaning of the bag."""
    options = []
    for meaning in bag.meanings:
        if window.count(meaning) == 1:
            options.append([start + window.index(meaning)])
        else:
            options.append([i for i, m in enumerate(window, start) if m == meaning])
    size = len(options)
    fewest = min(options, key=len)
    for pivot in fewest:
        near = [
            [pivot]
            if places is fewest
            else sorted(places, key=lambda i: abs(i - pivot))[:3]
            for places in options
        ]
        for choice in islice(product(*near), _MOST_PLACEMENTS):
            places = sorted(set(choice))
            if len(places) == size and places[-1] - places[0] < _REACH + 2 * size:
                yield tuple(places)


def _judge(places: tuple[int, ...], bag: Bag, passage: Passage) -> Hit | None:
    kinds = passage.kinds
    gaps = [kinds[i + 1 : j] for i, j in pairwise(places)]
    links = [
        link_between(kinds[i].upper() + gap + kinds[j].upper())
        for (i, j), gap in zip(pairwise(places), gaps, strict=True)
    ]
    if None in links and not any(any(name.joints) for name in bag.names):
        return None
    meanings, _, families, lemmas, _ = zip(
        *(passage.words[i] for i in places), strict=True
    )
    best = None
    for name in bag.names:
        reordered = meanings != name.meanings
        link = _weakest(links, gaps, None if reordered else name.joints)
        if link is None:
            continue
        strangers = sum(family not in name.families for family in families)
        derived = sum(lemma not in name.lemmas for lemma in lemmas)
        order = strangers, derived, reordered, link, name.rank, name.hpo_id
        if best is None or order < best[0]:
            form = 2 if strangers else 1 if derived else 0
            best = order, Hit(places, name, link, form, reordered)
    if best is None or not _is_complete(best[1], passage):
        return None
    return best[1]


def _weakest(
    links: list[Link | None], gaps: list[str], joints: tuple[str, ...] | None
) -> Link | None:
    weakest = Link.ADJACENT
    for i, link in enumerate(links):
        if joints and _bare(gaps[i]) == _bare(joints[i]):
            continue
        if link is None:
            return None
        weakest = max(weakest, link)
    return weakest


def _bare(kinds: str) -> str:
    return kinds.replace("t", "").replace("_", "")


def _is_complete(hit: Hit, passage: Passage) -> bool:
    """Whether the phrase ends here, and its last word is not part of the next."""
    last = hit.places[-1]
    word = passage.words[last]
    as_listed = word.lemma == hit.name.lemmas[-1]
    if (
        len(hit.places) == 1
        or word.kind == "l"
        or (as_listed and hit.link <= Link.GLUED)
    ):
        return True
    if not as_listed and word.kind in "ay":
        return False
    return not _MORE_OF_THE_PHRASE.match(passage.kinds, last + 1)
