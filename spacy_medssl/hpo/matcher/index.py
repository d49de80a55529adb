"""The compiled names, and the look-up of those whose words a stretch of text has."""

import gzip
import json
from itertools import pairwise
from typing import NamedTuple

from ...cache import cached, content_hash
from ...ontology import Ontology
from .compiler import compile_index
from .lexicon import DASH, SPACE, Lexicon
from .names import counted
from .tables import DATA

INDEX_FORMAT = 2
"""Raise it whenever the code compiles the same data to another index."""

_BARE = str.maketrans({"t": None, SPACE: None, DASH: "-"})


class Name(NamedTuple):
    hpo_id: str
    rank: int
    meanings: tuple[str, ...]
    families: tuple[str, ...]
    lemmas: tuple[str, ...]
    joints: tuple[str, ...]
    """The kinds of what stands between each word and the next."""
    before: tuple[str, ...]
    """The function words that open the name, as in "on edge"."""
    after: tuple[str, ...]


class Bag(NamedTuple):
    """The names that have the same meanings, in whatever order and form."""

    distinct: frozenset[str]
    meanings: tuple[str, ...]
    names: list[Name]
    joints: frozenset[str]


def bare(kinds: str) -> str:
    """A joint without the parts that do not matter."""
    return kinds.translate(_BARE)


class Index:
    def __init__(self, compiled: bytes) -> None:
        content = json.loads(gzip.decompress(compiled))
        self.lexicon = Lexicon(content["lexicon"])
        self.abbreviations: dict[str, dict[str, str]] = content["abbreviations"]
        self.short_forms = {*self.abbreviations, *(f"{t}s" for t in self.abbreviations)}
        self.also_words = frozenset(content["also_words"])
        self.ordinary = frozenset(content["ordinary"])
        self.decoys = {
            tuple(word.lemma for word in self.lexicon.read(text))
            for text in content["decoys"]
        }
        self.bearers = frozenset(content["bearers"])
        self.neighbours: dict[str, dict[str, str]] = content["neighbours"]
        self._lines: dict[str, dict[str, str]] = content["names"]
        self.alone = frozenset(first for first, by in self._lines.items() if "" in by)
        """The meanings that are a name by themselves."""
        self._partners = {
            rarest: partners
            for rarest, by in self._lines.items()
            if (partners := frozenset(filter(None, by)))
        }
        self._rarest = frozenset(self._partners)
        self._bags: dict[tuple[str, str], list[Bag]] = {}

    def bags_within(self, meanings: set[str]) -> list[Bag]:
        """The bags of two or more words whose meanings are all among these."""
        return [
            bag
            for rarest in self._rarest & meanings
            for second in self._partners[rarest] & meanings
            for bag in self._bags.get((rarest, second)) or self.bags(rarest, second)
            if bag.distinct <= meanings
        ]

    def bags(self, rarest: str, second: str = "") -> list[Bag]:
        """Names are parsed when first needed, which keeps the start quick."""
        if (rarest, second) not in self._bags:
            groups: dict[tuple[str, ...], list[Name]] = {}
            for line in self._lines[rarest][second].splitlines():
                name = self._parse(line)
                groups.setdefault(tuple(sorted(name.meanings)), []).append(name)
            self._bags[rarest, second] = [
                Bag(
                    frozenset(meanings),
                    meanings,
                    names,
                    frozenset(joint for name in names for joint in name.joints),
                )
                for meanings, names in groups.items()
            ]
        return self._bags[rarest, second]

    def _parse(self, line: str) -> Name:
        text, hpo_id, rank = line.split("\t")
        words = list(map(self.lexicon.word, text.split(" ")))
        places = counted(words)
        meanings, _, families, lemmas, *_ = zip(
            *(words[i] for i in places), strict=True
        )
        kinds = "".join(word.kind for word in words)
        joints = tuple(bare(kinds[i + 1 : j]) for i, j in pairwise(places))
        before, after = (
            tuple(word.text.lower() for word in edge)
            if any(word.kind in "opvw+-" for word in edge)
            else ()
            for edge in (words[: places[0]], words[places[-1] + 1 :])
        )
        return Name(
            hpo_id, int(rank), meanings, families, lemmas, joints, before, after
        )


def shipped_name(ontology: Ontology) -> str:
    """The file name of an ontology's index. It changes with the word lists."""
    tables = (path.read_text(encoding="utf-8") for path in sorted(DATA.glob("*.toml")))
    key = content_hash(str(INDEX_FORMAT), ontology.fingerprint, *tables)
    return f"index-{key}.json.gz"


def load_index(ontology: Ontology) -> Index:
    """The index that ships with the package if it fits, or else one from the cache."""
    shipped = DATA / shipped_name(ontology)
    if shipped.exists():
        return Index(shipped.read_bytes())
    return Index(cached("matcher", shipped.name, lambda: compile_index(ontology)))
