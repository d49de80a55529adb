"""TSV and CSV output: a row for each mention or post, with no formula in it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

from .results import FLAGS, Results, Row, one_line
from .writing import Output

_MENTION_COLUMNS = "hpo_id name start end text score source".split()
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠](?!\d+$)")


def encode(results: Results, output: Output) -> tuple[bytes, bytes]:
    """The header and the rows."""
    if results.ontology is None:
        header = list(flat(results.example))
        rows: Iterable[Any] = (map(_cell, flat(row).values()) for row in results.rows)
    else:
        header = ["id", *_MENTION_COLUMNS, "affirmed", *FLAGS, "cue", "hpo_release"]
        rows = (cells for row in results.rows for cells in _mention_rows(row))
    return _lines([map(_cell, header)], output), _lines(rows, output)


def write(
    parts: Iterable[tuple[bytes, bytes]], stream: BinaryIO, output: Output
) -> None:
    for index, (header, rows) in enumerate(parts):
        stream.write(rows if index else header + rows)


def flat(prediction: Row) -> Row:
    """A prediction with a column for the score of each label."""
    columns = {}
    for key, value in prediction.items():
        if key == "scores":
            columns.update({f"score_{label}": score for label, score in value.items()})
        else:
            columns[key] = value
    return columns


def _mention_rows(row: Row) -> Iterator[list[Any]]:
    id_, release = _cell(row["id"]), _cell(row["hpo_release"])
    if not row["mentions"]:
        yield [id_, *[""] * (len(_MENTION_COLUMNS) + len(FLAGS) + 2), release]
    for mention in row["mentions"]:
        flags = [mention[flag] for flag in FLAGS]
        values = [mention[column] for column in _MENTION_COLUMNS]
        values += [not any(flags), *flags, mention.get("cue", "")]
        yield [id_, *map(_cell, values), release]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        text = one_line(value)
        return f"'{text}" if _FORMULA.match(text) else text
    if isinstance(value, bool):
        return "true" if value else "false"
    return value


def _lines(rows: Iterable[Iterable[Any]], output: Output) -> bytes:
    buffer = io.StringIO()
    delimiter = "," if output.format == "csv" else "\t"
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return buffer.getvalue().encode()
