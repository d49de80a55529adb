"""PubTator. Offsets count through the title, one separator and the abstract.

The `bioc` package's parser strips the text, which moves offsets, and prints the
lines that it cannot parse, so it is not used.
"""

import io
import re
from collections.abc import Iterable, Iterator

from .records import BadRecord, Passage, ReadOptions, Record, Unreadable
from .results import FLAGS, Results, Row, one_line
from .sources import Source, as_text, check_decoded
from .writing import Output

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)


def read(
    stream: io.BufferedReader, source: Source, options: ReadOptions
) -> Iterator[Record | BadRecord]:
    with as_text(stream, options) as file:
        lines = enumerate(file, source.section.lines_before + 1)
        for record in _records(lines, source.file):
            try:
                if isinstance(record, Record):
                    check_decoded(record.text, options)
            except Unreadable as error:
                record = BadRecord(record.file, record.line, str(error))
            yield record


def encode(results: Results, output: Output) -> bytes:
    lines = []
    for record, row in zip(results.records, results.rows, strict=True):
        id_, text = one_line(record.id).replace("|", "_"), one_line(record.text)
        cut = record.passages[0].length if record.passages else len(text)
        if text[cut : cut + 1].strip():
            cut = len(text)
        lines += [f"{id_}|t|{text[:cut]}", f"{id_}|a|{text[cut + 1 :]}"]
        lines += (
            f"{id_}\t{m['start']}\t{m['end']}\t{one_line(m['text'])}\t{_type(m)}"
            f"\t{m['hpo_id']}\thpo_release={row['hpo_release']}"
            for m in row["mentions"]
        )
        lines.append("")
    return "".join(f"{line}\n" for line in lines).encode()


def _type(mention: Row) -> str:
    """The format has no attributes, and a plain Phenotype reads as affirmed."""
    return "".join(flag.title() for flag in FLAGS if mention[flag]) + "Phenotype"


def _records(
    lines: Iterable[tuple[int, str]], file: str
) -> Iterator[Record | BadRecord]:
    titled: Record | None = None
    for number, line in lines:
        passage = _PASSAGE.match(line.rstrip("\r\n"))
        if passage is None:
            if line.strip() and line.count("\t") < 3:
                yield BadRecord(file, number, "not a title, abstract or annotation")
            continue
        id_, kind, text = passage.groups()
        if titled and (kind, id_) == ("a", titled.id):
            yield _with_abstract(titled, text)
            titled = None
            continue
        if titled:
            yield titled
        titled = Record(id_, text, file=file, line=number)
        if kind == "a":
            yield BadRecord(file, number, "an abstract without its title line")
            titled = None
    if titled:
        yield titled


def _with_abstract(titled: Record, abstract: str) -> Record:
    if not abstract:
        return titled
    length = len(titled.text)
    passages = (
        Passage(0, length, {"type": "title"}),
        Passage(length + 1, len(abstract), {"type": "abstract"}),
    )
    # A line break takes the place of the space, to end the title's sentence.
    return titled._replace(text=f"{titled.text}\n{abstract}", passages=passages)
