"""Model-written, model-labelled posts, marked as docs/pet-guideline.md says.

A line has the label, the medicine that a review is about, and the text.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from .written_notes import Mark

POSTS = Path(__file__).parents[2] / "data" / "posts"

Part = Literal["everyday", "unmarked", "train", "dev", "test"]

_ROLES = {"E": "effect", "I": "indication", "N": "neither"}
_MARK = re.compile(
    r"\{(?P<name>[^{}|]+)(?:\|(?P<ingredient>[^{}|]+))?\}"
    r"|\[(?P<words>[^\[\]|]+)\|(?P<hpo_id>HP:\d{7})\|"
    r"(?P<role>[EIN])(?::(?P<owners>[^\[\]|]+))?\]"
)


class MarkedMedicine(NamedTuple):
    start: int
    end: int
    name: str
    """In lower case."""
    ingredient: str | None
    """Given only in the dev and test posts."""


class MarkedFinding(NamedTuple):
    start: int
    end: int
    hpo_id: str
    role: str
    medicines: tuple[str, ...]
    """The names of those that it has this role for. Empty if none is named."""


class WrittenPost(NamedTuple):
    text: str
    is_pet: bool
    reviewed: MarkedMedicine | None
    """The medicine in a review's own column. It has no place in the text."""
    medicines: list[MarkedMedicine]
    findings: list[MarkedFinding]


def written_posts(*parts: Part) -> list[WrittenPost]:
    """Return the posts of these parts.

    Those of `everyday` and `unmarked` have no marks.
    """
    texts = ((POSTS / f"{part}.tsv").read_text("utf-8") for part in parts)
    return [parse_post(line) for text in texts for line in text.splitlines()]


def post_lines() -> Iterator[tuple[str, list[Mark]]]:
    """Yield the marked training posts as the annotator learns from them.

    An indication is often told by its relief, so it is no wording by itself.
    """
    for post in written_posts("train"):
        marks = [
            Mark(*found[:3], found.role != "indication") for found in post.findings
        ]
        yield post.text, marks


def parse_post(line: str) -> WrittenPost:
    """Return the post on one line of a file."""
    label, column, marked = line.replace("\\n", "\n").split("\t")
    name, _, ingredient = column.partition("|")
    reviewed = MarkedMedicine(0, 0, name.lower(), ingredient or None) if name else None
    marks = list(_MARK.finditer(marked))
    first = [name] if name else [mark["name"] for mark in marks if mark["name"]][:1]
    medicines, findings, markup = [], [], 0
    for mark in marks:
        words = _words(mark)
        place = mark.start() - markup, mark.start() - markup + len(words)
        markup += len(mark[0]) - len(words)
        if mark["name"]:
            medicines.append(MarkedMedicine(*place, words.lower(), mark["ingredient"]))
            continue
        owners = mark["owners"].split(",") if mark["owners"] else first
        is_linked = mark["role"] != "N"
        names = tuple(o.strip().lower() for o in owners if is_linked and o != "?")
        role = _ROLES[mark["role"]]
        findings.append(MarkedFinding(*place, mark["hpo_id"], role, names))
    text = _MARK.sub(_words, marked)
    return WrittenPost(text, label == "1", reviewed, medicines, findings)


def _words(mark: re.Match[str]) -> str:
    return mark["name"] or mark["words"]
