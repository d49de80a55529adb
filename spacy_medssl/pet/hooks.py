"""The reader, batcher and callback that `configs/pet.cfg` names.

They live here so that `spacy train` finds them through the factory's entry point.
"""

import random
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, cast

import spacy
import srsly
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from ..errors import MedsslError
from .loading import classifier_of

Corpus = Callable[[Language], Iterable[Example]]


def make_example(nlp: Language, text: str, cats: dict[str, float]) -> Example:
    predicted = nlp.make_doc(text)
    reference = predicted.copy()
    reference.cats = cats
    return Example(predicted, reference)


@spacy.registry.readers("medssl.PostCorpus.v1")
def make_post_corpus(path: str | None) -> Corpus:
    """JSON Lines of `text` and `cats`. A post without `cats` is unlabelled."""
    return partial(_read_examples, path)


def _read_examples(path: str | None, nlp: Language) -> Iterator[Example]:
    if path is None:
        raise MedsslError("Give the posts as --paths.train and --paths.dev")
    for row in cast(Iterable[dict[str, Any]], srsly.read_jsonl(Path(path))):
        yield make_example(nlp, row["text"], row.get("cats", {}))


@spacy.registry.batchers("medssl.SimilarLengths.v1")
def make_batcher(
    size: int, buffer: int = 8
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Sort `buffer` batches at a time by length, which saves most of the padding."""
    return partial(_batch, size=size, buffer=buffer)


def _batch(
    examples: Iterable[Example], *, size: int, buffer: int
) -> Iterator[list[Example]]:
    for group in minibatch(examples, size * buffer):
        group.sort(key=len)
        batches = list(minibatch(group, size))
        random.shuffle(batches)
        yield from batches


@spacy.registry.callbacks("medssl.calibrate.v1")
def make_calibration_callback(path: str | None) -> Callable[[Language], Language]:
    """For `[training.before_to_disk]`: calibrate on the held-out posts in `path`."""
    return partial(_calibrate, path)


def _calibrate(path: str | None, nlp: Language) -> Language:
    classifier_of(nlp).calibrate(_read_examples(path, nlp))
    return nlp
