"""Read a line of `medssl pet effects` as a post to count."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ...deleted import DELETED
from ...effects.pairs import ReportedEffect, ReportedPost
from ...errors import MedsslError
from ...ontology import Ontology
from ...pet.own_words import repost_key
from ..records import ReadError, Record, plain
from ..results import Row
from ..saved_results import objects, typed_value

_HPO_ID = re.compile(r"HP:\d{7}")
_NO_AUTHOR = frozenset({"", "anonymous", "anon", *map(str.casefold, DELETED)})
_EXAMPLE_CHARACTERS = 300


def parse_post(line: Record, ontology: Ontology) -> ReportedPost:
    """Return the post on a line that was read with `whole_rows`."""
    try:
        return _post(line.id, dict(line.fields), ontology)
    except ReadError as error:
        raise MedsslError(f"{line.place}: {error}") from None


def _post(post_id: str, row: Row, ontology: Ontology) -> ReportedPost:
    if "effects" not in row:
        raise ReadError('no "effects"; give the output of medssl pet effects')
    if typed_value(row, "pet", bool) is False:
        return ReportedPost(post_id, "", None, [], set())
    effects = [
        ReportedEffect(
            ingredient,
            hpo_id,
            _score(item) or _score(row),
            plain(_sentence(item, row)),
            plain(_words(item, row)),
        )
        for ingredient, hpo_id, item in _findings(row, "effects", ontology)
    ]
    indications = {found[:2] for found in _findings(row, "indications", ontology)}
    text_hash = typed_value(row, "text_hash", str) or ""
    key = text_hash or _key(post_id, row, effects)
    opening = text_hash[: text_hash.find("-") + 1]
    author = _author(row.get("author"))
    return ReportedPost(post_id, key, author, effects, indications, opening)


def _findings(row: Row, key: str, ontology: Ontology) -> Iterator[tuple[str, str, Row]]:
    """Yield the ingredient, the current HPO ID and the item, if it has a medicine."""
    for item in objects(typed_value(row, key, list) or [], key):
        hpo_id = typed_value(item, "hpo_id", str) or ""
        if not _HPO_ID.fullmatch(hpo_id):
            raise ReadError(f'an item of "{key}" has no "hpo_id" such as HP:0002018')
        if ingredient := (typed_value(item, "ingredient", str) or "").strip().lower():
            yield plain(ingredient), ontology.resolve(hpo_id) or hpo_id, item


def _key(post_id: str, row: Row, effects: list[ReportedEffect]) -> str:
    """Tell reposts without a hash by their words, or else by their ID."""
    words = repost_key(typed_value(row, "text", str) or "", None, "").strip()
    # Files that number their rows share IDs, so the findings must agree too.
    post = words or [post_id, row.get("score"), row["effects"], row.get("indications")]
    return json.dumps([post, sorted({effect.ingredient for effect in effects})])


def _author(value: Any) -> str | None:
    name = "" if value is None else str(value).strip().removeprefix("@").casefold()
    return None if name in _NO_AUTHOR else plain(name)


def _score(values: Row) -> float:
    return float(typed_value(values, "score", int | float) or 0)


def _sentence(item: Row, row: Row) -> str:
    if own := typed_value(item, "sentence", str):
        return own[:_EXAMPLE_CHARACTERS]
    text = typed_value(row, "text", str)
    if not text:
        return (typed_value(row, "sentence", str) or "")[:_EXAMPLE_CHARACTERS]
    centred = (typed_value(item, "start", int) or 0) - _EXAMPLE_CHARACTERS // 2
    start = max(0, min(centred, len(text) - _EXAMPLE_CHARACTERS))
    end = start + _EXAMPLE_CHARACTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


def _words(item: Row, row: Row) -> str:
    start, end = (typed_value(item, key, int) or 0 for key in ("start", "end"))
    text = typed_value(row, "text", str) or ""
    return (typed_value(item, "text", str) or text[start:end])[:_EXAMPLE_CHARACTERS]
