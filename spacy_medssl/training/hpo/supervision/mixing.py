"""The stream that fine-tuning reads: gold, mixed with lines made from the ontology."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from random import Random

import spacy
from spacy.language import Language
from spacy.tokens import SpanGroup
from spacy.training import Example

from ....hpo.mentions import SPANS_KEY
from ....loading import ontology_of
from ...registered import Reader
from ..labelling import Sentence, read_sentences
from ..stream import NoteStream


@spacy.registry.readers("medssl.FinetuningCorpus.v1")
def make_finetuning_corpus(passages: str, replay: float, seed: int) -> Reader:
    """The passages without end, shuffled anew for each pass.

    replay: Made-up tokens for each gold one. They keep the annotator from
        forgetting the terms that the gold lacks.
    """
    return partial(_mixed, passages, replay, seed)


@spacy.registry.readers("medssl.NoCorpus.v1")
def make_empty_corpus() -> Reader:
    return lambda nlp: iter(())


def _mixed(path: str, replay: float, seed: int, nlp: Language) -> Iterator[Example]:
    passages = read_sentences(path)
    notes = NoteStream(None, ontology_of(nlp), seed)(nlp)
    owed = 0.0
    for epoch in count():
        for passage in Random(f"{seed}-{epoch}").sample(passages, len(passages)):
            yield (example := _example(nlp, passage))
            owed += replay * len(example)
            while owed > 0:
                yield (example := next(notes))
                owed -= len(example)


def _example(nlp: Language, passage: Sentence) -> Example:
    """Gold spans may overlap, which the segments of a made-up note cannot."""
    reference = nlp.make_doc(passage.text)
    spans = (
        reference.char_span(start, end, kb_id=hpo_id, alignment_mode="expand")
        for start, end, hpo_id in passage.spans
    )
    reference.spans[SPANS_KEY] = SpanGroup(reference, spans=list(filter(None, spans)))
    return Example(nlp.make_doc(passage.text), reference)
