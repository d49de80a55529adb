"""The functions that HPO training configs name. spaCy finds them by entry point."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example

from ..errors import MedsslError
from ..loading import ontology_of, use_ontology
from ..ontology import load_ontology

Reader = Callable[[Language], Iterator[Example]]


@spacy.registry.readers("medssl.HpoCorpus.v1")
def make_hpo_corpus(sentences: str, options: dict[str, Any] | None = None) -> Reader:
    """Labelled sentences, varied without end. `NoteStream` has the options."""
    from .hpo.stream import NoteStream

    try:
        return NoteStream(sentences, **(options or {}))
    except TypeError as error:
        raise MedsslError(f"medssl.HpoCorpus.v1: {error}") from None


@spacy.registry.readers("medssl.GoldCorpus.v1")
def make_gold_corpus(path: str) -> Reader:
    """Gold JSON Lines."""
    return partial(_read_gold, path)


def _read_gold(path: str, nlp: Language) -> Iterator[Example]:
    from ..formats.gold import gold_examples, read_gold

    return iter(gold_examples(nlp, read_gold(path), ontology_of(nlp)))


@spacy.registry.callbacks("medssl.use_ontology.v1")
def make_ontology_setter(
    path: str | None,
) -> Callable[[Language], Language]:
    """Give every HPO component this release, before they are initialised."""
    return partial(_set_ontology, path)


def _set_ontology(path: str | None, nlp: Language) -> Language:
    use_ontology(nlp, load_ontology(path))
    return nlp
