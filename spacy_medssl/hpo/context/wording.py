"""Tell a cue that is part of a finding ("no speech") from one that denies it."""

import re
from functools import lru_cache
from itertools import compress

from ...ontology import Term
from .cues import words_of
from .passage import Finding, Passage

_ENDING = re.compile(
    r"(?<=..(.))(?:(?<=[bgmnprt])\1(?:ing|ed)|iness|ness|ing|ies|ed|es|ia|ic|is|ous"
    r"|[aesy])$"
)
_SMALL_WORDS = frozenset({"a", "an", "of", "the", "to"})
_ABLE = frozenset({"can", "could"})
_RESULTS = frozenset({"negative", "neg", "-", "denied", "excluded", "ruled"})
_LOOK_AHEAD = 4

_Name = tuple[list[str], frozenset[str]]


def is_own_wording(passage: Passage, at: int, finding: Finding, term: Term) -> bool:
    """Whether the cue at a unit, in or just before a mention, is part of its term."""
    cue = passage.cues[at]
    is_denial = any(flag == "negated" for flag, _ in cue.scopes)
    if is_denial and _problem_follows(passage, finding):
        return False
    names = _names(term)
    cue_words = _stems(passage.words_in([at]))
    is_inside = at in finding.units
    if not cue_words:
        return is_inside
    before = passage.words_in(unit for unit in finding.units if unit < at)
    after = passage.words_in(unit for unit in finding.units if unit > at)
    rest = _stems(before + after)
    if any(stems == rest | cue_words for _, stems in names):
        return True
    if not is_inside and finding.mention.source == "dictionary":
        return False
    if any(stems <= rest for _, stems in names) and not cue_words <= rest:
        return False
    if is_inside and any(cue_words <= stems for _, stems in names):
        return True
    if not is_denial:
        return False
    if passage.words[at - 1] in _ABLE and cue.length == 1:
        return True
    if is_inside:
        return _is_what_is_missing(passage, at, after or before, names)
    # The span alone must be the very thing that one of the names lacks.
    wants = passage.table.wants
    return not says_wrong(passage, after) and any(
        rest < stems and stems - rest <= _stems(list(wants.intersection(words)))
        for words, stems in names
    )


def _is_what_is_missing(
    passage: Passage, at: int, denied: list[str], names: list[_Name]
) -> bool:
    """Whether a span denies something healthy, as "no light perception" does.

    The model seldom takes a cue into a span that the cue denies, so that is the
    reading unless the denied words look like the finding itself.
    """
    table, stems_denied = passage.table, _stems(denied)
    if says_wrong(passage, denied):
        return False
    is_want = [not table.wants.isdisjoint(words) for words, _ in names]
    if is_want[0] or any(
        not stems.isdisjoint(stems_denied) for _, stems in compress(names, is_want)
    ):
        return True
    if passage.words[at] in _RESULTS and at + 1 not in passage.on:
        return False
    return not any(
        not table.excesses.isdisjoint(words)
        or (stems_denied <= stems and "abnormal" not in words)
        for words, stems in names
    )


def names_term(words: list[str], term: Term) -> bool:
    """Whether these words hold one of the term's names, in any order or inflection."""
    found = _stems(words)
    return any(stems <= found for _, stems in _names(term))


def says_wrong(passage: Passage, words: list[str]) -> bool:
    """Whether words say that something is amiss, as "hearing loss" does."""
    table = passage.table
    lists = table.wants, table.problems, table.excesses
    return not all(listed.isdisjoint(words) for listed in lists)


def in_a_name(word: str, term: Term) -> bool:
    return any(word in words for words, _ in _names(term))


def _problem_follows(passage: Passage, finding: Finding) -> bool:
    """As in "no speech delay" and "no speech or hearing problems"."""
    start = finding.units[-1] + 1
    for unit in range(start, min(start + _LOOK_AHEAD, passage.size)):
        word, kinds = passage.words[unit], passage.cues[unit].kinds
        if word in passage.table.problems:
            return unit == start or passage.words[start] in ("or", "nor", "/")
        if kinds and kinds.isdisjoint(("alternative", "joiner")):
            break
    return False


def _stems(words: list[str]) -> frozenset[str]:
    return frozenset(
        _ENDING.sub("", word)
        for word in words
        if word[0].isalnum() and word not in _SMALL_WORDS
    )


@lru_cache(maxsize=4096)
def _names(term: Term) -> list[_Name]:
    """The words and stems of each name, the preferred one first."""
    names = map(words_of, (term.name, *(synonym.text for synonym in term.synonyms)))
    return [(words, stems) for words in names if (stems := _stems(words))]
