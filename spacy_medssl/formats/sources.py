"""The files behind the inputs that a user names, and how to open them."""

import gzip
import io
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TextIO, cast

from ..errors import MedsslError
from .records import SURROGATE, InputFormat, ReadOptions, Unreadable

SUFFIXES: dict[str, InputFormat] = {
    ".txt": "txt",
    ".text": "txt",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pubtator": "pubtator",
    ".xml": "bioc",
    ".bioc": "bioc",
}


class Section(NamedTuple):
    """A share of a large file that reads as it would within the whole."""

    byte_ranges: tuple[tuple[int, int], ...] | None = None
    """Of a text file: its header, and a run of records."""
    row_groups: tuple[int, ...] | None = None
    """Of a Parquet file."""
    lines_before: int = 0
    """The lines that are left out before the first record."""
    rows_before: int = 0


class Source(NamedTuple):
    path: Path | None
    """None is standard input."""
    name: str
    """The ID of a document that has none, or the start of its rows' IDs."""
    section: Section = Section()

    @property
    def file(self) -> str:
        return "standard input" if self.path is None else str(self.path)

    @contextmanager
    def open_bytes(self) -> Iterator[io.BufferedReader]:
        stream: io.BufferedReader[Any]
        with ExitStack() as stack:
            if self.path is None:
                stream = io.BufferedReader(cast(Any, sys.stdin.buffer))
                stack.callback(stream.detach)
            else:
                stream = stack.enter_context(self.path.open("rb"))
            if self.section.byte_ranges:
                content = b""
                for start, end in self.section.byte_ranges:
                    stream.seek(start)
                    content += stream.read(end - start)
                stream = stack.enter_context(io.BufferedReader(io.BytesIO(content)))
            if stream.peek(2).startswith(b"\x1f\x8b"):
                unzipped = stack.enter_context(gzip.open(stream))
                stream = stack.enter_context(io.BufferedReader(unzipped))
            yield stream


def find_sources(
    inputs: Iterable[str | Path],
    options: ReadOptions,
    warn: Callable[[str], None] | None = None,
) -> list[Source]:
    """Every file to read, in order. Folders are searched to any depth."""
    sources = []
    for given in inputs:
        path = Path(given)
        if str(given) == "-":
            sources.append(Source(None, "stdin"))
        elif path.is_dir():
            sources += _folder_sources(path, options, warn)
        elif not path.exists():
            raise MedsslError(f"{path}: no such file or folder")
        elif _suffix(path) and not (options.input_format or format_of(path)):
            raise MedsslError(
                f"{path}: cannot read {_suffix(path)} files; save it as .txt, .csv "
                "or .jsonl, or say what it is with --input-format"
            )
        else:
            sources.append(Source(path, _name(Path(path.name))))
    uses = Counter(source.name for source in sources)
    return [s if uses[s.name] == 1 else s._replace(name=s.file) for s in sources]


def format_of(path: Path) -> InputFormat | None:
    return SUFFIXES.get(_suffix(path))


@contextmanager
def as_text(stream: io.BufferedReader, options: ReadOptions) -> Iterator[TextIO]:
    """Line endings are kept, for offsets, and a bad byte spoils only its record."""
    is_utf8 = options.encoding.lower().replace("_", "-") in ("utf-8", "utf8")
    encoding = "utf-8-sig" if is_utf8 else options.encoding
    text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
    try:
        yield text
    finally:
        text.detach()


def check_decoded(text: str, options: ReadOptions) -> None:
    """Refuse text that was not in the encoding that it was read in."""
    if "\0" in text and text.count("\0") * 4 > len(text):
        example = "utf-16"
    elif not text.isascii() and SURROGATE.search(text):
        example = "cp1252"
    else:
        return
    raise Unreadable(
        f"not {options.encoding} text; name its encoding, as in --encoding {example}"
    )


def _folder_sources(
    folder: Path, options: ReadOptions, warn: Callable[[str], None] | None
) -> list[Source]:
    paths = sorted(_visible_files(folder, set()))
    known = [path for path in paths if format_of(path)]
    if options.input_format:
        known = [p for p in known if format_of(p) == options.input_format] or paths
    if not known:
        raise MedsslError(
            f"{folder}: holds no file of a known format; use --input-format"
        )
    skipped = sorted(set(paths) - set(known))
    if skipped and warn:
        warn(f"{folder}: left out {len(skipped)} other file(s), such as {skipped[0]}")
    return [Source(path, _name(path.relative_to(folder))) for path in known]


def _visible_files(folder: Path, above: set[Path]) -> Iterator[Path]:
    # Unlike `rglob`, this follows links and does not hide an unreadable folder.
    if folder.resolve() in above:
        return
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    for entry in visible:
        if entry.is_dir():
            yield from _visible_files(Path(entry), above | {folder.resolve()})
        else:
            yield Path(entry)


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _suffix(path: Path) -> str:
    return _unzipped(path).suffix.lower()


def _name(path: Path) -> str:
    path = _unzipped(path)
    return (path.with_suffix("") if format_of(path) else path).as_posix()
