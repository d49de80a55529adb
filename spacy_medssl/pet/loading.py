"""Load a trained classifier, and find it in a pipeline."""

from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import MedsslError
from ..pipelines import BUNDLED, open_pipeline
from .component import PostClassifier


def load_pet(
    model: str | Path = BUNDLED,
    *,
    threshold: float | None = None,
    medicines: Iterable[str] = (),
    gpu: bool = False,
) -> Language:
    """Load a classifier of posts. Nothing is downloaded.

    model: A saved pipeline or an installed pipeline wheel, in place of the bundled.
    threshold: The score from which a post is a PET, in place of the model's own.
    medicines: Names to know beside the listed ones, as "name" or "name = ingredient".
    gpu: Run the encoder on a CUDA GPU. It needs the `gpu` extra.
    """
    options = {} if threshold is None else {"threshold": threshold}
    nlp = open_pipeline(model, gpu=gpu, options=options)
    try:
        if len(classifier_of(nlp).labels) > 2 and threshold is not None:
            raise MedsslError("a classifier of more than two classes has no threshold")
    except MedsslError as error:
        raise MedsslError(f"{model}: {error}") from None
    classifier_of(nlp).normaliser.add_medicines(medicines)
    return nlp


def classifier_of(nlp: Language) -> PostClassifier:
    """Return the pipeline's first `pet_textcat` component."""
    for _, component in nlp.pipeline:
        if isinstance(component, PostClassifier):
            return component
    raise MedsslError("the pipeline has no pet_textcat; make one with medssl pet train")


def run_upstream(nlp: Language, texts: Iterable[str | Doc]) -> Iterable[Doc]:
    """Run the components before the classifier, whose output a listener needs."""
    classifier = classifier_of(nlp)
    position = nlp.pipe_names.index(classifier.name) if classifier.listens else 0
    return nlp.pipe(texts, disable=nlp.pipe_names[position:])
