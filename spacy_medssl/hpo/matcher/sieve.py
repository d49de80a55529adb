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
from .traps import Traps

_NOUN_FOLLOWS = re.compile(r"[-_]?[saxlqjyuz]|[,c][qj][sxlu]")
_PHRASE_GOES_ON = re.compile(r"[-_]?[saxlqjy]")
_SITE_GOES_ON = re.compile(r"[-_]?[saxlqjy]|[,c/][ay]")
_NOUN_GOES_ON = re.compile(r"[-_]?[sx]")
_DENIAL_GOES_ON = re.compile(r"[-_]?[saxlqjz]|[,c/][sx]l")
_SAYS_THE_SAME = re.compile(r".{4}(?:ic|ous|ed|ing|al|ose|ent|ness|i?a|y|ism)$")
_SHORTEST_LONE_MISSPELLING = 9


class Sieve:
    def __init__(self, index: Index, ontology: Ontology) -> None:
        self._ontology = ontology
        self._traps = Traps(index.traps, index.lexicon)

    def __call__(self, hits: list[Hit], passage: Passage, nested: bool) -> list[Hit]:
        starts = {hit.places[0] for hit in hits if not (hit.link or hit.reordered)}
        hits = [hit for hit in hits if self._stands(hit, passage, starts, nested)]
        if not any(hit.link or hit.reordered for hit in hits):
            return hits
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

    def _stands(
        self, hit: Hit, passage: Passage, starts: set[int], nested: bool
    ) -> bool:
        """Whether the hit is a whole phrase, and means the finding here."""
        if hit.name.rank == Rank.USER and not (hit.form or hit.link or hit.reordered):
            return True
        end = passage.end_of(hit.places[-1]) + len(hit.name.after)
        if len(hit.places) == 1:
            if not self._is_finding(hit, passage, end):
                return False
        elif not _is_complete(hit, passage, end, end in starts, nested):
            return False
        return not self._traps.spring(hit, passage, end, nested)

    def _is_finding(self, hit: Hit, passage: Passage, end: int) -> bool:
        """Whether one word names a finding, and is not just an ordinary word."""
        word, listed = passage.words[hit.places[0]], hit.name.lemmas[0]
        ordinary = self._traps.ordinary
        if word.text.lower() in ordinary or hit.form == Form.EQUIVALENT:
            return False
        if hit.form == Form.MISSPELT:
            is_long = len(word.text) >= _SHORTEST_LONE_MISSPELLING
            return is_long and word.lemma == listed and word.kind == "l"
        if hit.form == Form.DERIVED:
            is_plain_english = listed in ordinary or listed.endswith("ness")
            if is_plain_english or not _SAYS_THE_SAME.search(respell(word.text)):
                return False
        is_adjective = word.kind in "qj" and (hit.form or hit.name.rank == Rank.ADDED)
        if is_adjective and _NOUN_FOLLOWS.match(passage.kinds, end):
            # An anemic child has anemia; a hypoglycemic agent has no hypoglycemia.
            noun = passage.words[end]
            return noun.kind in "sa" or noun.lemma in self._traps.bearers
        return True

    def _holds(self, hit: Hit, tight: dict[int, list[Hit]], passage: Passage) -> bool:
        """Whether the hit's words are free, and not better read with others."""
        places, kinds = hit.places, passage.kinds
        shared: set[int] = set()
        for i, link in enumerate(hit.links, 1):
            if link in (Link.SHARES_FIRST, Link.SHARES_LAST):
                if not is_conjunct(link, kinds, places[i - 1], places[i], opens=i == 1):
                    return False
                shared.update(places[:i] if link == Link.SHARES_FIRST else places[i:])
        ancestors = self._ontology.ancestors(hit.name.hpo_id)
        refines = False
        for place in set(places) - shared:
            # One site can bear two findings: "low-set ears posteriorly rotated".
            is_exclusive = bool(shared) or kinds[place] not in "say"
            for rival in tight.get(place, ()):
                if rival.name.hpo_id in ancestors:
                    refines = True
                elif _takes_the_word(rival, hit, is_exclusive):
                    return False
        return refines or hit.link != Link.DISTANT


def _takes_the_word(rival: Hit, hit: Hit, is_exclusive: bool) -> bool:
    """Whether a closely worded hit has the better claim to a word of both."""
    own = set(hit.places)
    if own.issuperset(rival.places):
        return False
    if hit.link >= Link.NARROWED:
        return True
    reaches_out = rival.places[0] < hit.places[0] or rival.places[-1] > hit.places[-1]
    is_closer = (rival.link, rival.reordered) <= (hit.link, False)
    return is_exclusive and reaches_out and is_closer and not own.issubset(rival.places)


def _is_complete(
    hit: Hit, passage: Passage, end: int, next_is_a_name: bool, nested: bool
) -> bool:
    """Whether the phrase ends here, and its last word is not part of the next."""
    kinds = passage.kinds
    first, last = kinds[hit.places[0]], passage.words[hit.places[-1]]
    if "n" in map(kinds.__getitem__, hit.places):
        # "No speech" is a finding, but neither "speech no" nor "no speech delay" is.
        if hit.reordered or (first == "n" and _DENIAL_GOES_ON.match(kinds, end)):
            return False
    if last.kind in "lm":
        return True
    is_as_listed = last.lemma == hit.name.lemmas[-1] and not hit.reordered
    if is_as_listed and hit.link <= Link.MODIFIED and hit.form <= Form.DERIVED:
        if last.kind in "sx":
            # "Thick scalp hair" is not about the scalp.
            is_open = first == "q" and not (nested or next_is_a_name)
            return not (is_open and _NOUN_GOES_ON.match(kinds, end))
        if not hit.link and hit.name.rank <= Rank.EXACT:
            return True
    if next_is_a_name and last.kind == "s" and kinds[end] == "q":
        return True
    goes_on = _SITE_GOES_ON if last.kind in "ay" else _PHRASE_GOES_ON
    return not goes_on.match(kinds, end)
