"""`medssl annotate`."""

from typing import Annotated, get_args

from typer import Option

from ..formats import ReadOptions
from ..formats.writing import Output, OutputFormat
from ..jobs.tasks import Annotate
from . import options as opt
from .running import run

Format = Annotated[
    OutputFormat | None,
    Option(
        metavar="F",
        help=f"One of {', '.join(get_args(OutputFormat))}.",
        show_default="by the suffix of -o, or table",
    ),
]
Ancestors = Annotated[
    bool, Option("--ancestors", help="In a matrix, also mark each term's ancestors.")
]


def annotate(
    inputs: opt.Inputs = None,
    text: opt.Texts = None,
    output: opt.OutputPath = None,
    format: Format = None,
    with_text: opt.WithText = False,
    ancestors: Ancestors = False,
    overwrite: opt.Overwrite = False,
    fast: opt.Fast = False,
    nested: opt.Nested = False,
    model: opt.Model = None,
    ontology: opt.Ontology = None,
    synonyms: opt.Synonyms = None,
    gpu: opt.Gpu = False,
    text_column: opt.TextColumn = None,
    id_column: opt.IdColumn = None,
    input_format: opt.InputFormat = None,
    encoding: opt.Encoding = "utf-8",
    delimiter: opt.Delimiter = None,
    quoting: opt.Quoting = None,
    header: opt.Header = True,
    workers: opt.Workers = 1,
    scheduler: opt.Scheduler = None,
    partition_mb: opt.PartitionMb = 16,
) -> None:
    """Find HPO terms in clinical text."""
    run(
        Annotate(
            model=model,
            fast=fast,
            nested=nested,
            ontology=ontology,
            synonyms=synonyms,
            gpu=gpu,
            with_text=with_text,
        ),
        inputs or [],
        text or [],
        ReadOptions(
            text_column=text_column,
            id_column=id_column,
            input_format=input_format,
            encoding=encoding,
            delimiter=delimiter,
            quoting=quoting,
            header=header,
            other_fields=False,
        ),
        Output.choose(
            format,
            output,
            overwrite=overwrite,
            ancestors=ancestors,
            in_parts=bool(scheduler),
        ),
        workers=workers,
        scheduler=scheduler,
        partition_mb=partition_mb,
    )
