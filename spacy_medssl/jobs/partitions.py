"""Divide the inputs into shares that workers can read for themselves."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from ..formats import BadRecord, ReadOptions, Record
from ..formats.reading import input_format, read_source
from ..formats.sources import Section, Source


class Share(NamedTuple):
    source: Source
    options: ReadOptions
    size: int


def file_size(source: Source) -> int:
    return source.path.stat().st_size if source.path and source.path.exists() else 0


def split(source: Source, options: ReadOptions, size: int) -> list[Share]:
    """Shares of about `size` bytes, or the whole file if it cannot be cut."""
    whole = [Share(source, options, file_size(source))]
    try:
        with source.open_bytes() as stream:
            format_ = input_format(source, stream, options)
    except (OSError, EOFError):
        return whole  # Reading it will report the fault.
    assert source.path is not None
    # A section must not have its format guessed from its own first line.
    options = replace(options, input_format=format_)
    if format_ == "parquet":
        sections = _row_groups(source.path)
    elif _can_cut_at_lines(source.path, options):
        sections = _runs_of_lines(source, options, size)
    else:
        return whole
    shares = [Share(source._replace(section=s), options, n) for s, n in sections]
    return shares if len(shares) > 1 else whole


def group(shares: Iterable[Share], size: int) -> list[list[Share]]:
    """Put small shares together, in order."""
    partitions: list[list[Share]] = []
    filled = size
    for share in shares:
        if filled + share.size > size or not partitions:
            partitions.append([])
            filled = 0
        partitions[-1].append(share)
        filled += share.size
    return partitions


def read_partition(shares: Iterable[Share]) -> Iterator[Record | BadRecord]:
    for share in shares:
        yield from read_source(share.source, share.options)


def _row_groups(path: Path) -> Iterator[tuple[Section, int]]:
    import pyarrow.parquet

    try:
        metadata = pyarrow.parquet.read_metadata(path)
    except pyarrow.ArrowException:
        return
    rows = 0
    for index in range(metadata.num_row_groups):
        row_group = metadata.row_group(index)
        yield Section(row_groups=(index,), rows_before=rows), row_group.total_byte_size
        rows += row_group.num_rows


def _can_cut_at_lines(path: Path, options: ReadOptions) -> bool:
    with path.open("rb") as file:
        is_gzip = file.read(2) == b"\x1f\x8b"
    has_plain_newlines = "\n".encode(options.encoding).lstrip(b"\xef\xbb\xbf") == b"\n"
    is_by_line = options.post_per_line or options.input_format != "txt"
    # Without a header, a table takes its width from its first row.
    return (
        is_by_line
        and has_plain_newlines
        and options.header
        and options.input_format != "bioc"
        and not is_gzip
    )


def _runs_of_lines(
    source: Source, options: ReadOptions, size: int
) -> Iterator[tuple[Section, int]]:
    """Cut where the reader itself starts a record, so never inside quotes."""
    assert source.path is not None
    header_lines = 0
    cuts: list[tuple[int, int]] = []
    filled = 0
    for rows, record in enumerate(read_source(source, options)):
        if record.line is None:
            return
        if rows == 0:
            header_lines = record.line - 1
            cuts.append((header_lines, 0))
        if isinstance(record, Record):
            if filled >= size:
                cuts.append((record.line - 1, rows))
                filled = 0
            filled += len(record.text)
    offsets = [*_offsets(source.path, [lines for lines, _ in cuts]), file_size(source)]
    for (lines, rows), (start, end) in zip(cuts, pairwise(offsets), strict=True):
        ranges = ((0, offsets[0]), (start, end))
        yield Section(ranges, None, lines - header_lines, rows), end - start


def _offsets(path: Path, line_counts: list[int]) -> Iterator[int]:
    """How many bytes lie in the first so many lines."""
    # Latin-1 has a character for each byte, and text mode knows every line ending.
    with path.open(encoding="latin-1", newline="") as file:
        offset = 0
        for before, lines in pairwise([0, *line_counts]):
            offset += sum(map(len, islice(file, lines - before)))
            yield offset
