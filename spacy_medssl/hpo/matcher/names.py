"""List every wording that the matcher looks for."""

import re
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from ...ontology import Ontology, Synonym
from .lexicon import DASH, JOINTS, SPACE, Word
from .tables import cells, read_table

OTHER = "other"
"""The sense of an abbreviation that is no finding."""

_ABBREVIATION = re.compile(r"[a-z]{0,2}[A-Z][a-z]?[A-Z\d]{1,5}(?:[a-z]{1,2}[A-Z]?)?")


class Rank(IntEnum):
    """Where a wording comes from. The lower rank takes one that two terms share."""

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
    """The ontology's names and synonyms, and then those of wordings.toml."""
    misleading = set(cells(read_table("traps.toml")["misleading"]))
    wordings = []
    for term in ontology.values():
        wordings.append(Wording(term.name, term.id, Rank.NAME))
        wordings += (
            Wording(synonym.text, term.id, _rank(synonym))
            for synonym in term.synonyms
            # HPO lists "bone femur" and the like as synonyms of their fractures.
            if not (synonym.text.startswith("bone ") and "ractur" in term.name)
            and not (_rank(synonym) == Rank.INEXACT and synonym.text in misleading)
        )
    for listed_id, texts in read_table("wordings.toml").items():
        if hpo_id := ontology.resolve(listed_id):
            wordings += (Wording(text, hpo_id, Rank.ADDED) for text in cells(texts))
    return wordings


def is_abbreviation(text: str) -> bool:
    return bool(_ABBREVIATION.fullmatch(text))


def counted(words: list[Word]) -> list[int]:
    """The places of a name's own words, the A of "vitamin A" among them."""
    return [
        i
        for i, word in enumerate(words)
        if word.kind not in JOINTS or (word.text == "A" and i > 0)
    ]


def joints_of(words: list[Word]) -> tuple[str, ...]:
    """The kinds of what stands between each of a name's own words and the next."""
    kinds = "".join(word.kind for word in words)
    return tuple(bare(kinds[i + 1 : j]) for i, j in pairwise(counted(words)))


def bare(kinds: str) -> str:
    """A joint without the parts that do not matter."""
    return kinds.replace("t", "").replace(SPACE, "").replace(DASH, "-")


def _rank(synonym: Synonym) -> Rank:
    if synonym.type == "user":
        return Rank.USER
    return Rank.EXACT if synonym.scope == "EXACT" else Rank.INEXACT
