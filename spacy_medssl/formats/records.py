"""What readers yield (records, errors and notices) and the options that they take."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ..deleted import DELETED
from ..errors import MedsslError
from ..limits import MAX_LENGTH
from .dates import DateError, iso_date
from .registry import INPUT_FORMATS

TOO_LONG = f"is longer than the limit of {MAX_LENGTH:,} characters"
SURROGATE = re.compile("[\ud800-\udfff]")
COLUMN_SEPARATOR = "\n\n"
"""Joins several text columns. A blank line ends a title's sentence."""
REVIEWED_MEDICINE = "reviewed_medicine"
"""The column that is read without --medicine-column. `medicine` may mean anything."""


class Passage(NamedTuple):
    """A titled or numbered part of a BioC or PubTator document."""

    offset: int
    length: int
    infons: dict[str, Any]


class Record(NamedTuple):
    """One input document."""

    id: str
    text: str
    label: str | None = None
    fields: Mapping[str, Any] = {}
    """The row's other columns or keys, as they were written."""
    file: str = ""
    line: int | None = None
    """The line where the record starts, or its row in a Parquet file."""
    passages: tuple[Passage, ...] = ()
    patient: str | None = None
    """Whose note it is, if a column, a folder or the format says so."""
    date: str | None = None
    """In ISO 8601, as `iso_date` returns it."""
    kept: Mapping[str, Any] = {}
    """The values of `ReadOptions.keep_column`, by those names, in JSON's types."""
    medicine: str | None = None
    """The medicine that a review is of, if a column says so."""
    author: str | None = None
    """Who wrote a post."""

    @property
    def writer(self) -> str:
        """The author or else the ID, with the file if that only numbers its rows."""
        is_numbered = self.id.startswith(Path(self.file).name.partition(".")[0] + ":")
        return self.author or (f"{self.file}:{self.id}" if is_numbered else self.id)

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


class Notice(NamedTuple):
    """Something that the user should know about a file, though it is no error."""

    message: str


class ReadError(MedsslError):
    """Bad input, described without its file name, which the caller adds."""


class MissingColumn(ReadError):
    def __init__(self, name: str, role: str) -> None:
        # The names are not listed, because without a header they are a note.
        super().__init__(f'no column is named "{name}"; use --{role}-column')
        self.role = role


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read inputs. A column that is named here must exist.

    In JSON and Parquet, a name such as `record.text` is a key inside another.
    """

    text_column: str | tuple[str, ...] | None = None
    """Several columns are joined in this order."""
    id_column: str | None = None
    label_column: str | None = None
    medicine_column: str | None = None
    author_column: str | None = None
    patient_column: str | None = None
    patient_folders: bool = False
    """Whether each folder in an input folder holds one patient's notes."""
    date_column: str | None = None
    date_format: str | None = None
    """For `strptime`. Only dates such as 03/04/2024 need it."""
    keep_column: tuple[str, ...] = ()
    """Columns to carry into the output."""
    input_format: str | None = None
    encoding: str = "utf-8"
    delimiter: str | None = None
    quoting: bool | None = None
    """None follows quotes, but refuses rows in which they seem to be wrong."""
    header: bool = True
    """Without one the columns are named 1, 2, 3..."""
    post_per_line: bool = False
    """Whether these are posts: plain text has one a line, and each has an author."""
    other_fields: bool = True
    """False lets a reader save time by leaving `Record.fields` empty."""
    whole_rows: bool = False
    """Whether to look for no text, and put the whole row in `Record.fields`."""
    refuse_reviewed: bool = False
    """Whether to refuse a file that the review page saved."""

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise MedsslError(f"--encoding {self.encoding} is unknown") from None
        if self.input_format not in (None, *INPUT_FORMATS):
            raise MedsslError(f"--input-format takes one of {', '.join(INPUT_FORMATS)}")
        if self.text_column is not None and not isinstance(self.text_column, str):
            object.__setattr__(self, "text_column", tuple(self.text_column) or None)
        kept = self.keep_column or ()
        kept = (kept,) if isinstance(kept, str) else tuple(dict.fromkeys(kept))
        object.__setattr__(self, "keep_column", kept)
        if self.patient_column and self.patient_folders:
            raise MedsslError("use either --patient-column or --patient-folders")
        if self.delimiter in ("tab", r"\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (
            len(self.delimiter) != 1 or self.delimiter in '"\r\n'
        ):
            raise MedsslError("--delimiter takes one character, or the word tab")

    @property
    def text_columns(self) -> tuple[str, ...]:
        if self.whole_rows:
            return ()
        given = self.text_column or "text"
        return (given,) if isinstance(given, str) else given

    @cached_property
    def nested_columns(self) -> tuple[str, ...]:
        """The names that have a dot."""
        named = self.id_column, self.label_column, self.patient_column, self.date_column
        of_posts = self.medicine_column, self.author_column
        names = *self.text_columns, *named, *of_posts, *self.keep_column
        return tuple(dict.fromkeys(name for name in names if name and "." in name))


