"""Fit an HPO pipeline's scores and thresholds on the tuning sets."""

from pathlib import Path

from spacy_medssl import load
from spacy_medssl.formats.gold import read_gold
from spacy_medssl.outputs import whole_folder
from spacy_medssl.script import run
from spacy_medssl.training.hpo.calibration import TuningSet, calibrate
from spacy_medssl.training.hpo.gold_corpora import CORPORA


def main(pipeline: Path, gold: Path, output: Path) -> None:
    nlp = load(pipeline)
    sets = [
        TuningSet(corpus.name, read_gold(gold / f"{corpus.name}.jsonl"), corpus.nested)
        for corpus in CORPORA
        if corpus.for_tuning
    ]
    for name, f1 in calibrate(nlp, sets).items():
        print(f"{name}: F1 {f1:.3f}")
    with whole_folder(output, overwrite=True) as folder:
        nlp.to_disk(folder)


if __name__ == "__main__":
    run(main)
