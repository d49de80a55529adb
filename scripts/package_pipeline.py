"""Build a pipeline wheel."""

from pathlib import Path

from spacy_medssl.script import run
from spacy_medssl.training.packaging import package_pipeline


def main(pipeline: Path, output: Path, name: str, version: str) -> None:
    print(package_pipeline(pipeline, output, name=name, release=version))


if __name__ == "__main__":
    run(main)
