"""Stream records from any mix of files, folders and standard input."""

import io
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path

from ..errors import MedsslError, require_extra
from ..limits import MAX_LENGTH
from .records import (
    SURROGATE,
    TOO_LONG,
    BadRecord,
    InputFormat,
    ReadOptions,
    Record,
    Unreadable,
    fold,
)
from .sources import Source, find_sources, format_of

_MODULES = {"csv": "delimited", "tsv": "delimited"}
_NEEDS = {"parquet": ("pyarrow",), "bioc": ("bioc",)}


def read_records(
    inputs: Iterable[str | Path],
    options: ReadOptions | None = None,
    *,
    warn: Callable[[str], None] | None = None,
) -> Iterator[Record | BadRecord]:
    """Every record of the inputs in order, or in its place the reason for none.

    An input that does not exist raises at once. `warn` is told of the files in
    a folder that are left out.
    """
    options = options or ReadOptions()
    sources = find_sources(inputs, options, warn)
    return (record for source in sources for record in read_source(source, options))


def require_good(records: Iterable[Record | BadRecord]) -> Iterator[Record]:
    """Stop at the first bad record, for jobs that must not go on without it."""
    for record in records:
        if isinstance(record, BadRecord):
            raise MedsslError(str(record))
        yield record


def read_source(source: Source, options: ReadOptions) -> Iterator[Record | BadRecord]:
    try:
        with source.open_bytes() as stream:
            format_ = input_format(source, stream, options)
            require_extra("formats", *_NEEDS.get(format_, ()))
            module = import_module(f".{_MODULES.get(format_, format_)}", __package__)
            yield from map(checked, module.read(stream, source, options))
    except Unreadable as error:
        yield BadRecord(source.file, None, str(error))
    except UnicodeError:
        reason = f"not {options.encoding} text; name its encoding with --encoding"
        yield BadRecord(source.file, None, reason)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or "damaged or cut short"
        yield BadRecord(source.file, None, reason)


def checked(record: Record | BadRecord) -> Record | BadRecord:
    """The record as a pipeline can take it, or its refusal."""
    if isinstance(record, BadRecord):
        return record
    if len(record.text) > MAX_LENGTH:
        reason = f"document {record.id[:80]!r} {TOO_LONG}"
        return BadRecord(record.file, record.line, reason)
    if record.text.isascii() and record.id.isascii():
        return record
    # JSON can hold half an emoji, which UTF-8 cannot. The offsets do not move.
    id_, text = (SURROGATE.sub("\ufffd", value) for value in record[:2])
    return record._replace(id=id_, text=text)


def input_format(
    source: Source, stream: io.BufferedReader, options: ReadOptions
) -> InputFormat:
    """A pipe has no suffix, and tables and PubTator files are often named .txt."""
    if options.input_format:
        return options.input_format
    named = format_of(source.path) if source.path else None
    if named and named not in ("txt", "jsonl"):
        return named
    start = stream.peek()[:4096].decode(options.encoding, "ignore")
    start = start.lstrip("\ufeff").lstrip()
    if re.match(r'[\[{].*"documents"\s*:\s*\[.*"passages"', start, re.DOTALL):
        return "bioc"
    if named == "jsonl" or re.match(r'\{\s*"', start):
        return "jsonl"
    if re.match(r"[^\s|]+\|t\|", start):
        return "pubtator"
    if start.startswith(("<?xml", "<collection")):
        return "bioc"
    if start.startswith("PAR1\x15"):
        return "parquet"
    has_header = any(_is_header(line, options) for line in start.splitlines()[:10])
    return "csv" if has_header or not options.header else "txt"


def _is_header(line: str, options: ReadOptions) -> bool:
    cells = {fold(cell.strip('" ')) for cell in re.split(r"[,;\t|]", line)}
    if options.text_column:
        return fold(options.text_column) in cells
    others = ("id", "label", fold(options.id_column or "id"))
    return "text" in cells and not cells.isdisjoint(others)
