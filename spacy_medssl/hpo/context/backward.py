"""The findings that a cue governs before itself: "fever and rash were absent"."""

from .cues import JOINERS, VERBS
from .passage import Finding, Passage

_AUXILIARIES = frozenset(
    "is was are were has have had does do did remains"
    " since therefore thus now present".split()
)
_PLURAL = frozenset("are were have do all both".split())
_MOST_UNITS = 80
_MOST_WORDS_IN_AN_ITEM = 6
_OPENS_CLAUSE = frozenset({"stop", "ticked", "unticked"})
_ENDS_SUBJECT = VERBS | {"stop", "subject", "implied", "patient"}


def closes_clause(passage: Passage, at: int) -> bool:
    """Whether a cue ends its statement, unlike "absent" in "absent reflexes"."""
    if "alternative" in passage.cues[at].kinds:
        return True
    unit = at + 1
    while passage.words[unit].endswith("ly") and passage.kinds(unit):
        unit += 1
    if passage.words[unit] in ("to", "as", ":") or (
        passage.words[unit] == "-" and passage.touches_next(unit)
    ):
        return False
    if passage.words[at - 1] == "been" and passage.words[at] in ("excluded", "ruled"):
        return True
    kinds = passage.kinds(unit)
    return (
        not passage.is_word(unit)
        or not kinds.isdisjoint((*JOINERS, "stop", "preposition"))
        or passage.words[unit] in ("today", "at", "so")
        or passage.cues[unit].phrase == "to date"
    )


def governed_before(
    passage: Passage, at: int, *, plural: bool = False, anywhere: bool = False
) -> list[Finding]:
    """The findings that are the subject of the cue.

    With `plural`, the cue takes a whole list even without a plural verb. With
    `anywhere`, it also takes the object of a preposition.
    """
    unit = at - 1
    while unit >= 0 and unit not in passage.on:
        word = passage.words[unit]
        if word not in _AUXILIARIES and "filler" not in passage.kinds(unit):
            break
        plural |= word in _PLURAL
        unit -= 1
    findings, unit = _item_before(passage, unit, anywhere)
    first_item, conjunctions = list(findings), 0
    while unit > max(0, at - _MOST_UNITS):
        if JOINERS.isdisjoint(passage.kinds(unit)):
            break
        word = passage.words[unit]
        is_alternative = word == "/" or "alternative" in passage.kinds(unit)
        if not conjunctions and not is_alternative and (word == "," or not plural):
            break
        if conjunctions and word == "and":
            break
        conjunctions += 1
        unit -= 1 + (passage.words[unit - 1] == ",")
        more, unit = _item_before(passage, unit, anywhere)
        findings += more
        if is_alternative and conjunctions == 1:
            first_item = findings
        elif _follows_verb(passage, unit):
            # "He had ataxia, tremor, and seizures were absent."
            return first_item
    return findings


def sought_before(passage: Passage, at: int) -> list[Finding]:
    """What a test looked for, in "serology for A and B was negative"."""
    end = at - 1 - (passage.words[at - 1] in ("all", "both", "also"))
    if passage.words[at] != "negative" or VERBS.isdisjoint(passage.kinds(end)):
        return []
    findings: list[Finding] = []
    for unit in range(end - 1, max(-1, end - _MOST_UNITS), -1):
        kinds = passage.kinds(unit)
        if "test" in kinds:
            return findings + _naming_test(passage, unit)
        if not kinds.isdisjoint(_ENDS_SUBJECT):
            break
        findings += passage.on.get(unit, ())
    return []


def _naming_test(passage: Passage, test: int) -> list[Finding]:
    """The finding in "hepatitis B and C serology"."""
    for unit in range(test - 1, max(-1, test - _MOST_WORDS_IN_AN_ITEM), -1):
        if unit in passage.on:
            is_joined = not JOINERS.isdisjoint(passage.kinds(unit + 1))
            return [] if is_joined else passage.on[unit]
        if not passage.is_word(unit) or passage.kinds(unit) - JOINERS:
            break
    return []


def _follows_verb(passage: Passage, unit: int) -> bool:
    if passage.words[unit] == "with":
        return True
    is_verb = not VERBS.isdisjoint(passage.kinds(unit))
    return is_verb and passage.words[unit - 1] != "there"


def _item_before(
    passage: Passage, end: int, anywhere: bool
) -> tuple[list[Finding], int]:
    """The findings that head the list entry ending at a unit, and the unit before."""
    unit = end
    if passage.words[unit] == ")" and unit not in passage.on:
        inside = range(unit, max(0, unit - _MOST_WORDS_IN_AN_ITEM - 2), -1)
        unit = next((u - 1 for u in inside if passage.words[u] == "("), unit)
    head = unit
    while head >= 0 and head not in passage.on:
        if unit - head >= _MOST_WORDS_IN_AN_ITEM or _bounds_item(passage, head):
            return [], head
        head -= 1
    if head < 0:
        return [], head
    findings = passage.on[head]
    # "Tremor at rest" is headed by the finding and "tremor medication" is not.
    trailing = head + 1
    is_head = (
        head == unit
        or passage.words[trailing] == "of"
        or not passage.kinds(trailing).isdisjoint(("preposition", "filler"))
    )
    unit = head
    while unit in passage.on and head - unit < _MOST_UNITS:
        if unit < head and not passage.cues[unit].kinds.isdisjoint(JOINERS):
            findings = [*findings, *passage.on[unit]]
        unit -= 1
    start = unit
    while start >= 0 and not passage.kinds(start).isdisjoint(("filler", "assertive")):
        start -= 1
    kinds, word = passage.kinds(start), passage.words[start]
    is_object = "implied" in kinds or word == "of"
    is_object |= "preposition" in kinds and word != "that"
    if not is_head or (is_object and not anywhere):
        return [], start
    while start >= 0 and unit - start < _MOST_WORDS_IN_AN_ITEM:
        if _bounds_item(passage, start) or passage.words[start] == "with":
            break
        start -= 1
    return [finding for finding in findings if not finding.measured], start


def _bounds_item(passage: Passage, unit: int) -> bool:
    kinds = passage.kinds(unit)
    if unit in passage.on or "filler" in kinds:
        return False
    if passage.words[unit] == "-":
        return not passage.touches_next(unit - 1)
    return (
        not passage.is_word(unit)
        or bool(passage.cues[unit].scopes)
        or not kinds.isdisjoint(JOINERS | VERBS | _OPENS_CLAUSE | {"subject"})
    )
