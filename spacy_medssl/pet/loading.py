"""Open a trained classifier."""

from pathlib import Path

from spacy.language import Language

from ..errors import MedsslError
from ..pipelines import open_pipeline
from .component import PostClassifier


def load_classifier(path: str | Path, gpu: bool = False) -> Language:
    """The pipeline in a folder or an installed wheel, if it classifies posts."""
    nlp = open_pipeline(path, gpu=gpu)
    try:
        classifier_of(nlp)
    except MedsslError as error:
        raise MedsslError(f"{path}: {error}") from None
    return nlp


def classifier_of(nlp: Language) -> PostClassifier:
    for _, component in nlp.pipeline:
        if isinstance(component, PostClassifier):
            return component
    raise MedsslError("the pipeline has no pet_textcat; make one with medssl pet train")
