"""Parquet: a row for each document, shaped like its JSON Lines record."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

import pyarrow
import pyarrow.parquet

from .records import BadRecord, Columns, ReadOptions, Record, Unreadable
from .results import FLAGS, Results
from .sources import Source
from .writing import Output

_ROW_GROUP_BYTES = 8 << 20
_MENTION = pyarrow.struct(
    {
        "start": pyarrow.int32(),
        "end": pyarrow.int32(),
        **dict.fromkeys(("text", "hpo_id", "name"), pyarrow.string()),
        "score": pyarrow.float64(),
        "source": pyarrow.string(),
        **dict.fromkeys(FLAGS, pyarrow.bool_()),
        "cue": pyarrow.string(),
        "parts": pyarrow.list_(pyarrow.list_(pyarrow.int32())),
    }
)
_LISTS = {
    "hpo_ids": pyarrow.list_(pyarrow.string()),
    "mentions": pyarrow.list_(_MENTION),
}


def read(
    stream: io.BufferedReader, source: Source, options: ReadOptions
) -> Iterator[Record | BadRecord]:
    if not stream.seekable():
        raise Unreadable("Parquet cannot be read from a pipe; name the file")
    try:
        file = pyarrow.parquet.ParquetFile(
            stream, buffer_size=1 << 20, pre_buffer=False
        )
        columns = Columns.among(file.schema_arrow.names, options)
        batches = file.iter_batches(
            256,
            row_groups=source.section.row_groups,
            columns=None if options.other_fields else [c for c in columns if c],
            use_threads=False,
        )
        rows = chain.from_iterable(batch.to_pylist() for batch in batches)
        for number, row in enumerate(rows, source.section.rows_before + 1):
            yield columns.record(row, f"{source.name}:{number}", source.file, number)
    except pyarrow.ArrowException:
        raise Unreadable("damaged, or not a Parquet file") from None


def encode(results: Results, output: Output) -> pyarrow.Table:
    schema = pyarrow.schema(
        (key, _LISTS.get(key) or pyarrow.infer_type([value]))
        for key, value in results.example.items()
    )
    return pyarrow.Table.from_pylist(results.rows, schema)


def write(parts: Iterable[pyarrow.Table], stream: BinaryIO, output: Output) -> None:
    parts = iter(parts)
    group = [next(parts)]
    size = 0
    with pyarrow.parquet.ParquetWriter(stream, group[0].schema) as writer:
        for table in parts:
            if size > _ROW_GROUP_BYTES:
                writer.write_table(pyarrow.concat_tables(group))
                group, size = [], 0
            group.append(table)
            size += table.nbytes
        writer.write_table(pyarrow.concat_tables(group))
