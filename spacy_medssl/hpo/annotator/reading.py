"""Run the model over docs: which spans are relevant, and what lies nearest to each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Model

from ...text import blank_pipeline
from .index import NameIndex
from .model import FREQUENT_GAIN
from .words import PASSAGE_TOKENS, Passage, Words, passages

_BATCH_TOKENS = 3 * PASSAGE_TOKENS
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
    """Each candidate's span vector, if `read` was asked to keep them."""


def read(
    model: Model,
    docs: Sequence[Doc],
    index: NameIndex,
    frequent: numpy.ndarray,
    min_logit: float,
    *,
    keep_vectors: bool = False,
) -> list[Reading]:
    """`frequent` gives the concept of each class, or -1."""
    readings = [Reading([], numpy.full(len(d), _LOWEST_LOGIT, "f"), []) for d in docs]
    for batch in _batches(docs, readings):
        words = Words([passage.doc for passage, _ in batch])
        if not len(words):
            continue
        vectors, _ = words.encode(model, is_train=False)
        logits = model.ops.to_numpy(model.get_ref("relevance").predict(vectors))
        logits[~words.fits(len(logits))] = -numpy.inf
        starts, lengths, by_word = _relevant_spans(logits, min_logit)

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
            continue

        spans = model.get_ref("vectors").predict((vectors, starts, lengths))
        classes = model.get_ref("frequent").predict(spans * FREQUENT_GAIN)
        probabilities = model.ops.to_numpy(model.ops.softmax(classes))
        likeliest = frequent[probabilities.argmax(axis=1)]
        found = index.search(model.ops, spans, likeliest)
        firsts, lasts = words.tokens[starts], words.tokens[starts + lengths - 1]
        columns = (
            words.doc_starts.searchsorted(firsts, "right") - 1,
            firsts,
            lasts + 1,
            logits[lengths - 1, starts],
            found.concepts,
            found.similarities,
            found.runner_up,
            likeliest,
            probabilities.max(axis=1),
            found.proposed,
        )
        kept = model.ops.to_numpy(spans) if keep_vectors else None
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for row, (i, start, end, *rest) in enumerate(rows):
            passage, reading = batch[i]
            if start + shifts[i] in passage.own:
                place = start + shifts[i], end + shifts[i]
                reading.candidates.append(Candidate._make((*place, *rest)))
                if kept is not None:
                    reading.vectors.append(kept[row])
    return readings


def encode_phrases(model: Model, texts: Sequence[str]) -> numpy.ndarray:
    """The span vector of each text, standing alone."""
    tokenizer, parts = blank_pipeline().tokenizer, []
    for docs in minibatch(map(tokenizer, texts), _BATCH_PHRASES):
        words = Words(docs)
        bounds = words.places(words.doc_starts)
        vectors, _ = words.encode(model, is_train=False)
        spans = vectors, bounds[:-1], numpy.diff(bounds)
        parts.append(model.ops.to_numpy(model.get_ref("vectors").predict(spans)))
    return numpy.concatenate(parts)


def _batches(
    docs: Sequence[Doc], readings: list[Reading]
) -> Iterator[list[tuple[Passage, Reading]]]:
    batch: list[tuple[Passage, Reading]] = []
    size = 0
    for doc, reading in zip(docs, readings, strict=True):
        for passage in passages(doc):
            if batch and size + len(passage.doc) > _BATCH_TOKENS:
                yield batch
                batch, size = [], 0
            batch.append((passage, reading))
            size += len(passage.doc)
    if batch:
        yield batch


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
