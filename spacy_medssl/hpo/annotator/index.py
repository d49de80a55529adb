"""The vectors of every term's wordings, which spans are searched against."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy
import safetensors.numpy
from thinc.api import Ops

from ...encoder.weights import quantise_rows
from ...ontology import Ontology
from .model import Array
from .wordings import indexed_wordings

# Few enough that the allocator reuses the memory of their similarities.
_SPANS_A_SEARCH = 128


class Neighbours(NamedTuple):
    concepts: numpy.ndarray
    """For each span, the nearest concept, by its place in the ontology."""
    similarities: numpy.ndarray
    runner_up: numpy.ndarray
    """The similarity of the next concept."""
    proposed: numpy.ndarray
    """The similarity of the concept that was proposed for the span."""


class NameIndex:
    """Rows of int8, in the order of the ontology's terms."""

    def __init__(self, arrays: dict[str, numpy.ndarray]) -> None:
        self._arrays = arrays
        self.fingerprint = arrays["ontology"].tobytes().decode()
        self._concepts = arrays["concepts"]
        self._first_rows = numpy.flatnonzero(numpy.diff(self._concepts, prepend=-1))
        self._on_device: dict[str, Array] = {}

    @classmethod
    def build(
        cls,
        ontology: Ontology,
        encode: Callable[[Sequence[str]], numpy.ndarray],
        earlier: "NameIndex | None" = None,
    ) -> "NameIndex":
        """Encode the names that an `earlier` index of the same model lacks."""
        rows = indexed_wordings(ontology)
        digests = (blake2b(name.encode(), digest_size=8).digest() for _, name in rows)
        keys = numpy.frombuffer(b"".join(digests), dtype="<u8")
        known = {}
        if earlier is not None:
            arrays = earlier._arrays
            known = dict(zip(arrays["keys"].tolist(), arrays["vectors"], strict=True))
        names = dict(zip(keys.tolist(), (name for _, name in rows), strict=True))
        if new := [key for key in names if key not in known]:
            vectors, _ = quantise_rows(encode([names[key] for key in new]))
            known.update(zip(new, vectors, strict=True))
        return cls(
            {
                "ontology": numpy.frombuffer(ontology.fingerprint.encode(), "uint8"),
                "concepts": numpy.array([i for i, _ in rows], dtype="int32"),
                "keys": keys,
                "vectors": numpy.stack([known[key] for key in keys.tolist()]),
            }
        )

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(self._arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "NameIndex":
        return cls(safetensors.numpy.load(data))

    def concept_means(self) -> numpy.ndarray:
        return unit_rows(numpy.add.reduceat(self._units, self._first_rows))

    def search(self, ops: Ops, spans: Array, proposed: numpy.ndarray) -> Neighbours:
        """A concept's similarity is that of its nearest name."""
        if ops.name not in self._on_device:
            self._on_device[ops.name] = ops.xp.asarray(self._units)
        names = self._on_device[ops.name]
        parts = []
        for first in range(0, len(spans), _SPANS_A_SEARCH):
            part = slice(first, first + _SPANS_A_SEARCH)
            scores = spans[part] @ names.T
            every = ops.xp.arange(len(scores))[:, None]
            own = scores[every, ops.asarray(self._rows[proposed[part]])].max(axis=1)
            concepts = self._concepts[ops.to_numpy(scores.argmax(axis=1))]
            rows = ops.asarray(self._rows[concepts])
            best = scores[every, rows].max(axis=1)
            scores[every, rows] = -1
            values = map(ops.to_numpy, (best, scores.max(axis=1), own))
            parts.append((concepts, *values))
        return Neighbours(*map(numpy.concatenate, zip(*parts, strict=True)))

    def similarities(self, spans: Sequence[numpy.ndarray]) -> Iterator[numpy.ndarray]:
        """For each span vector, its similarity to every concept. Slower than search."""
        for first in range(0, len(spans), _SPANS_A_SEARCH):
            scores = numpy.stack(spans[first : first + _SPANS_A_SEARCH]) @ self._units.T
            yield from numpy.maximum.reduceat(scores, self._first_rows, axis=1)

    @cached_property
    def _units(self) -> numpy.ndarray:
        return unit_rows(self._arrays["vectors"].astype("float32"))

    @cached_property
    def _rows(self) -> numpy.ndarray:
        """Each concept's rows, filled up with its last."""
        counts = numpy.diff(self._first_rows, append=len(self._concepts))
        steps = numpy.minimum(numpy.arange(counts.max()), counts[:, None] - 1)
        return (self._first_rows[:, None] + steps).astype("int32")


def unit_rows(matrix: numpy.ndarray) -> numpy.ndarray:
    norms = numpy.sqrt(numpy.einsum("ij,ij->i", matrix, matrix))
    return matrix / norms.clip(min=1e-8)[:, None]
