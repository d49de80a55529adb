"""Export a trained pipeline to ONNX int8, so that it runs without torch."""

from pathlib import Path

import spacy

from spacy_medssl.encoder import export_pipeline
from spacy_medssl.outputs import whole_folder
from spacy_medssl.script import run


def main(trained: Path, output: Path) -> None:
    with whole_folder(output, overwrite=True) as folder:
        export_pipeline(spacy.load(trained)).to_disk(folder)


if __name__ == "__main__":
    run(main)
