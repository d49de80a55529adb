"""The table of medicine names, and its stored form."""

import gzip
import re
from collections.abc import Iterable
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from .misspellings import Misspellings

TABLE = Path(__file__).parents[1] / "data" / "medicines" / "medicines.tsv.gz"

TOKEN = re.compile(r"[^\W\d_]+|\d+")
AMPERSAND = re.compile("&(?:amp;)?")

Kind = Literal["common", "rare", "ambiguous", "other", "qualifier"]


class Entry(NamedTuple):
    ingredient: str
    kind: Kind
    """A common name is also found misspelt and inside a hashtag, a rare one only as
    it is, and an ambiguous one only where the words around it show a medicine.
    "other" is no medicine, and a qualifier is a salt or release form."""


def name_key(name: str) -> str:
    """Return a name as the table has it: its words and numbers, in lower case."""
    return " ".join(TOKEN.findall(AMPERSAND.sub(" and ", name))).lower()


def combination(ingredients: Iterable[str]) -> str:
    """Return the name of the medicine with these ingredients or combinations."""
    parts = {part for ingredient in ingredients for part in ingredient.split(" + ")}
    return " + ".join(sorted(parts))


class MedicineTable:
    """Gzipped rows of name, ingredient and kind, which are read when first needed."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[str, str, str]]) -> "MedicineTable":
        lines = sorted("\t".join(row) + "\n" for row in rows)
        return cls(gzip.compress("".join(lines).encode(), mtime=0))

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return MedicineTable, (self.data,)

    @cached_property
    def rows(self) -> list[list[str]]:
        lines = gzip.decompress(self.data).decode().splitlines()
        return [line.split("\t") for line in lines]

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return {
            name: Entry(ingredient, kind)  # type: ignore[arg-type]
            for name, ingredient, kind in self.rows
            if kind != "qualifier"
        }

    @cached_property
    def qualifiers(self) -> frozenset[str]:
        return frozenset(name for name, _, kind in self.rows if kind == "qualifier")

    @cached_property
    def beginnings(self) -> frozenset[str]:
        """The first word, first two words and so on of the names of several words."""
        return frozenset(
            name[: space.start()]
            for name in self.entries
            if " " in name
            for space in re.finditer(" ", name)
        )

    @cached_property
    def common_names(self) -> tuple[str, ...]:
        """The common names of one word."""
        rows = self.rows
        return tuple(n for n, _, kind in rows if kind == "common" and n.isalpha())

    @cached_property
    def misspellings(self) -> Misspellings:
        """The common names, and the ordinary words that resemble them."""
        others = (n for n, _, kind in self.rows if kind == "other" and n.isalpha())
        return Misspellings([*self.common_names, *others])


@cache
def bundled_table() -> MedicineTable:
    return MedicineTable(TABLE.read_bytes())
