"""Options that several commands share. A parameter's name gives the flag."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..formats import records

_INPUT = "Reading"
_PIPELINE = "Pipeline"
_SCALE = "Scale"

TextColumn = Annotated[
    str | None,
    Option(
        help="Column or key with the text.", show_default="text", rich_help_panel=_INPUT
    ),
]
IdColumn = Annotated[
    str | None,
    Option(
        help="Column or key with the ID.", show_default="id", rich_help_panel=_INPUT
    ),
]
LabelColumn = Annotated[
    str | None,
    Option(
        help="Column or key with the label.",
        show_default="label",
        rich_help_panel=_INPUT,
    ),
]
InputFormat = Annotated[
    records.InputFormat | None,
    Option(
        help="Format of the inputs, where the suffix does not say.",
        metavar="FORMAT",
        rich_help_panel=_INPUT,
    ),
]
Encoding = Annotated[
    str, Option(help="Encoding of the inputs, such as cp1252.", rich_help_panel=_INPUT)
]
Delimiter = Annotated[
    str | None,
    Option(
        help="Character between cells, or 'tab'.",
        show_default="that of the header",
        rich_help_panel=_INPUT,
    ),
]
Quoting = Annotated[
    bool | None,
    Option(
        "--quoting/--no-quoting",
        help="Whether quotation marks enclose cells or are plain text.",
        show_default=False,
        rich_help_panel=_INPUT,
    ),
]
Header = Annotated[
    bool,
    Option(
        "--header/--no-header",
        help="Without a header, the columns are named 1, 2, 3...",
        rich_help_panel=_INPUT,
    ),
]

Model = Annotated[
    str | None,
    Option(
        help="Folder or package of another pipeline.",
        metavar="DIR",
        rich_help_panel=_PIPELINE,
    ),
]
Fast = Annotated[
    bool,
    Option("--fast", help="Leave out the neural model.", rich_help_panel=_PIPELINE),
]
Nested = Annotated[
    bool,
    Option(
        "--nested",
        help="Keep the terms inside a longer mention.",
        rich_help_panel=_PIPELINE,
    ),
]
Ontology = Annotated[
    Path | None,
    Option(help="Another HPO release.", metavar="hp.obo", rich_help_panel=_PIPELINE),
]
Synonyms = Annotated[
    Path | None,
    Option(
        help="Table of your own synonyms.", metavar="FILE", rich_help_panel=_PIPELINE
    ),
]
Gpu = Annotated[
    bool, Option("--gpu", help="Run on the GPU.", rich_help_panel=_PIPELINE)
]

Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace an output folder that is not empty.")
]

Inputs = Annotated[
    list[str] | None,
    Argument(
        metavar="[INPUT]...",
        help="Files, folders, or - for standard input.",
        show_default=False,
    ),
]
Texts = Annotated[
    list[str] | None,
    Option(
        "--text", metavar="TEXT", help="A text, in place of a file. May be repeated."
    ),
]
OutputPath = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        help="File or folder to write.",
        show_default="standard output",
        readable=False,
    ),
]
WithText = Annotated[
    bool,
    Option(
        "--with-text",
        help="Add each document's text to JSON Lines, Parquet and tables of posts.",
    ),
]
Workers = Annotated[
    int,
    Option(
        min=1, metavar="N", help="Processes on this machine.", rich_help_panel=_SCALE
    ),
]
Scheduler = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Run on this dask cluster, and write a folder of parts.",
        rich_help_panel=_SCALE,
    ),
]
PartitionMb = Annotated[
    float,
    Option(
        min=0,
        metavar="MB",
        help="Text in each part of a cluster run.",
        rich_help_panel=_SCALE,
    ),
]