class Columns(NamedTuple):
    """The columns that the options name, as one file spells them."""

    texts: tuple[str, ...]
    id: str | None
    label: str | None
    patient: str | None = None
    date: str | None = None
    date_format: str | None = None
    kept: tuple[tuple[str, str | None], ...] = ()
    """Each kept column's name in the options, and in the file."""
    medicine: str | None = None
    author: str | None = None

    @classmethod
    def find(
        cls, names: Iterable[str], options: ReadOptions, *, sparse: bool = False
    ) -> "Columns":
        """With `sparse`, the date, medicine, author and kept columns may be missing."""
        names = list(names)
        patient, date = options.patient_column, options.date_column
        texts = (_find(names, name, "text", True) for name in options.text_columns)
        id_, label = options.id_column, options.label_column

        def of_post(given: str | None, default: str, role: str) -> str | None:
            wanted = given or (default if options.post_per_line else None)
            return wanted and _find(names, wanted, role, bool(given) and not sparse)

        return cls(
            tuple(dict.fromkeys(map(str, texts))),
            _find(names, id_ or "id", "id", required=bool(id_)),
            _find(names, label or "label", "label", required=bool(label)),
            patient and _find(names, patient, "patient", required=True),
            date and _find(names, date, "date", required=not sparse),
            options.date_format,
            tuple(
                (name, _find(names, name, "keep", required=not sparse))
                for name in options.keep_column
            ),
            of_post(options.medicine_column, REVIEWED_MEDICINE, "medicine"),
            of_post(options.author_column, "author", "author"),
        )

    @property
    def names(self) -> list[str]:
        named = *self.texts, self.id, self.label, self.patient, self.date
        kept = (name for _, name in self.kept)
        of_post = self.medicine, self.author
        return list(dict.fromkeys(filter(None, (*named, *kept, *of_post))))

    def record(
        self, row: Mapping[str, Any], default_id: str, file: str, line: int
    ) -> Record | BadRecord:
        texts = [row[name] for name in self.texts if row[name] is not None]
        if self.texts and not (texts and all(isinstance(t, str) for t in texts)):
            kind = "not a string" if texts else "null"
            return BadRecord(file, line, f"the text is {kind}")
        text = COLUMN_SEPARATOR.join(filter(None, texts))
        id_ = _scalar(row[self.id]) if self.id else None
        label = _scalar(row[self.label]) if self.label else None
        patient = _scalar(row[self.patient]) if self.patient else None
        date = _scalar(row[self.date]) if self.date else None
        medicine = plain(_scalar(row[self.medicine])) if self.medicine else None
        author = _author(row[self.author]) if self.author else None
        try:
            date = date and iso_date(date, self.date_format)
        except DateError as error:
            return BadRecord(file, line, str(error))
        kept = {key: plain(row[name]) if name else None for key, name in self.kept}
        used = (*self.texts, self.id, self.label) if self.texts else ()
        fields = {name: value for name, value in row.items() if name not in used}
        about = patient, date, kept, medicine, author
        return Record(id_ or default_id, text, label, fields, file, line, (), *about)


def value_at(value: Any, path: str, default: Any = None) -> Any:
    """Return the value at a path such as `type.coding.0.code`, or the default."""
    try:
        for step in path.split("."):
            is_index = isinstance(value, list) and step.isdecimal()
            value = value[int(step) if is_index else step]
    except (LookupError, TypeError):
        return default
    return value


def nested_values(row: Mapping[str, Any], options: ReadOptions) -> dict[str, Any]:
    """Return the value of each dotted column that the row has inside its keys."""
    names = (name for name in options.nested_columns if name not in row)
    return {n: v for n in names if (v := value_at(row, n, ...)) is not ...}


def has_text(row: Mapping[str, Any], options: ReadOptions) -> bool:
    """Return whether the text column is one of the row's own keys, or is not wanted."""
    if options.whole_rows or (wanted := options.text_columns[0]) in row:
        return True
    return normalise_name(wanted) in map(normalise_name, row)


def normalise_name(name: str) -> str:
    """Return a column or key name without differences in case and separators."""
    return "_".join(name.replace("_", " ").replace("-", " ").casefold().split())


def _find(names: list[str], wanted: str, role: str, required: bool) -> str | None:
    key = normalise_name(wanted)
    matches = [name for name in names if name == wanted]
    matches = matches or [name for name in names if normalise_name(name) == key]
    if len(matches) > 1:
        raise ReadError(
            f'{len(matches)} columns are named "{wanted}"; rename one, or give the '
            f"exact name with --{role}-column"
        )
    if required and not matches:
        raise MissingColumn(wanted, role)
    return matches[0] if matches else None


def _author(value: Any) -> str | None:
    is_unknown = isinstance(value, dict | list) or value in DELETED
    return None if is_unknown else plain(_scalar(value))


def _scalar(value: Any) -> str | None:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        # pandas turns a column of integers with a gap into floats.
        value = int(value)
    return str(value).strip() or None


def plain(value: Any) -> Any:
    """Return a value in JSON's types, with no lone surrogate, NaN or infinity."""
    if isinstance(value, str):
        return SURROGATE.sub("\ufffd", value)
    if value is None or isinstance(value, int):
        return value
    encoded = plain(json.dumps(value, default=str, ensure_ascii=False))
    return json.loads(encoded, parse_constant=lambda name: None)


def _place(file: str, line: int | None) -> str:
    return file if line is None else f"{file}, line {line}"
