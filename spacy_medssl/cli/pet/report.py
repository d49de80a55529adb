"""`medssl pet report`: count the effects of each medicine."""

import sys
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ...errors import MedsslError
from ...formats import ReadOptions, require_good
from ...formats.own_outputs import check_output_file, output_file
from ...formats.reading import read_source
from ...formats.sources import find_sources
from ...ontology import load_ontology
from ...progress import counted, progress
from ...storage.atomic import refuse_input_as_output
from .. import options as opt
from ..export import result_files
from ..running import warn

_DELIMITERS = {".tsv": "\t", ".csv": ","}


def report(
    effects: Annotated[
        list[str],
        Argument(
            metavar="EFFECTS.jsonl...",
            help="JSON Lines from medssl pet effects, the folder of a cluster run, or "
            "- for standard input.",
        ),
    ],
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="A folder for report.tsv and report.html, or one .tsv, .csv or .html "
            "file.",
            show_default="TSV on standard output",
        ),
    ] = None,
    ontology: Annotated[
        Path | None,
        Option(help="The HPO release, if not the bundled.", metavar="FILE"),
    ] = None,
    encoding: Annotated[str, Option(metavar="NAME", help="Of the input.")] = "utf-8",
    overwrite: opt.Overwrite = False,
) -> None:
    """Count the posts of each ingredient and effect, with PRR and ROR."""
    from ...effects.pairs import PairCounts
    from ...formats.report.lines import parse_post
    from ...formats.report.page import write_page
    from ...formats.report.table import write_table

    options = ReadOptions(input_format="jsonl", whole_rows=True, encoding=encoding)
    sources = find_sources(chain(*map(result_files, effects)), options, warn)
    for source in sources:
        if source.path and source.path.suffix.lower() in (*_DELIMITERS, ".parquet"):
            raise MedsslError(
                f"{source.path}: the report reads JSON Lines, so run pet effects "
                "with -o effects.jsonl"
            )
    paths = _output_files(output)
    for path in paths:
        refuse_input_as_output(path, [ontology, *(source.path for source in sources)])
        check_output_file(path, overwrite=overwrite)
    terms = load_ontology(ontology)
    lines = chain.from_iterable(read_source(s, options, warn) for s in sources)
    with closing(PairCounts()) as counts, ExitStack() as outputs:
        with progress("posts read") as advance:
            good = counted(require_good(lines), advance)
            counts.add(parse_post(line, terms) for line in good)
        if not paths:
            write_table(counts.pairs(), terms, sys.stdout.buffer, "\t")
        for path in paths:
            stream = outputs.enter_context(output_file(path, overwrite=overwrite))
            if delimiter := _DELIMITERS.get(path.suffix.lower()):
                write_table(counts.pairs(), terms, stream, delimiter)
            else:
                write_page(counts, terms, stream)
    totals = counts.totals
    warn(
        f"{totals.read:,} posts read, {totals.reposts:,} reposts left out, "
        f"{totals.counted:,} with an effect of a named medicine"
    )
    if len(counts.ingredient_posts) == 1:
        warn("all are of one ingredient, and ratios need others to compare it with")


def _output_files(output: Path | None) -> list[Path]:
    if output is None or str(output) in ("-", "/dev/stdout"):
        return []
    suffix = output.suffix.lower()
    if suffix in (*_DELIMITERS, ".html", ".htm") and not output.is_dir():
        return [output]
    if output.is_file() or (suffix[1:2].isalpha() and not output.is_dir()):
        raise MedsslError(f"{output}: name a folder, or a .tsv, .csv or .html file")
    return [output / "report.tsv", output / "report.html"]
