"""JSON Lines: one object a line."""

import io
import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from .records import BadRecord, Columns, ReadOptions, Record, Unreadable
from .results import Results
from .sources import Source, as_text, check_decoded
from .writing import Output

_columns = lru_cache(maxsize=64)(Columns.among)
# Exports often leave tabs in strings unescaped, and their meaning is plain.
_decode = json.JSONDecoder(strict=False).decode


def read(
    stream: io.BufferedReader, source: Source, options: ReadOptions
) -> Iterator[Record | BadRecord]:
    with as_text(stream, options) as file:
        numbered = enumerate(file, source.section.lines_before + 1)
        lines = (pair for pair in numbered if not pair[1].isspace())
        for count, (number, line) in enumerate(lines, source.section.rows_before + 1):
            if count == 1:
                _check_start(line, options)
            try:
                row = _parse(line, options)
                columns = _columns(tuple(row), options)
            except Unreadable as error:
                yield BadRecord(source.file, number, str(error))
            else:
                yield columns.record(row, f"{source.name}:{count}", source.file, number)


def encode(results: Results, output: Output) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in results.rows).encode()


def _check_start(line: str, options: ReadOptions) -> None:
    """One message for a fault that every line of the file would show."""
    if "\0" in line:
        check_decoded(line, options)
    if line.strip() == "{" or line.lstrip().startswith("["):
        raise Unreadable(
            "this is JSON, and JSON Lines has one object a line; convert it, as "
            "with jq -c '.[]'"
        )


def _parse(line: str, options: ReadOptions) -> dict[str, Any]:
    check_decoded(line, options)
    try:
        # Files joined with `cat` keep their byte-order marks.
        row = _decode(line.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        raise Unreadable(f"not valid JSON at character {error.pos + 1}") from None
    except (RecursionError, ValueError):
        raise Unreadable("not valid JSON") from None
    if not isinstance(row, dict):
        raise Unreadable("not a JSON object")
    return row
