"""List every wording that the matcher looks for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ...ontology import Ontology, Synonym
from .families import read_table
from .lexicon import JOINTS, Lexicon, Word

DECOY = ""
"""The ID of a phrase that only hides the names inside it."""


class Rank(IntEnum):
    """Where a wording comes from. The lower rank takes a wording that two terms share."""

    USER = 0
    NAME = 1
    EXACT = 2
    ADDED = 3
    INEXACT = 4
    REWRITTEN = 5


class Wording(NamedTuple):
    text: str
    hpo_id: str
    rank: int


def listed_wordings(ontology: Ontology) -> list[Wording]:
    """The ontology's names and synonyms, and those of names.toml."""
    table = read_table("names.toml")
    wordings = [Wording(t, DECOY, Rank.ADDED) for t in _lines(table["decoys"])]
    for term in ontology.values():
        wordings.append(Wording(term.name, term.id, Rank.NAME))
        wordings += (Wording(s.text, term.id, _rank(s)) for s in term.synonyms)
    for old_id, texts in read_table("wordings.toml").items():
        if hpo_id := ontology.resolve(old_id):
            wordings += (Wording(t, hpo_id, Rank.ADDED) for t in _cells(texts))
    return wordings


def rewrites() -> list[tuple[str, str]]:
    """Pairs of a phrase and another that may stand in its place."""
    table = read_table("names.toml")
    pairs = []
    for line in _lines(table["interchangeable"]):
        pairs += [(a, b) for a in _cells(line) for b in _cells(line) if a != b]
    for line in _lines(table["replaceable"]):
        old, new = line.split(">")
        pairs += [(old.strip(), phrase) for phrase in _cells(new)]
    return pairs


def is_abbreviation(text: str) -> bool:
    return bool(re.fullmatch(r"[a-z]{0,2}[A-Z][A-Za-z]?[A-Z\d]+[a-z]{0,2}[A-Z]?", text))


def counted(words: list[Word]) -> list[int]:
    """The places of a name's own words, the A of "vitamin A" among them."""
    return [
        i
        for i, word in enumerate(words)
        if word.kind not in JOINTS or (word.text == "A" and i > 0)
    ]


class Rewriter:
    """Makes the variants of a name, with up to two of its phrases replaced."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._rules: dict[str, list[tuple[list[str], list[Word]]]] = defaultdict(list)
        for old, new in rewrites():
            key = [word.family for word in lexicon.read(old) if word.kind != "-"]
            self._rules[key[0]].append((key, lexicon.read(new)))

    def __call__(self, words: list[Word]) -> Iterator[list[Word]]:
        for done, rest in self._once([word for word in words if word.kind != "-"]):
            yield done + rest
            for more, last in self._once(rest):
                yield done + more + last

    def _once(self, words: list[Word]) -> Iterator[tuple[list[Word], list[Word]]]:
        families = [word.family for word in words]
        for i, family in enumerate(families):
            for old, new in self._rules.get(family, ()):
                if families[i : i + len(old)] == old:
                    yield words[:i] + new, words[i + len(old) :]


def _rank(synonym: Synonym) -> Rank:
    if synonym.type == "user":
        return Rank.USER
    return Rank.EXACT if synonym.scope == "EXACT" else Rank.INEXACT


def _lines(text: str) -> list[str]:
    return text.strip().split("\n")


def _cells(line: str) -> list[str]:
    return [" ".join(cell.split()) for cell in line.split("|")]
