"""Read the matcher's word lists."""

import tomllib
from pathlib import Path
from typing import Any

DATA = Path(__file__).parents[2] / "data" / "matcher"


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / name).read_text(encoding="utf-8"))


def lines(text: str) -> list[str]:
    return text.strip().split("\n")


def cells(text: str) -> list[str]:
    return [" ".join(cell.split()) for cell in text.split("|")]
