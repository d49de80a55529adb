"""The compiled names, and the search for those whose words a stretch of text has."""

import gzip
import json
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ...cache import cached, content_hash
from ...ontology import Ontology
from .compiler import compile_index
from .families import DATA
from .lexicon import Lexicon
from .names import counted

INDEX_FORMAT = 1
"""Raise it whenever the code compiles the same data to another index."""


class Name(NamedTuple):
    hpo_id: str
    rank: int
    meanings: tuple[str, ...]
    families: tuple[str, ...]
    lemmas: tuple[str, ...]
    joints: tuple[str, ...]
    """The kinds of what stands between each word and the next."""
    text: str


class Bag(NamedTuple):
    """The names that have the same meanings, in whatever order and form."""

    distinct: frozenset[str]
    meanings: tuple[str, ...]
    names: list[Name]


class Index:
    def __init__(self, compiled: bytes) -> None:
        content = json.loads(gzip.decompress(compiled))
        self.lexicon = Lexicon(content["lexicon"])
        self.abbreviations: dict[str, list[str]] = content["abbreviations"]
        self.ordinary = {self.lexicon.word(w).lemma for w in content["ordinary"]}
        self._lines: dict[str, dict[str, str]] = content["names"]
        self._partners = {rarest: frozenset(by) for rarest, by in self._lines.items()}
        self.anchors = frozenset(self._lines)
        """The meanings that are some name's rarest."""
        self._bags: dict[tuple[str, str], list[Bag]] = {}

    def bags_within(self, meanings: set[str]) -> Iterator[Bag]:
        for rarest in self.anchors & meanings:
            for second in self._partners[rarest] & meanings:
                for bag in self._bags.get((rarest, second)) or self._parse(
                    rarest, second
                ):
                    if bag.distinct <= meanings:
                        yield bag

    def _parse(self, rarest: str, second: str) -> list[Bag]:
        """Names are parsed when first needed, which keeps the start quick."""
        groups: dict[tuple[str, ...], list[Name]] = {}
        for line in self._lines[rarest][second].splitlines():
            text, hpo_id, rank = line.split("\t")
            words = [self.lexicon.word(piece) for piece in text.split(" ")]
            places = counted(words)
            meanings, _, families, lemmas, _ = zip(
                *(words[i] for i in places), strict=True
            )
            kinds = "".join(word.kind for word in words)
            joints = tuple(
                kinds[i + 1 : j] for i, j in zip(places, places[1:], strict=False)
            )
            name = Name(hpo_id, int(rank), meanings, families, lemmas, joints, text)
            groups.setdefault(tuple(sorted(meanings)), []).append(name)
        bags = [
            Bag(frozenset(key), names[0].meanings, names)
            for key, names in groups.items()
        ]
        self._bags[rarest, second] = bags
        return bags


def index_key(ontology: Ontology) -> str:
    tables = (path.read_text(encoding="utf-8") for path in sorted(DATA.glob("*.toml")))
    return content_hash(str(INDEX_FORMAT), ontology.fingerprint, *tables)


@lru_cache(maxsize=2)
def load_index(ontology: Ontology) -> Index:
    """The index that ships with the package if it fits, or else one from the cache."""
    key = index_key(ontology)
    shipped = DATA / f"index-{key}.json.gz"
    if shipped.exists():
        return Index(shipped.read_bytes())
    return Index(cached("matcher", key, lambda: compile_index(ontology)))
