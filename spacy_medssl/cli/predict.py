"""`medssl pet predict`."""

from typing import Annotated, get_args

from typer import Argument, Option

from ..errors import MedsslError
from ..formats import ReadOptions
from ..formats.writing import Output, PredictionFormat
from ..jobs.tasks import Predict
from . import options as opt
from .running import run

_FORMATS = ", ".join(get_args(PredictionFormat))

Format = Annotated[
    PredictionFormat | None,
    Option(
        metavar="F",
        help=f"One of {_FORMATS}.",
        show_default="by the suffix of -o, or table",
    ),
]


def predict(
    model: Annotated[str, Argument(metavar="DIR", help="A trained classifier.")],
    inputs: opt.Inputs = None,
    text: opt.Texts = None,
    output: opt.OutputPath = None,
    format: Format = None,
    with_text: opt.WithText = False,
    overwrite: opt.Overwrite = False,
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
    """Classify posts. A .txt file holds one post a line."""
    chosen = Output.choose(
        format, output, overwrite=overwrite, in_parts=bool(scheduler)
    )
    if chosen.format not in get_args(PredictionFormat):
        raise MedsslError(f"{output}: predictions can be written as {_FORMATS}")
    run(
        Predict(model=model, gpu=gpu, with_text=with_text),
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
            post_per_line=True,
            other_fields=False,
        ),
        chosen,
        workers=workers,
        scheduler=scheduler,
        partition_mb=partition_mb,
    )
