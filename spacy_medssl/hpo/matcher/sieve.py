"""Drop the hits that the words around them speak against."""

import re

from .grammar import Link
from .names import Rank
from .passage import Passage
from .search import Form, Hit
from .traps import Traps

# The kinds of word that, after a hit, show its last word to be part of something else.
_AFTER_ADJECTIVE = re.compile(r"[-_]?[saxlqjyuz]|[,c][qj][sxlu]")
_AFTER_NOUN = re.compile(r"[-_]?[sx]")
_AFTER_SITE_ADJECTIVE = re.compile(r"[-_]?[saxlqjy]|[,c/][ay]")
_AFTER_DENIAL = re.compile(r"[-_]?[saxlqjz]|[,c/][sx]l")
_AFTER_ANY = re.compile(r"[-_]?[saxlqjy]")

_SUBJECT = re.compile(r"[sxu]v[vm]*$|[sx]m*$")
_SITE_AS_SUBJECT = re.compile(r"s(?:v[vm]*|m*)$")
_AS_IT_SHOULD = {"well", "normally", "appropriately", "adequately", "satisfactorily"}
_VAGUE_HEADS = ("disease", "disorder")
_SAYS_THE_SAME = re.compile(r".{4}(?:ic|ous|ed|ing|al|ose|ent|ness|a|y|ism|matosis)$")
_SHORTEST_LONE_MISSPELLING = 9


def sift(hits: list[Hit], passage: Passage, traps: Traps, nested: bool) -> list[Hit]:
    """The hits that are whole phrases, and mean their finding where they stand."""
    starts = {
        hit.places[0] for hit in hits if hit.is_in_order and (hit.links or not hit.form)
    }

    user = Rank.USER

    def stands(hit: Hit) -> bool:
        if hit.name.rank == user and hit.is_in_order and not hit.form:
            return True
        end = passage.end_of(hit.places[-1]) + len(hit.name.after)
        if not hit.links:
            is_whole = _is_finding(hit, passage, end, traps, nested)
        else:
            is_whole = _opens_phrase(hit, passage, traps) and _ends_phrase(
                hit, passage, end, end in starts, nested
            )
        return is_whole and not traps.spring(passage, hit.places, end, nested)

    return list(filter(stands, hits))


def _is_finding(
    hit: Hit, passage: Passage, end: int, traps: Traps, nested: bool
) -> bool:
    """Whether one word names a finding, and is not just an ordinary word."""
    word, listed = passage.words[hit.places[0]], hit.name.lemmas[0]
    if word.lower in traps.ordinary:
        return False
    if word.misspelt:
        is_long = len(word.text) >= _SHORTEST_LONE_MISSPELLING
        return is_long and word.lemma == listed and word.kind == "l"
    if hit.form:
        is_plain_english = listed in traps.ordinary or listed.endswith("ness")
        if hit.form == Form.EQUIVALENT or is_plain_english:
            return False
        if not _SAYS_THE_SAME.search(word.spelt):
            return False
    if word.lower in traps.moods:
        return _is_said_of_a_person(hit.places[0], passage, traps)
    is_adjective = word.kind in "qj" and (hit.form or hit.name.rank == Rank.ADDED)
    if is_adjective and passage.follows(_AFTER_ADJECTIVE, end):
        # An anemic child has anemia; a hypoglycemic agent has no hypoglycemia.
        noun = passage.words[end]
        return noun.kind in ("sal" if nested else "sa") or noun.lemma in traps.bearers
    return True


def _is_said_of_a_person(place: int, passage: Passage, traps: Traps) -> bool:
    """A depressed child has depression, and a depressed columella has not."""
    if passage.follows(_AFTER_ADJECTIVE, place + 1):
        return passage.words[place + 1].lemma in traps.people
    start = max(passage.sentence(place)[0], place - 4)
    return not _SITE_AS_SUBJECT.search(passage.kinds, start, place)


def _opens_phrase(hit: Hit, passage: Passage, traps: Traps) -> bool:
    """Whether the first word belongs to the hit, and not to the words before it."""
    kinds, start = passage.kinds, hit.places[0]
    last = passage.words[hit.places[-1]]
    if hit.reordered and any(kinds[i] in "nt" for i in hit.places):
        # Neither "speech no" nor the article of "a deficiency of vitamin D" counts.
        return kinds[start] not in "nt" and last.kind != "n" and last.text != "a"
    if hit.name.rank == Rank.REWRITTEN and last.lemma in _VAGUE_HEADS:
        # "Basal ganglia disease" is no disease of the ganglia.
        return not (kinds[start] == "s" and kinds.endswith(("a", "s"), 0, start))
    if hit.name.rank == Rank.INEXACT and hit.link == Link.NARROWED:
        # A wording that is inexact already cannot be stretched: "sinus node disease".
        return False
    if hit.reordered and hit.name.rank >= Rank.ADDED and last.kind == "q":
        # "Urine sodium was low" is no hyponatremia.
        return passage.words[start - 1].lower not in traps.specimens
    if hit.name.rank == Rank.ADDED and kinds[start] in "qm" and last.kind == "q":
        # "Low-set" is said of ears, unless it is said of something else.
        return not _SUBJECT.search(kinds, max(0, start - 4), start)
    return True


def _ends_phrase(
    hit: Hit, passage: Passage, end: int, next_is_a_name: bool, nested: bool
) -> bool:
    """Whether the last word belongs to the hit, and not to the words after it."""
    first, last = passage.kinds[hit.places[0]], passage.words[hit.places[-1]]
    if first == "n" and passage.follows(_AFTER_DENIAL, end):
        return False  # "No speech" is a finding, and "no speech delay" is not.
    if hit.form and passage.words[end].lower in _AS_IT_SHOULD:
        return False  # "Gained weight well" is no weight gain to report.
    if last.kind == "l":
        return True
    is_as_listed = last.lemma == hit.name.lemmas[-1] and not hit.reordered
    if is_as_listed and hit.link <= Link.MODIFIED and hit.form <= Form.DERIVED:
        if last.kind in "sx":
            # "Thick scalp hair" is not about the scalp.
            may_go_on = first == "q" and not (nested or next_is_a_name)
            return not (may_go_on and passage.follows(_AFTER_NOUN, end))
        # A name such as "Nasal bridge, thin" must not join two items of a list.
        if not hit.link and hit.name.rank <= Rank.EXACT and "," not in hit.name.joints:
            return True
    if next_is_a_name and last.kind == "s" and passage.kinds[end] == "q":
        return True
    after = _AFTER_SITE_ADJECTIVE if last.kind in "ay" else _AFTER_ANY
    return not passage.follows(after, end)
