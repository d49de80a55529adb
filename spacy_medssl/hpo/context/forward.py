"""The findings that a cue governs after itself: "no fever, chills or cough"."""

from dataclasses import dataclass, field

from .cues import JOINERS, VERBS
from .passage import Finding, Passage

_MOST_WORDS_BEFORE_A_FINDING = {
    "prefix": 0,
    "word": 0,
    "direct": 2,
    "item": 4,
    "phrase": 6,
}
_MOST_WORDS_IN_AN_ITEM = 12
_MOST_UNITS_IN_A_CLAUSE = 80
_ENDS_LIST = frozenset({"stop", "ticked", "unticked"})
_EVIDENCE = frozenset({"evidence", "history", "sign", "signs"})
_LISTS_OF_VALUES = frozenset({"family list", "uncertain list"})
_NOBODY = ("none of", "neither")
_STARTS_CLAUSE = VERBS | {"subject"}


@dataclass(slots=True)
class _Item:
    """One entry of a list, with the word that joins it to the entry before."""

    joiner: str = ""
    is_alternative: bool = False
    asserts: bool = False
    findings: list[Finding] = field(default_factory=list)
    words: int = 0
    blocked: bool = False
    """Whether it has gone on to other things: "no medication for ..."."""


def governed_after(passage: Passage, at: int, reach: str) -> list[Finding]:
    if reach == "clause":
        return _in_clause(passage, at)
    if reach == "prefix":
        return passage.on.get(at + 1 + (passage.words[at + 1] == "-"), [])
    items = _list_after(passage, at, reach)
    alternatives = [index for index, item in enumerate(items) if item.is_alternative]
    keep = max(alternatives, default=0) + 1
    is_open = reach == "phrase" or (reach == "direct" and items[0].findings)
    # "Seizures without fever, hypotonia and ataxia" goes back to the outer list.
    is_aside = passage.words[at] == "without" and at - 1 in passage.on
    if is_aside and len(items) > 2 and items[-1].joiner.endswith("and"):
        is_open = False
    if reach == "list" or (is_open and not _is_in_list(passage, at)):
        while keep < len(items) and not _leaves_scope(items, keep, reach):
            keep += 1
    else:
        while keep < len(items) and items[keep].joiner == "/":
            keep += 1
    return [finding for item in items[:keep] for finding in item.findings]


def _leaves_scope(items: list[_Item], index: int, reach: str) -> bool:
    item = items[index]
    if item.joiner == ", and" and items[index - 1].is_alternative:
        return True
    if reach == "list":
        return False
    if index == 1 and item.joiner == "and" and not items[0].findings:
        return True
    return item.asserts or (index == 1 and item.joiner == ", and")


def _is_in_list(passage: Passage, at: int) -> bool:
    """Whether the cue is one entry among findings: "ataxia, no tremor, seizures"."""
    comma = at - 1
    if comma in passage.on:
        comma = passage.on[comma][0].units[0] - 1
    if passage.words[comma] != ",":
        return False
    return any(
        "negated" not in finding.flags for finding in passage.on.get(comma - 1, ())
    )


