"""Settle the hits that claim the same words in different phrases."""

from collections import defaultdict

from ...ontology import Ontology
from .grammar import COORDINATED, Link, is_conjunct
from .names import Rank
from .search import Form, Hit


def without_rivals(
    hits: list[Hit], kinds: str, ontology: Ontology, nested: bool
) -> list[Hit]:
    """The hits whose words are free, and not better read with others."""
    alone = {hit.places[0] for hit in hits if not hit.links}
    hits = [hit for hit in hits if not _is_a_list(hit, alone, kinds)]
    close: dict[int, list[Hit]] = defaultdict(list)
    for hit in hits:
        if hit.link <= Link.MODIFIED:
            for place in hit.places:
                close[place].append(hit)

    def stands(hit: Hit) -> bool:
        for outer in close[hit.places[0]]:
            is_longer = len(outer.places) > len(hit.places)
            if is_longer and _hides(outer, hit, ontology, nested):
                return False
        return hit.is_in_order or _holds(hit, close, kinds, ontology)

    hits = list(filter(stands, hits))
    if nested:
        return hits
    # "Cleft lip/palate" is a synonym of a vaguer term than its conjuncts have.
    split = {
        outer.places
        for hit in hits
        if not COORDINATED.isdisjoint(hit.links)
        for outer in close[hit.places[0]]
        if set(outer.places) > set(hit.places)
        and outer.name.hpo_id in ontology.ancestors(hit.name.hpo_id)
    }
    return [hit for hit in hits if hit.places not in split]


def _is_a_list(hit: Hit, alone: set[int], kinds: str) -> bool:
    """Whether each word is a finding by itself, as in "hypotonia seizures"."""
    if hit.link or not hit.links or not (hit.reordered or hit.form):
        return False
    return all(place in alone and kinds[place] == "l" for place in hit.places)


def _hides(outer: Hit, inner: Hit, ontology: Ontology, nested: bool) -> bool:
    """Whether a name, as it is listed, rules out this reading of some of its words."""
    is_verbatim = outer.is_in_order and _is_as_listed(outer)
    if not (is_verbatim and set(outer.places).issuperset(inner.places)):
        return False
    if inner.name.hpo_id in ontology.ancestors(outer.name.hpo_id):
        return False
    # "Autism spectrum disorder" is not Autism, and "Aplasia/Hypoplasia of the thumb" is
    # one term. Only a list of findings, such as "nausea and vomiting", falls apart.
    separators = {"c", ","} if outer.name.rank <= Rank.NAME else {"c", ",", "/"}
    if not nested and separators.isdisjoint(outer.name.joints):
        return True
    return not _is_as_listed(inner) and not COORDINATED.intersection(inner.links)


def _is_as_listed(hit: Hit) -> bool:
    is_listed = hit.name.rank != Rank.REWRITTEN and hit.form <= Form.DERIVED
    return is_listed and hit.link <= Link.MODIFIED


def _holds(
    hit: Hit, close: dict[int, list[Hit]], kinds: str, ontology: Ontology
) -> bool:
    places = hit.places
    shared: set[int] = set()
    for i, link in enumerate(hit.links, 1):
        if link in COORDINATED:
            if not is_conjunct(link, kinds, places[i - 1], places[i], opens=i == 1):
                return False
            shared.update(places[:i] if link == Link.SHARES_FIRST else places[i:])
    ancestors = ontology.ancestors(hit.name.hpo_id)
    refines = False
    for place in set(places) - shared:
        # One site can bear two findings: "low-set ears posteriorly rotated".
        is_exclusive = bool(shared) or kinds[place] not in "say"
        for rival in close[place]:
            if rival.name.hpo_id in ancestors:
                refines = True
            elif _takes_the_word(rival, hit, is_exclusive):
                return False
    # Words far apart are trusted only to sharpen a finding that is there anyway.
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
