"""`medssl evaluate`: score a pipeline against gold labels."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..formats import ReadOptions
from . import options as opt

if TYPE_CHECKING:
    from ..hpo.scorer import Scores


class ScoreFormat(StrEnum):
    table = "table"
    json = "json"


def evaluate(
    gold: Annotated[
        Path, typer.Argument(help="JSON Lines with text, and hpo_ids or spans.")
    ],
    model: opt.Model = None,
    fast: opt.Fast = False,
    nested: Annotated[
        bool,
        typer.Option(
            "--nested",
            help="Keep the terms inside a mention, and score all mentions whatever "
            "their flags, as the GSC corpora do.",
        ),
    ] = False,
    ontology: opt.Ontology = None,
    synonyms: opt.Synonyms = None,
    gpu: opt.Gpu = False,
    text_column: opt.TextColumn = None,
    encoding: opt.Encoding = "utf-8",
    format: Annotated[
        ScoreFormat, typer.Option(help="How to print the scores.")
    ] = ScoreFormat.table,
) -> None:
    """Score HPO annotation against gold labels."""
    from ..formats.gold import read_gold
    from ..hpo.scorer import score_pipeline
    from ..loading import load

    documents = read_gold(gold, ReadOptions(text_column=text_column, encoding=encoding))
    nlp = load(
        model, fast=fast, nested=nested, ontology=ontology, synonyms=synonyms, gpu=gpu
    )
    scores = score_pipeline(nlp, documents, nested=nested)
    print(json.dumps(scores) if format is ScoreFormat.json else _table(scores))


def _table(scores: "Scores") -> str:
    from ..hpo.scorer import MEASURES, SOURCES, format_score

    lines = [f"{'Measure':<12}{'P':>7}{'R':>7}{'F1':>7}"]
    for measure in MEASURES:
        cells = (f"{format_score(scores[f'hpo_{measure}_{x}']):>7}" for x in "prf")
        lines.append(f"{measure:<12}{''.join(cells)}")
    lines += ["", f"{'Source':<12}{'Right':>7}{'Wrong':>7}  Calibration error"]
    rows = [
        (
            source,
            scores[f"hpo_right_{source}"],
            scores[f"hpo_wrong_{source}"],
            scores[f"hpo_calibration_error_{source}"],
        )
        for source in SOURCES
    ]
    totals = (sum(row[1] for row in rows), sum(row[2] for row in rows))
    rows.append(("all", *totals, scores["hpo_calibration_error"]))
    for source, right, wrong, error in rows:
        lines.append(f"{source:<12}{right:>7}{wrong:>7}{format_score(error):>19}")
    lines += ["", f"Documents: {scores['hpo_documents']}"]
    if unknown := scores["hpo_unknown_gold_ids"]:
        lines.append(f"Gold IDs left out (no phenotype in this release): {unknown}")
    return "\n".join(lines)
