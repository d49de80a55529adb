"""Like `spacy train`, but a killed run goes on from its last checkpoint."""

from pathlib import Path

import typer

from spacy_medssl.script import config_overrides, run
from spacy_medssl.training.loop import read_config, train_pipeline


def main(
    context: typer.Context,
    config: str,
    output: Path,
    gpu: int = -1,
    checkpoint_every: int = 100,
) -> None:
    settings = read_config(config, config_overrides(context))
    train_pipeline(settings, output, gpu=gpu, checkpoint_every=checkpoint_every)


if __name__ == "__main__":
    run(main, overrides=True)
