"""Export a classifier, give it a threshold and a screen, and put it in the package."""

from dataclasses import replace
from pathlib import Path

from thinc.api import Model

from spacy_medssl.encoder import export_pipeline
from spacy_medssl.encoder.export import encoders_in
from spacy_medssl.encoder.torch_backend import read_pretrained
from spacy_medssl.formats import ReadOptions
from spacy_medssl.pet import classifier_of, load_pet
from spacy_medssl.pipelines import BUNDLED_CLASSIFIER, save_pipeline
from spacy_medssl.script import run
from spacy_medssl.training.pet.posts import read_texts
from spacy_medssl.training.pet.screening import ScreenFitting
from spacy_medssl.training.pet.settings import STOCK_ENCODER

# With more, the wheel would pass its limit.
EMBEDDING_BITS = 5


def average_with_stock(model: Model, trained_share: float) -> None:
    """Move the encoder's weights back towards those that training started from.

    This undoes part of what is particular to written posts, and helps on real ones.
    """
    stock = read_pretrained(STOCK_ENCODER).tensors
    for _, backend in encoders_in(model):
        weights = backend.weights()
        tensors = {
            name: stock[name] + trained_share * (tensor - stock[name])
            for name, tensor in weights.tensors.items()
        }
        backend.load(replace(weights, tensors=tensors))


def main(
    trained: Path,
    posts: Path,
    trained_share: float = 0.6,
    threshold: float = 0.36,
    no_medicine_penalty: float = 1.8,
    screen_margin: float = 0.5,
    output: Path = BUNDLED_CLASSIFIER,
) -> None:
    """The defaults were chosen on folds 8 to 10 of the paper's corpus."""
    nlp = load_pet(trained)
    classifier = classifier_of(nlp)
    average_with_stock(classifier.model, trained_share)
    export_pipeline(nlp, embedding_bits=EMBEDDING_BITS)
    classifier.cfg["threshold"] = threshold
    texts = list(read_texts([posts], ReadOptions()))
    # A margin that is fitted to written posts says little about real ones.
    classifier.screen = ScreenFitting(nlp, texts, seed=0).screen(screen_margin)
    # Nearer the stock weights, the encoder takes more symptoms alone for PETs.
    classifier.cfg["no_medicine_penalty"] = no_medicine_penalty
    nlp.meta.update(
        name="pet_medssl",
        description="Finds first-hand reports of the effects of medicines in posts",
        license="MIT",
        performance={},
    )
    save_pipeline(nlp, output)


if __name__ == "__main__":
    run(main)
