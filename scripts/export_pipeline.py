"""Export a trained pipeline to ONNX int8, so that it runs without torch."""

from pathlib import Path

from spacy_medssl.encoder import export_pipeline
from spacy_medssl.pipelines import open_pipeline, save_pipeline
from spacy_medssl.script import run


def main(trained: Path, output: Path) -> None:
    save_pipeline(export_pipeline(open_pipeline(trained)), output)


if __name__ == "__main__":
    run(main)
