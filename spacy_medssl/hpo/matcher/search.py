"""Find the names in a passage, and say how each is worded."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import product
from operator import itemgetter

from ...limits import REMEMBERED_WORDS
from .grammar import Joint, Link, joint_of
from .index import Bag, Index, Name
from .lexicon import Word
from .names import Rank
from .passage import Passage

_WIDEST_GAP = 14
_MOST_PLACEMENTS = 16


class Form(IntEnum):
    """How far the words are from the name's own."""

    LISTED = 0
    DERIVED = 1
    EQUIVALENT = 2
    MISSPELT = 3


@dataclass(slots=True)
class Hit:
    places: tuple[int, ...]
    """The name's words in the passage, in the order of the text."""
    name: Name
    form: Form
    reordered: bool
    link: Link
    """The weakest of the links."""
    links: tuple[Link, ...]
    """How each word is joined to the next."""
    is_in_order: bool
    """Whether the words stand as in the name, with nothing else between."""


_Reading = tuple[Name, Form, bool, Link, tuple[Link, ...], bool]


def search(passage: Passage, index: Index) -> list[Hit]:
    """Every placing of a name that the grammar allows, a sentence after another."""
    meanings, bounds, bag_of = passage.meanings, passage.bounds, index.bag
    found: dict[tuple[int, int], list[Hit]] = {}
    for sentence, i, j, number in index.keys.find(passage.codes, bounds):
        if j >= bounds[sentence]:
            continue
        bag = bag_of(number)
        if (meanings[i] + meanings[j] if i < j else meanings[i]) not in bag.pairs:
            continue
        placements: list[tuple[int, ...]]
        if len(bag.meanings) <= 2:
            placements = [(i, j) if i < j else (i,)]
        else:
            start = max(bounds[sentence - 1], i - 2 * _WIDEST_GAP)
            end = min(bounds[sentence], j + 2 * _WIDEST_GAP)
            placements = _placements(bag.meanings, meanings, start, end, i, j)
        for places in placements:
            if hit := _read(places, bag, passage):
                found.setdefault((sentence, number), []).append(hit)
    hits: list[Hit] = []
    for rivals in found.values():
        hits += rivals if len(rivals) == 1 else _tightest(rivals)
    return hits


def _placements(
    wanted: str, meanings: str, start: int, end: int, i: int, j: int
) -> list[tuple[int, ...]]:
    """The ways to add to `i` and `j` a word in range for each other meaning."""
    options = []
    for meaning in wanted[2:]:
        places, place = [], meanings.find(meaning, start, end)
        while place >= 0:
            places.append(place)
            place = meanings.find(meaning, place + 1, end)
        if not places:
            return []
        if len(places) > 1:
            places.sort(key=lambda k: abs(2 * k - i - j))
            del places[wanted.count(meaning) + 1 :]
        options.append(places)
    placements = []
    for choice in product(*options):
        if len(own := {i, j, *choice}) == len(wanted):
            placements.append(tuple(sorted(own)))
            if len(placements) == _MOST_PLACEMENTS:
                break
    return placements


def _read(places: tuple[int, ...], bag: Bag, passage: Passage) -> Hit | None:
    """The name of the bag that these words come closest to, if they are a phrase."""
    kinds, words, i = passage.kinds, passage.words, places[0]
    own: tuple[Word, ...] = (words[i],)
    joints: tuple[Joint, ...] = ()
    for j in places[1:]:
        if j - i > _WIDEST_GAP:
            return None
        joint = joint_of(kinds[i : j + 1])
        if joint[1] is None and joint[0] not in bag.joints:
            return None
        own += (words[j],)
        joints += (joint,)
        i = j
    for reading in _readings(bag, own, joints):
        name = reading[0]
        if not (name.before or name.after) or _has_edges(name, places, words):
            return Hit(places, *reading)
    return None


@lru_cache(maxsize=REMEMBERED_WORDS // 8)
def _readings(
    bag: Bag, words: tuple[Word, ...], joints: tuple[Joint, ...]
) -> list[_Reading]:
    """The names of the bag that these words and joints can be, the closest first."""
    meanings = "".join([word.meaning for word in words])
    literal = (
        tuple([word.lower for word in words]),
        tuple([joint for joint, _ in joints]),
    )
    ranked = []
    for name in bag.names():
        reordered = meanings != name.meanings
        links = _links(joints, None if reordered else name.joints)
        if links is None:
            continue
        strangers = derived = misspelt = 0
        for word in words:
            strangers += word.family not in name.families
            derived += word.lemma not in name.lemmas
            misspelt += word.misspelt
        if misspelt:
            form = Form.MISSPELT
        elif strangers:
            form = Form.EQUIVALENT
        else:
            form = Form.DERIVED if derived else Form.LISTED
        weakest = max(links) if links else Link.ADJACENT
        distance = strangers + (name.rank == Rank.REWRITTEN)
        # Two terms may differ in no more than a plural or an "of".
        is_literal = (
            name.rank <= Rank.EXACT and (name.spellings, name.joints) == literal
        )
        rank = name.rank != Rank.USER, not is_literal, name.rank
        order = distance, derived, reordered, weakest, rank, name.hpo_id
        is_in_order = not (weakest or reordered)
        ranked.append((order, (name, form, reordered, weakest, links, is_in_order)))
    ranked.sort(key=itemgetter(0))
    return [reading for _, reading in ranked]


def _links(
    joints: tuple[Joint, ...], own: tuple[str, ...] | None
) -> tuple[Link, ...] | None:
    """Whatever joins two words in the name itself also joins them in the text."""
    links: tuple[Link, ...] = ()
    for i, (joint, link) in enumerate(joints):
        if own and joint == own[i]:
            link = Link.ADJACENT
        if link is None:
            return None
        links += (link,)
    return links


def _has_edges(name: Name, places: tuple[int, ...], words: list[Word]) -> bool:
    start, end = places[0], places[-1] + 1
    edges = words[max(0, start - len(name.before)) : start]
    edges += words[end : end + len(name.after)]
    return tuple(word.lower for word in edges) == name.before + name.after


def _tightest(hits: list[Hit]) -> list[Hit]:
    """Of one bag's placings, those that share no word with a better one."""
    kept = []
    used: set[int] = set()
    hits.sort(key=lambda hit: (hit.link, hit.places[-1] - hit.places[0], hit.reordered))
    for hit in hits:
        if used.isdisjoint(hit.places):
            used.update(hit.places)
            kept.append(hit)
    return kept
