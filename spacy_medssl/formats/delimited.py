"""CSV and TSV, parsed so that a stray quotation mark costs one row at most."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from ..limits import MAX_LENGTH
from .records import (
    BadRecord,
    Columns,
    ReadOptions,
    Record,
    Unreadable,
    fold,
)
from .sources import Source, as_text, check_decoded, format_of

_DELIMITERS = "\t,;|"
_NO_DELIMITER = "\x1f"
_MAX_TITLE_LINES = 30
_STRAY_QUOTE = (
    "a quotation mark is out of place; if quotes are plain text in this file, use "
    "--no-quoting"
)
_SWALLOWED_ROWS = (
    "a quotation mark seems to enclose the next {} row(s); use --no-quoting if they "
    "are rows, or --quoting if they are one text"
)


class _Layout(NamedTuple):
    delimiter: str
    names: list[str]
    lines_above: int = 0
    """The header and any title."""
    spaced: bool = False
    """Whether a space follows each delimiter, as in a table that was typed."""


def read(
    stream: io.BufferedReader, source: Source, options: ReadOptions
) -> Iterator[Record | BadRecord]:
    # Above the limit, so that a long document is refused by name.
    csv.field_size_limit(max(csv.field_size_limit(), 20 * MAX_LENGTH))
    with as_text(stream, options) as file:
        start = list(islice(file, _MAX_TITLE_LINES))
        if not "".join(start).strip():
            return
        layout = _layout(start, source, options)
        names, skip = layout.names, layout.lines_above
        columns = Columns.among(names, options)
        lines = _Lines(chain(start[skip:], file), skip + source.section.lines_before)
        rows = _rows(lines, layout, names.index(columns.text), options)
        header = names if options.header and len(names) > 1 else None
        count = source.section.rows_before
        for number, cells in rows:
            if cells == header:
                continue  # Files joined with `cat` repeat it.
            count += 1
            try:
                row = _by_name(cells, names, columns)
            except Unreadable as error:
                yield BadRecord(source.file, number, str(error))
            else:
                yield columns.record(row, f"{source.name}:{count}", source.file, number)


class _Lines:
    """Lines for `csv.reader`, of which a failed row's can be read again."""

    def __init__(self, lines: Iterable[str], number: int) -> None:
        self._lines = iter(lines)
        self._again: deque[str] = deque()
        self.taken: list[str] = []
        self.number = number + 1

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        line = self._again.popleft() if self._again else next(self._lines)
        self.taken.append(line)
        return line

    def accept(self) -> None:
        self.number += len(self.taken)
        self.taken = []

    def accept_first_only(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        del self.taken[1:]
        self.accept()


def _rows(
    lines: _Lines, layout: _Layout, text_index: int, options: ReadOptions
) -> Iterator[tuple[int, list[str] | Unreadable]]:
    reader = _reader(
        lines, layout.delimiter, options, strict=True, skipinitialspace=layout.spaced
    )
    while True:
        number = lines.number
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            lines.accept_first_only()
            yield number, Unreadable(_STRAY_QUOTE)
            continue
        if options.quoting is None and _are_rows(lines.taken, layout, text_index):
            reason = _SWALLOWED_ROWS.format(len(lines.taken) - 1)
            lines.accept_first_only()
            yield number, Unreadable(reason)
            continue
        lines.accept()
        try:
            check_decoded(content := "".join(cells), options)
        except Unreadable as error:
            yield number, error
        else:
            if content.strip():
                yield number, cells


def _are_rows(lines: list[str], layout: _Layout, text_index: int) -> bool:
    """Whether two stray quotes have made one valid row out of several.

    Nearly every line then has the cells of a whole row. A line of prose may
    have as many commas, but a space follows them, or words stand for the ID.
    """
    width = len(layout.names)
    if len(lines) == 1 or width == 1:
        return False
    mark = re.escape(layout.delimiter)
    if layout.delimiter != "\t" and not layout.spaced:
        mark += "(?! )"
    rows = [re.split(mark, line) for line in lines if line.strip()]
    whole = [cells for cells in rows if len(cells) == width]
    if width == 2 and whole:
        others = [len(cells[1 - text_index].split()) for cells in whole]
        whole = [
            c
            for c, n in zip(whole, others, strict=True)
            if n == others[0] or min(n, others[0]) > 1
        ]
    return len(whole) >= 0.75 * len(rows)


def _by_name(
    cells: list[str] | Unreadable, names: list[str], columns: Columns
) -> dict[str, str]:
    if isinstance(cells, Unreadable):
        raise cells
    if len(cells) != len(names):
        # Spreadsheets add and drop empty cells at the end. If the text is the
        # last cell of a short row, though, a line break may have cut it.
        text_is_cut = (
            len(cells) < len(names) and columns.text in names[len(cells) - 1 :]
        )
        if text_is_cut or "".join(cells[len(names) :]).strip():
            raise Unreadable(
                f"{len(cells)} cell(s) where the table has {len(names)}; a text with "
                "a delimiter or line break must be in quotes"
            )
        cells = (cells + [""] * len(names))[: len(names)]
    return dict(zip(names, cells, strict=True))


def _layout(start: list[str], source: Source, options: ReadOptions) -> _Layout:
    if "\0" in start[0]:
        check_decoded(start[0], options)
    if not options.header:
        return _numbered_columns(start, source, options)
    wanted = fold(options.text_column or "text")
    for index, line in enumerate(start):
        for delimiter in options.delimiter or _DELIMITERS:
            names = _cells(line, delimiter, options)
            if wanted in map(fold, names):
                if len(names) == 1 and not options.delimiter:
                    if any(d in line for d in _DELIMITERS if d not in wanted):
                        continue
                    # With one column, a comma can only be part of the text.
                    delimiter = _NO_DELIMITER
                while not names[-1].strip():
                    names.pop()
                spaced = line.count(delimiter + " ") == line.count(delimiter) > 0
                return _Layout(delimiter, names, index + 1, spaced)
    check_decoded(start[0], options)
    raise Unreadable(
        f'no column is named "{options.text_column or "text"}"; use --text-column, '
        "and --delimiter or --no-header if need be"
    )


def _numbered_columns(
    start: list[str], source: Source, options: ReadOptions
) -> _Layout:
    format_ = options.input_format or (source.path and format_of(source.path))
    delimiter = options.delimiter or ("," if format_ == "csv" else "\t")
    if not options.text_column:
        raise Unreadable("without a header, give the number of the --text-column")
    cells = _cells("".join(start).lstrip("\r\n"), delimiter, options)
    return _Layout(delimiter, [str(n) for n in range(1, len(cells) + 1)])


def _cells(text: str, delimiter: str, options: ReadOptions) -> list[str]:
    lines = io.StringIO(text, newline="")
    return next(_reader(lines, delimiter, options, skipinitialspace=True), [])


def _reader(
    lines: Iterable[str], delimiter: str, options: ReadOptions, **dialect: Any
) -> Any:
    quoting: Any = csv.QUOTE_NONE if options.quoting is False else csv.QUOTE_MINIMAL
    return csv.reader(lines, delimiter=delimiter, quoting=quoting, **dialect)
