"""Gold labels as JSON Lines, and as the docs that spaCy trains and scores on."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import DocBin
from spacy.training import Example

from ..errors import MedsslError
from ..hpo.reference import Gold, GoldSpan, write_reference
from ..ontology import Ontology, bundled_ontology
from ..text import MAX_LENGTH

_HPO_ID = re.compile(r"\s*HP[:_]([0-9]{7})\s*", re.IGNORECASE)
_FLAGS = ("negated", "family", "uncertain")


def read_gold(path: str | Path) -> list[Gold]:
    """Read and check a whole gold file. A document without an ID gets its line's."""
    try:
        lines = Path(path).read_bytes().splitlines()
    except OSError as error:
        raise MedsslError(f"{path}: {error.strerror}") from None
    documents = []
    for number, line in enumerate(lines, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                documents.append(_parse(json.loads(text), str(number)))
        except UnicodeDecodeError:
            problem = "not UTF-8 text; save the file as UTF-8"
        except json.JSONDecodeError:
            problem = "not JSON; gold files have one JSON object a line"
        except MedsslError as error:
            problem = str(error)
        else:
            continue
        raise MedsslError(f"{path}, line {number}: {problem}")
    if not documents:
        raise MedsslError(f"{path}: no documents")
    return documents


def write_gold(path: str | Path, documents: Iterable[Gold]) -> None:
    lines = (json.dumps(_record(gold)) + "\n" for gold in documents)
    Path(path).write_text("".join(lines), encoding="utf-8")


def gold_examples(
    nlp: Language, documents: Iterable[Gold], ontology: Ontology | None = None
) -> Iterator[Example]:
    """Examples whose two docs have the same tokens, and labels on the reference."""
    ontology = ontology or bundled_ontology()
    for gold in documents:
        reference = write_reference(nlp.make_doc(gold.text), gold, ontology)
        yield Example(nlp.make_doc(gold.text), reference)


def gold_docbin(
    nlp: Language, documents: Iterable[Gold], ontology: Ontology | None = None
) -> DocBin:
    """The reference docs, as `spacy evaluate` and `spacy.Corpus.v1` read them."""
    references = (ex.reference for ex in gold_examples(nlp, documents, ontology))
    return DocBin(attrs=["ORTH"], docs=references)


def _parse(record: Any, default_id: str) -> Gold:
    if not isinstance(record, dict):
        raise MedsslError("not a JSON object; gold files have one a line")
    text, hpo_ids, spans = (record.get(key) for key in ("text", "hpo_ids", "spans"))
    if not isinstance(text, str):
        raise MedsslError('"text" is missing or is not a string')
    if len(text) > MAX_LENGTH:
        raise MedsslError(f'"text" is longer than {MAX_LENGTH:,} characters')
    if hpo_ids is None and spans is None:
        raise MedsslError('no labels; give "hpo_ids", "spans" or both, even if empty')
    for key, value in ("hpo_ids", hpo_ids), ("spans", spans):
        if not isinstance(value, list | None):
            raise MedsslError(f'"{key}" is not a list')
    id_ = default_id if record.get("id") is None else str(record["id"])
    parsed = [
        _span(span, len(text), f"span {n}") for n, span in enumerate(spans or (), 1)
    ]
    if hpo_ids is None:
        return Gold.from_spans(id_, text, parsed)
    ids = {_hpo_id(v, f'item {n} of "hpo_ids"') for n, v in enumerate(hpo_ids, 1)}
    # Terms beside an empty list of spans were not marked in the text.
    has_spans = spans is not None and (spans or not ids)
    return Gold(id_, text, tuple(sorted(ids)), tuple(parsed) if has_spans else None)


def _span(span: Any, length: int, name: str) -> GoldSpan:
    if not isinstance(span, dict):
        raise MedsslError(f'{name} is not an object with "start", "end" and "hpo_id"')
    start, end = _range([span.get("start"), span.get("end")], 0, length, name)
    hpo_id = _hpo_id(span.get("hpo_id"), f'"hpo_id" of {name}')
    for flag in _FLAGS:
        if not isinstance(span.get(flag), bool | None):
            raise MedsslError(f'"{flag}" of {name} is not true or false')
    negated, family, uncertain = (bool(span.get(flag)) for flag in _FLAGS)
    parts = span.get("parts") or []
    if not isinstance(parts, list):
        raise MedsslError(f'"parts" of {name} is not a list')
    ranges = sorted(_range(part, start, end, f"a part of {name}") for part in parts)
    return GoldSpan(start, end, hpo_id, negated, family, uncertain, tuple(ranges))


def _range(pair: Any, low: int, high: int, name: str) -> tuple[int, int]:
    is_pair = isinstance(pair, list) and len(pair) == 2
    if not is_pair or not all(type(x) in (int, float) and x % 1 == 0 for x in pair):
        raise MedsslError(f"{name} needs a start and an end that are whole numbers")
    start, end = map(int, pair)
    if not low <= start < end <= high:
        raise MedsslError(
            f"{name} runs from {start} to {end}; it must be a range of characters "
            f"within {low} to {high}"
        )
    return start, end


def _hpo_id(value: Any, name: str) -> str:
    match = _HPO_ID.fullmatch(value) if isinstance(value, str) else None
    if not match:
        raise MedsslError(f"{name} is not an HPO ID such as HP:0001945")
    return f"HP:{match[1]}"


def _record(gold: Gold) -> dict[str, Any]:
    record: dict[str, Any] = {"id": gold.id, "text": gold.text, "hpo_ids": gold.hpo_ids}
    if gold.spans is not None:
        record["spans"] = [
            {
                key: value
                for key, value in span._asdict().items()
                if value or key == "start"
            }
            for span in gold.spans
        ]
    return record
