"""Plain text: one document, or one post a line."""

import io
from collections.abc import Iterator

from ..limits import MAX_LENGTH
from .records import BadRecord, ReadOptions, Record, Unreadable
from .sources import Source, as_text, check_decoded


def read(
    stream: io.BufferedReader, source: Source, options: ReadOptions
) -> Iterator[Record | BadRecord]:
    with as_text(stream, options) as file:
        if not options.post_per_line:
            # One character past the limit is enough to refuse a file of any size.
            text = file.read(MAX_LENGTH + 1)
            check_decoded(text, options)
            yield Record(source.name, text, file=source.file)
            return
        for number, line in enumerate(file, source.section.lines_before + 1):
            try:
                check_decoded(line, options)
            except Unreadable as error:
                if number == 1 and "\0" in line:
                    raise
                yield BadRecord(source.file, number, str(error))
                continue
            if line.strip():
                id_, text = f"{source.name}:{number}", line.rstrip("\r\n")
                yield Record(id_, text, file=source.file, line=number)
