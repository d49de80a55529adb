"""Drop the hits that the words around them speak against."""

import re
from collections import defaultdict

from ...ontology import Ontology
from .grammar import Link, is_conjunct
from .index import Index
from .names import Rank
from .passage import Passage
from .search import Form, Hit
from .spelling import respell
from .tables import cells

_MORE_OF_THE_PHRASE = re.compile(r"[-_]?[saxlqjy]")
_NOUN_FOLLOWS = re.compile(r"[-_]?[saxlqjyuz]|[,c][qj][sxlu]")
_SAYS_THE_SAME = re.compile(r".{4}(?:ic|ous|ed|ing|al|ose|ent|ness|i?a|y|ism)$")
_SHORTEST_LONE_MISSPELLING = 9
_REACH = 3


class Sieve:
    def __init__(self, index: Index, ontology: Ontology) -> None:
        self._index = index
        self._ontology = ontology
        self._neighbours: dict[tuple[str, ...], dict[str, re.Pattern[str]]] = {}
        for names, sides in index.neighbours.items():
            patterns = {side: _any_of(text, side) for side, text in sides.items()}
            for name in cells(names):
                families = tuple(
                    w.family for w in index.lexicon.read(name) if w.meaning
                )
                self._neighbours[families] = patterns

    def __call__(self, hits: list[Hit], passage: Passage, nested: bool) -> list[Hit]:
        hits = [
            hit
            for hit in hits
            if hit.name.rank == Rank.USER
            and hit.form == Form.LISTED
            and not hit.link
            or self._stands_alone(hit, passage, nested)
        ]
        tight: dict[int, list[Hit]] = defaultdict(list)
        for hit in hits:
            if hit.link <= Link.MODIFIED:
                for place in hit.places:
                    tight[place].append(hit)
        return [
            hit
            for hit in hits
            if not (hit.link or hit.reordered) or self._holds(hit, tight, passage)
        ]

    def _stands_alone(self, hit: Hit, passage: Passage, nested: bool) -> bool:
        is_single = len(hit.places) == 1
        if not (self._is_finding if is_single else _is_complete)(hit, passage):
            return False
        words = passage.words[hit.places[0] : hit.places[-1] + 1]
        if tuple(word.lemma for word in words) in self._index.decoys:
            return False
        patterns = [self._neighbours.get(hit.name.families, {}), self._neighbours[()]]
        if not nested:
            patterns.append(self._neighbours["outer",])
        return not any(
            pattern.match(_beside(hit, passage, side))
            for sides in patterns
            for side, pattern in sides.items()
        )

    def _is_finding(self, hit: Hit, passage: Passage) -> bool:
        """Whether one word names a finding, and is not just an ordinary word."""
        word = passage.words[hit.places[0]]
        spelt = respell(word.text)
        if spelt in self._index.ordinary or hit.form == Form.EQUIVALENT:
            return False
        if hit.form == Form.MISSPELT:
            is_long = len(spelt) >= _SHORTEST_LONE_MISSPELLING
            return is_long and word.lemma == hit.name.lemmas[0] and word.kind == "l"
        if hit.form == Form.DERIVED:
            listed = hit.name.lemmas[0]
            is_plain_english = listed in self._index.ordinary or listed.endswith("ness")
            if is_plain_english or not _SAYS_THE_SAME.search(spelt):
                return False
        end = passage.end_of(hit.places[0])
        if (
            word.kind in "qj"
            and (hit.form or hit.name.rank == Rank.ADDED)
            and _NOUN_FOLLOWS.match(passage.kinds, end)
        ):
            # An anemic child has anemia; a hypoglycemic agent has no hypoglycemia.
            noun = passage.words[end]
            return (
                noun.kind in "sa"
                or noun.lemma in self._index.bearers
                or (respell(noun.text) in self._index.bearers)
            )
        return True

    def _holds(self, hit: Hit, tight: dict[int, list[Hit]], passage: Passage) -> bool:
        """Whether the hit's words are free, and not better read with others."""
        places = hit.places
        ancestors = self._ontology.ancestors(hit.name.hpo_id)
        own = set(places)
        shared: set[int] = set()
        for i, link in enumerate(hit.links, 1):
            if link in (Link.SHARES_FIRST, Link.SHARES_LAST):
                if not is_conjunct(link, passage.kinds, places[i - 1], places[i]):
                    return False
                shared.update(places[:i] if link == Link.SHARES_FIRST else places[i:])
        refines = False
        for place in own - shared:
            is_site = passage.kinds[place] in "say"
            for rival in tight.get(place, ()):
                if rival.name.hpo_id in ancestors:
                    refines = True
                elif hit.link >= Link.NARROWED and not own.issuperset(rival.places):
                    return False
                elif own.issuperset(rival.places) or own.issubset(rival.places):
                    continue
                elif (
                    rival.link <= hit.link
                    and (shared or not is_site)
                    and (rival.places[0] < places[0] or rival.places[-1] > places[-1])
                    and not (rival.reordered and rival.link == hit.link)
                ):
                    return False
        return refines or hit.link != Link.DISTANT


def _is_complete(hit: Hit, passage: Passage) -> bool:
    """Whether the phrase ends here, and its last word is not part of the next."""
    last = hit.places[-1]
    word = passage.words[last]
    as_listed = word.lemma == hit.name.lemmas[-1]
    if word.kind in "lm" or (
        as_listed and not hit.link and hit.name.rank <= Rank.EXACT
    ):
        return True
    if not as_listed and word.kind in "ay":
        return False
    if (
        as_listed
        and word.kind in "sx"
        and hit.link <= Link.MODIFIED
        and hit.form <= Form.DERIVED
        and not hit.reordered
    ):
        return True
    return not _MORE_OF_THE_PHRASE.match(passage.kinds, passage.end_of(last))


def _beside(hit: Hit, passage: Passage, side: str) -> str:
    if side == "before":
        start = hit.places[0]
        words = passage.words[max(0, start - _REACH) : start][::-1]
    else:
        end = passage.end_of(hit.places[-1])
        words = passage.words[end : end + _REACH]
    return " ".join([word.text for word in words]).lower() + " "


def _any_of(text: str, side: str) -> re.Pattern[str]:
    step = -1 if side == "before" else 1
    phrases = (" ".join(re.findall(r"\w+|\S", cell)[::step]) for cell in cells(text))
    return re.compile(f"(?:- )?(?:{'|'.join(map(re.escape, phrases))})s? ")
