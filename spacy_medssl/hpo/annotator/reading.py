"""Run the model over docs: which spans are relevant, and what lies nearest to each."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Model

from ...encoder.ahead import in_batches, one_ahead
from ...text import blank_pipeline
from .index import NameIndex
from .model import FREQUENT_GAIN, Array
from .words import Passage, Words, passages

_BATCH_PHRASES = 2048
_LOWEST_LOGIT = -12.0
_OUTSHONE_BY = 5.0


class Candidate(NamedTuple):
    """A relevant span. Concepts are numbered by their place in the ontology."""

    start: int
    end: int
    relevance: float
    """A logit."""
    nearest: int
    similarity: float
    runner_up: float
    frequent: int
    """The likeliest frequent concept, or -1."""
    frequent_probability: float
    frequent_similarity: float


class Reading(NamedTuple):
    candidates: list[Candidate]
    relevance: numpy.ndarray
    """For each token, the highest logit of any span that holds it."""
    vectors: list[numpy.ndarray] = []  # noqa: RUF012
    """Each candidate's span vector, if the reader was asked to keep them."""


class Reader(NamedTuple):
    model: Model
    names: NameIndex
    frequent: numpy.ndarray
    """The concept of each class, or -1."""
    min_logit: float
    keep_vectors: bool = False

    def start(self, docs: Sequence[Doc]) -> Callable[[], list[Reading]]:
        """Set the encoder to work, and give the function that reads the docs."""
        readings = [
            Reading([], numpy.full(len(doc), _LOWEST_LOGIT, "f"), []) for doc in docs
        ]
        parts = (
            (passage, reading)
            for doc, reading in zip(docs, readings, strict=True)
            for passage in passages(doc)
        )
        started = map(self._start, in_batches(parts, lambda part: len(part[0].doc)))
        first = list(islice(started, 1))

        def finish() -> list[Reading]:
            for read_batch in one_ahead(chain(first, started)):
                read_batch()
            return readings

        return finish

    def _start(self, batch: list[tuple[Passage, Reading]]) -> Callable[[], None]:
        words = Words([passage.doc for passage, _ in batch])
        if not len(words):
            return lambda: None
        wait = words.start_encoding(self.model)
        return lambda: self._read(batch, words, wait())

    def _read(
        self, batch: list[tuple[Passage, Reading]], words: Words, vectors: Array
    ) -> None:
        model = self.model
        logits = model.ops.to_numpy(model.get_ref("relevance").predict(vectors))
        logits[~words.fits(len(logits))] = -numpy.inf
        starts, lengths, by_word = _relevant_spans(logits, self.min_logit)

        by_token = numpy.full(words.doc_starts[-1], _LOWEST_LOGIT, "f")
        by_token[words.tokens] = by_word.clip(min=_LOWEST_LOGIT)
        shifts = []
        for first, ((_, offset, own), reading) in zip(
            words.doc_starts.tolist(), batch, strict=False
        ):
            shifts.append(shift := offset - first)
            part = by_token[own.start - shift : own.stop - shift]
            reading.relevance[own.start : own.stop] = part
        if not len(starts):
            return

        spans = model.get_ref("vectors").predict((vectors, starts, lengths))
        firsts, lasts = words.tokens[starts], words.tokens[starts + lengths - 1]
        columns = (
            words.doc_starts.searchsorted(firsts, "right") - 1,
            firsts,
            lasts + 1,
            logits[lengths - 1, starts],
            *self._concepts(spans),
        )
        kept = model.ops.to_numpy(spans) if self.keep_vectors else None
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for row, (i, start, end, *rest) in enumerate(rows):
            passage, reading = batch[i]
            if start + shifts[i] in passage.own:
                place = start + shifts[i], end + shifts[i]
                reading.candidates.append(Candidate._make((*place, *rest)))
                if kept is not None:
                    reading.vectors.append(kept[row])

    def _concepts(self, spans: Array) -> tuple[numpy.ndarray, ...]:
        """The fields of `Candidate` from `nearest` on."""
        ops = self.model.ops
        classes = self.model.get_ref("frequent").predict(spans * FREQUENT_GAIN)
        probabilities, spans = ops.to_numpy(ops.softmax(classes)), ops.to_numpy(spans)
        likeliest = self.frequent[probabilities.argmax(axis=1)]
        named, similarities = likeliest >= 0, numpy.zeros(len(spans), "f")
        similarities[named] = self.names.similarity(spans[named], likeliest[named])
        nearest = self.names.search(spans)
        return *nearest, likeliest, probabilities.max(axis=1), similarities


def encode_phrases(model: Model, texts: Sequence[str]) -> numpy.ndarray:
    """The span vector of each text, standing alone."""
    tokenizer, parts = blank_pipeline().tokenizer, []
    for docs in minibatch(map(tokenizer, texts), _BATCH_PHRASES):
        words = Words(docs)
        bounds = words.places(words.doc_starts)
        spans = words.start_encoding(model)(), bounds[:-1], numpy.diff(bounds)
        parts.append(model.ops.to_numpy(model.get_ref("vectors").predict(spans)))
    return numpy.concatenate(parts)


def _relevant_spans(
    logits: numpy.ndarray, min_logit: float
) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]:
    """The starts and lengths worth a search, and each word's highest logit."""
    count = logits.shape[1]
    reaching = numpy.maximum.accumulate(logits[::-1])[::-1]
    by_word = reaching[0].copy()
    for k in range(1, min(len(logits), count)):
        numpy.maximum(by_word[k:], reaching[k, : count - k], out=by_word[k:])
    starts, rows = (min_logit < logits.T).nonzero()
    # A span adds nothing if far likelier ones cover both of its ends.
    rivals = numpy.minimum(by_word[starts], by_word[starts + rows])
    keep = logits[rows, starts] > numpy.minimum(rivals, 0) - _OUTSHONE_BY
    return starts[keep], rows[keep] + 1, by_word
