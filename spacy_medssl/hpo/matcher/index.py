"""The compiled names of an ontology, by key."""

import gzip
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
from numpy.typing import NDArray

from ...cache import cached, content_hash
from ...ontology import Ontology
from .compiler import compile_index
from .lexicon import Lexicon
from .names import counted, joints_of
from .tables import DATA

INDEX_FORMAT = 10
"""Raise it whenever the code compiles the same data to another index."""

_FILTER_SIZE = 2**22


class Name(NamedTuple):
    hpo_id: str
    rank: int
    meanings: tuple[str, ...]
    families: tuple[str, ...]
    lemmas: tuple[str, ...]
    spellings: tuple[str, ...]
    joints: tuple[str, ...]
    """The kinds of what stands between each word and the next."""
    before: tuple[str, ...]
    """The function words that open the name, as in "on edge"."""
    after: tuple[str, ...]


class Bag:
    """The names that have the same meanings, in whatever order and form."""

    __slots__ = ("_lexicon", "_lines", "distinct", "joints", "meanings")

    def __init__(self, entry: str, lexicon: Lexicon) -> None:
        joints, self._lines = entry.split("\n", 1)
        words = list(map(lexicon.word, self._lines.partition("\t")[0].split(" ")))
        self.meanings = tuple(sorted([words[i].meaning for i in counted(words)]))
        self.distinct = frozenset(self.meanings)
        self.joints = joints.split(" ")
        """What stands between the words in any of the names."""
        self._lexicon = lexicon

    def names(self) -> list[Name]:
        return list(map(self._parse, self._lines.split("\n")))

    def _parse(self, line: str) -> Name:
        text, hpo_id, rank = line.split("\t")
        words = list(map(self._lexicon.word, text.split(" ")))
        places = counted(words)
        meanings, _, families, lemmas, texts, *_ = zip(
            *(words[i] for i in places), strict=True
        )
        before, after = (
            tuple(word.text.lower() for word in edge)
            if any(word.kind in "opvw+-" for word in edge)
            else ()
            for edge in (words[: places[0]], words[places[-1] + 1 :])
        )
        spellings, joints = tuple(map(str.lower, texts)), joints_of(words)
        return Name(
            hpo_id,
            int(rank),
            meanings,
            families,
            lemmas,
            spellings,
            joints,
            before,
            after,
        )


class Index:
    def __init__(self, compiled: bytes) -> None:
        content = json.loads(gzip.decompress(compiled))
        self.lexicon = Lexicon(content["lexicon"])
        self.abbreviations: dict[str, dict[str, str]] = content["abbreviations"]
        self.short_forms = {t + s for t in self.abbreviations for s in ("", "s")}
        self.also_words = frozenset(content["also_words"])
        self.traps: dict[str, Any] = content["traps"]
        self._entries = dict(zip(content["keys"], content["bags"], strict=True))
        self._filter = numpy.zeros(_FILTER_SIZE, bool)
        self._filter[numpy.array(content["keys"]) % _FILTER_SIZE] = True
        self._bags: dict[int, list[Bag]] = {}

    def may_be_key(self, keys: NDArray[numpy.int64]) -> NDArray[numpy.bool]:
        """True wherever names are filed, and for about one other key in a hundred."""
        return self._filter[keys & (_FILTER_SIZE - 1)]

    def bags(self, key: int) -> Sequence[Bag]:
        """Bags are parsed when first needed, which keeps the start quick."""
        if key not in self._bags:
            if key not in self._entries:
                return ()
            entries = self._entries[key].split("\f")
            self._bags[key] = [Bag(entry, self.lexicon) for entry in entries]
        return self._bags[key]


def index_name(ontology: Ontology) -> str:
    """The file name of an ontology's index. It changes with the word lists."""
    tables = (path.read_text(encoding="utf-8") for path in sorted(DATA.glob("*.toml")))
    key = content_hash(str(INDEX_FORMAT), ontology.fingerprint, *tables)
    return f"index-{key}.json.gz"


def load_index(ontology: Ontology) -> Index:
    """The index that ships with the package if it fits, or else one from the cache."""
    shipped = DATA / index_name(ontology)
    if shipped.exists():
        return Index(shipped.read_bytes())
    return Index(cached("matcher", shipped.name, lambda: compile_index(ontology)))
