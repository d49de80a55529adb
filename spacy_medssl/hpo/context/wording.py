"""Tell a cue that is part of a finding ("no speech") from one that denies it."""

import re
from functools import lru_cache

from ...ontology import Term
from .cues import words_of
from .passage import Finding, Passage

_ENDING = re.compile(r"(?<=...)(?:iness|ness|ing|ies|ed|es|ia|ic|is|ous|[aesy])$")
_SMALL_WORDS = frozenset({"a", "an", "of", "the", "to"})
_LOOK_AHEAD = 4


def is_own_wording(passage: Passage, at: int, finding: Finding, term: Term) -> bool:
    """Whether the cue at a unit, in or just before a mention, is part of its term."""
    cue = passage.cues[at]
    is_denial = any(flag == "negated" for flag, _ in cue.scopes)
    if is_denial and _problem_follows(passage, finding):
        return False
    names = _names(term)
    cue_words = _stems(passage.words_in([at]))
    before = passage.words_in(unit for unit in finding.units if unit < at)
    after = passage.words_in(unit for unit in finding.units if unit > at)
    rest = _stems(before + after)
    if any(stems == rest | cue_words for _, stems in names):
        return True
    is_inside = at in finding.units
    if not is_inside and finding.mention.source == "dictionary":
        return False
    if any(stems <= rest for _, stems in names) and not cue_words <= rest:
        return False
    if is_inside and any(cue_words <= stems for _, stems in names):
        return True
    if not is_denial:
        return False
    if says_wrong(passage, before + after):
        return False
    wants = passage.table.wants
    if not is_inside:
        # The span alone must be the very thing that one of the names lacks.
        return any(
            rest < stems and stems - rest <= _stems(list(wants.intersection(words)))
            for words, stems in names
        )
    return any(
        not wants.isdisjoint(words) and (index == 0 or not stems.isdisjoint(rest))
        for index, (words, stems) in enumerate(names)
    )


def names_term(words: list[str], term: Term) -> bool:
    """Whether these words hold one of the term's names, in any order or inflection."""
    found = _stems(words)
    return any(stems <= found for _, stems in _names(term))


def says_wrong(passage: Passage, words: list[str]) -> bool:
    """Whether words say that something is amiss, as "hearing loss" does."""
    table = passage.table
    return not (table.wants.isdisjoint(words) and table.problems.isdisjoint(words))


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
def _names(term: Term) -> list[tuple[list[str], frozenset[str]]]:
    """The words and stems of each name, the preferred one first."""
    names = map(words_of, (term.name, *(synonym.text for synonym in term.synonyms)))
    return [(words, stems) for words in names if (stems := _stems(words))]
