"""What every reader gives: a record, or the reason why there is none."""

import codecs
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ..errors import MedsslError
from ..limits import MAX_LENGTH

TOO_LONG = f"is longer than the limit of {MAX_LENGTH:,} characters"

InputFormat = Literal["txt", "jsonl", "csv", "tsv", "parquet", "pubtator", "bioc"]

SURROGATE = re.compile("[\ud800-\udfff]")


class Passage(NamedTuple):
    """A titled or numbered part of a BioC or PubTator document."""

    offset: int
    length: int
    infons: dict[str, Any]


class Record(NamedTuple):
    id: str
    text: str
    label: str | None = None
    fields: Mapping[str, Any] = {}
    """The row's other columns or keys, as they were written."""
    file: str = ""
    line: int | None = None
    """Where the record starts; the row in a Parquet file."""
    passages: tuple[Passage, ...] = ()

    @property
    def place(self) -> str:
        return _place(self.file, self.line)


class BadRecord(NamedTuple):
    """A record that cannot be read or, with no line, the rest of a file."""

    file: str
    line: int | None
    reason: str

    def __str__(self) -> str:
        return f"{_place(self.file, self.line)}: {self.reason}"


class Unreadable(MedsslError):
    """Raised by a reader, which leaves it to its caller to name the file."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """A column that is named here must exist. `id` and `label` need not."""

    text_column: str | None = None
    id_column: str | None = None
    label_column: str | None = None
    input_format: InputFormat | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    quoting: bool | None = None
    """None follows quotes, but not where they seem to enclose whole rows."""
    header: bool = True
    """Without one the columns are named 1, 2, 3..."""
    post_per_line: bool = False
    """Whether plain text is one record a line, and not one document."""
    other_fields: bool = True
    """False lets a reader save time by leaving `Record.fields` empty."""

    def __post_init__(self) -> None:
        try:
            codecs.lookup(self.encoding)
            "".encode(self.encoding)
        except LookupError:
            raise MedsslError(f"--encoding {self.encoding} is unknown") from None
        if self.delimiter in ("tab", r"\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (
            len(self.delimiter) != 1 or self.delimiter in '"\r\n'
        ):
            raise MedsslError("--delimiter takes one character, or the word tab")


class Columns(NamedTuple):
    """The names that a file itself uses for the columns that matter."""

    text: str
    id: str | None
    label: str | None

    @classmethod
    def among(cls, names: Iterable[str], options: ReadOptions) -> "Columns":
        names = list(names)
        text = _find(names, options.text_column or "text", "text", required=True)
        id_, label = (
            _find(names, given or role, role, required=bool(given))
            for role, given in (
                ("id", options.id_column),
                ("label", options.label_column),
            )
        )
        return cls(str(text), id_, label)

    def record(
        self, row: Mapping[str, Any], default_id: str, file: str, line: int
    ) -> Record | BadRecord:
        text = row[self.text]
        if not isinstance(text, str):
            kind = "null" if text is None else "not a string"
            return BadRecord(file, line, f"the text is {kind}")
        id_ = _scalar(row[self.id]) if self.id else None
        label = _scalar(row[self.label]) if self.label else None
        fields = {name: value for name, value in row.items() if name not in self}
        return Record(id_ or default_id, text, label, fields, file, line)


def fold(name: str) -> str:
    """A column's name, less the differences that people do not mean."""
    return " ".join(name.replace("_", " ").replace("-", " ").casefold().split())


def _find(names: list[str], wanted: str, role: str, *, required: bool) -> str | None:
    matches = [name for name in names if name == wanted]
    matches = matches or [name for name in names if fold(name) == fold(wanted)]
    if len(matches) > 1:
        raise Unreadable(
            f'{len(matches)} columns are named "{wanted}"; rename one, or give the '
            f"exact name with --{role}-column"
        )
    if required and not matches:
        # The names are not listed, because without a header they are a note.
        raise Unreadable(f'no column is named "{wanted}"; use --{role}-column')
    return matches[0] if matches else None


def _scalar(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        # pandas turns a column of integers with a gap into floats.
        value = int(value)
    return str(value).strip() or None


def _place(file: str, line: int | None) -> str:
    return file if line is None else f"{file}, line {line}"
