"""Do phenotypes from the notes help to predict ICU outcomes? See docs/mimic.md."""

from pathlib import Path
from typing import Annotated

import numpy
from icu_outcomes.tasks import Task
from typer import Argument, Option

import spacy_medssl
from spacy_medssl.cli import options as opt
from spacy_medssl.errors import require_extra
from spacy_medssl.script import run


def mean_and_spread(values: list[float], sign: str = "") -> str:
    spread = f" ± {numpy.std(values, ddof=1):.3f}" if len(values) > 1 else ""
    return f"{numpy.mean(values):{sign}.3f}{spread}"


def main(
    data: Annotated[Path, Argument(help="The data folder of mimic3-benchmarks.")],
    notes: Annotated[Path, Argument(help="NOTEEVENTS.csv or NOTEEVENTS.csv.gz.")],
    task: Annotated[
        list[Task] | None, Option(help="May be repeated.", show_default="all")
    ] = None,
    cache: Annotated[
        Path | None, Option(help="A file that keeps the notes' terms between runs.")
    ] = None,
    seeds: Annotated[int, Option(min=1, help="Trainings of each model.")] = 3,
    max_terms: Annotated[int, Option(min=1, help="Most phenotype features.")] = 500,
    epochs: Annotated[int, Option(min=1, help="Most passes over the stays.")] = 30,
    width: Annotated[int, Option(min=1, help="Width of the LSTM.")] = 64,
    learning_rate: Annotated[float, Option(min=0, help="Adam's rate.")] = 1e-3,
    model: opt.Model = None,
    fast: opt.Fast = False,
    gpu: opt.Gpu = False,
) -> None:
    """Compare an LSTM on 17 structured features with and without phenotypes."""
    require_extra("train", "torch")
    from icu_outcomes.lstm import Settings
    from icu_outcomes.study import compare

    settings = Settings(
        width=width,
        learning_rate=learning_rate,
        epochs=epochs,
        device="cuda" if gpu else "cpu",
    )
    results = list(
        compare(
            data,
            notes,
            spacy_medssl.load(model, fast=fast, gpu=gpu),
            tasks=task or list(Task),
            settings=settings,
            seeds=seeds,
            max_terms=max_terms,
            cache=cache,
        )
    )
    print("| Task | Measure | Structured | With phenotypes | Gain |")
    print("| --- | --- | ---: | ---: | ---: |")
    for name, measure, without, with_ in results:
        gains = numpy.subtract(with_, without).tolist()
        cells = *map(mean_and_spread, (without, with_)), mean_and_spread(gains, "+")
        print(f"| {name} | {measure} | {' | '.join(cells)} |")


if __name__ == "__main__":
    run(main)