def _list_after(passage: Passage, at: int, reach: str) -> list[_Item]:
    words, cues = passage.words, passage.cues
    start = at + 1 + (words[at + 1] == ":")
    has_colon = start > at + 1 or cues[at].phrase.endswith(":")
    most_words = _MOST_WORDS_BEFORE_A_FINDING.get(reach, _MOST_WORDS_IN_AN_ITEM)
    is_subject = cues[at].phrase.startswith(_NOBODY)
    item = _Item()
    items, seen, depth = [item], set(), 0
    for unit in range(start, passage.size):
        word, kinds = words[unit], passage.kinds(unit)
        if _takes_over(passage, at, unit, opens_item=len(items) > 1 and not item.words):
            break
        if not item.words and ("assertive" in cues[unit].kinds or word.isdigit()):
            item.asserts = True
        if unit in passage.on:
            for finding in passage.on[unit]:
                if finding in seen:
                    continue
                seen.add(finding)
                if finding.measured and (item.words or len(items) > 1):
                    if not cues[at].kinds.isdisjoint(_LISTS_OF_VALUES):
                        item.findings.append(finding)
                        continue
                    return items
                if item.blocked:
                    return items
                if finding.units[0] >= at or not item.words:
                    item.findings.append(finding)
            item.words += 1
        elif not kinds.isdisjoint(JOINERS) or (word == ";" and has_colon):
            if unit == start:
                break
            if item.words:
                item = _Item(word)
                items.append(item)
            elif len(items) == 1:
                continue
            else:
                item.joiner += f" {word}"
            item.is_alternative |= "alternative" in kinds
        elif "filler" in kinds:
            # "No problems at school such as ..." comes back to what is denied.
            item.blocked &= word not in ("such", "including")
            # "No description of the seizures" takes them for granted.
            item.blocked |= word == "the" and item.words > 0
        elif word == "?" or not kinds.isdisjoint(_ENDS_LIST):
            break
        elif "having" in kinds and is_subject and len(items) == 1 and not item.findings:
            # "None of the triplets had ..." denies what follows its verb.
            item = _Item()
            items, is_subject = [item], False
        elif not kinds.isdisjoint(_STARTS_CLAUSE):
            return _without_next_subject(passage, at, items, kinds)
        elif word == ":" and len(items) == 1 and not item.words:
            has_colon = True
        elif word == ":":
            if words[at - 1] == ":" or len(items) > 1:
                # "Fever: no Cough: daily", where the next label is no part of it.
                label = passage.on.get(unit - 1, ())
                item.findings = [f for f in item.findings if f not in label]
            break
        elif word.isdigit() and words[unit + 1] == ")" and not depth:
            depth += 1
            if item.words:
                item = _Item(",")
                items.append(item)
        elif word in "([":
            depth += 1
        elif word in ")]":
            depth -= 1
            if depth < 0:
                break
        elif word in ("-", "'s") and passage.touches_next(unit - 1):
            continue
        elif word == "-":
            if item.words or words[at] == "-":
                break
        elif "implied" in kinds and unit == start and cues[unit].length == 1:
            break
        else:
            item.words += 1
            item.blocked |= not kinds.isdisjoint(("preposition", "implied"))
            item.blocked &= not (word == "of" and words[start] in _EVIDENCE)
            if len(items) == 1 and not item.findings and item.words > most_words:
                # "Not pale or jaundiced" goes on, and "not eating much" does not.
                if "preposition" in kinds or item.words > most_words + 2:
                    break
                item.blocked = True
            if item.words > _MOST_WORDS_IN_AN_ITEM:
                break
    return items


def _takes_over(passage: Passage, at: int, unit: int, *, opens_item: bool) -> bool:
    """Whether another cue starts a scope of its own here."""
    cue = passage.cues[unit]
    if opens_item and "normal" in cue.kinds:
        return True
    if not cue.scopes or "alternative" in cue.kinds:
        return False
    own = {flag for flag, _ in passage.cues[at].scopes}
    return any(
        (flag in own or opens_item) and reach not in ("after", "prefix")
        for flag, reach in cue.scopes
        if flag != "family" or reach != "item"
    )


def _without_next_subject(
    passage: Passage, at: int, items: list[_Item], kinds: frozenset[str]
) -> list[_Item]:
    """Drop what belongs to the verb that ends a list: "no rash, and fever is mild"."""
    last = items[-1]
    if len(items) == 1 or last.is_alternative or not last.words or "subject" in kinds:
        return items
    if passage.cues[at].phrase.endswith(" of") and last.joiner == "and":
        return items
    earlier = range(max(0, at - 3), at)
    if "plural verb" in kinds and all(
        VERBS.isdisjoint(passage.kinds(unit)) for unit in earlier
    ):
        return items
    for index, item in enumerate(items):
        if item.joiner == ", and":
            return items[:index]
    return items[:-1]


def _in_clause(passage: Passage, at: int) -> list[Finding]:
    """The findings in a condition, but for those that it takes for granted."""
    findings, has_verb = [], False
    for unit in range(at + 1, min(passage.size, at + _MOST_UNITS_IN_A_CLAUSE)):
        kinds, following = passage.kinds(unit), passage.kinds(unit + 1)
        if passage.words[unit] in (";", "then", "but", "because", "since", "given"):
            break
        if passage.words[unit] == "," and not following.isdisjoint(
            ("subject", "patient")
        ):
            break
        if "uncertain clause" in kinds:
            break
        # "She bites if upset and has insomnia."
        if passage.words[unit] == "and" and "verb" in following and not has_verb:
            break
        has_verb |= not kinds.isdisjoint((*_STARTS_CLAUSE, "patient", "filler"))
        for finding in passage.on.get(unit, ()):
            around = passage.kinds(unit - 1) | passage.kinds(finding.units[-1] + 1)
            is_known = "implied" in around or passage.words[unit - 1] in ("the", "this")
            if finding.units[0] in (at, unit) and not is_known:
                findings.append(finding)
    return findings
