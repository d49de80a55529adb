"""The vectors of every term's wordings, which spans are searched against."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from typing import NamedTuple

import numpy
import safetensors.numpy

from ...encoder.weights import quantise_rows
from ...ontology import Ontology
from .cells import Cells, find_cells, unit_rows
from .wordings import indexed_wordings

_SCORES_AT_ONCE = 2_000_000


class Neighbours(NamedTuple):
    concepts: numpy.ndarray
    """For each span, the nearest concept, by its place in the ontology."""
    similarities: numpy.ndarray
    runner_up: numpy.ndarray
    """The similarity of the next concept."""


class NameIndex:
    """Rows of int8, in the order of the ontology's terms."""

    def __init__(self, arrays: dict[str, numpy.ndarray]) -> None:
        self._arrays = arrays
        self.fingerprint = arrays["ontology"].tobytes().decode()
        self._concepts = arrays["concepts"]
        self._first_rows = numpy.flatnonzero(numpy.diff(self._concepts, prepend=-1))
        self.row_counts = numpy.diff(self._first_rows, append=len(self._concepts))
        """Of each concept. Common terms have more wordings than rare ones."""
        self._cells = Cells(arrays["vectors"], arrays["centres"], arrays["homes"])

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
        vectors = numpy.stack([known[key] for key in keys.tolist()])
        centres, homes = find_cells(vectors)
        return cls(
            {
                "ontology": numpy.frombuffer(ontology.fingerprint.encode(), "uint8"),
                "concepts": numpy.array([i for i, _ in rows], dtype="int32"),
                "keys": keys,
                "vectors": vectors,
                "centres": centres,
                "homes": homes,
            }
        )

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(self._arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> "NameIndex":
        arrays = safetensors.numpy.load(data)
        if "centres" not in arrays:
            # Format 1 searched every row, which one cell does too.
            arrays["centres"] = arrays["vectors"][:1]
            arrays["homes"] = numpy.zeros(len(arrays["keys"]), "int16")
        return cls(arrays)

    def concept_means(self) -> numpy.ndarray:
        return unit_rows(numpy.add.reduceat(self._units, self._first_rows))

    def search(self, spans: numpy.ndarray) -> Neighbours:
        """A concept's similarity is that of its nearest name."""
        parts, cell_concepts = [], self._cell_concepts
        for part in _in_parts(spans, self._cells.searched * cell_concepts.shape[1]):
            cells, scores = self._cells.search(part)
            concepts = cell_concepts[cells].reshape(scores.shape)
            best = numpy.arange(len(part)), scores.argmax(axis=1)
            nearest, similarities = concepts[best], scores[best]
            numpy.putmask(scores, concepts == nearest[:, None], -1)
            parts.append((nearest, similarities, scores.max(axis=1)))
        return Neighbours(*map(numpy.concatenate, zip(*parts, strict=True)))

    def similarity(
        self, spans: numpy.ndarray, concepts: numpy.ndarray
    ) -> numpy.ndarray:
        """Of each span to the concept beside it. That of -1 means nothing."""
        counts = self.row_counts[concepts]
        firsts = counts.cumsum() - counts
        rows = (self._first_rows[concepts] - firsts).repeat(counts)
        names = unit_rows(self._arrays["vectors"][rows + numpy.arange(len(rows))])
        scores = numpy.einsum("ij,ij->i", spans.repeat(counts, axis=0), names)
        return numpy.maximum.reduceat(scores, firsts)

    def similarities(self, spans: Sequence[numpy.ndarray]) -> Iterator[numpy.ndarray]:
        """For each span vector, its similarity to every concept. Slower than search."""
        for part in _in_parts(numpy.array(spans), len(self._concepts)):
            scores = part @ self._units.T
            yield from numpy.maximum.reduceat(scores, self._first_rows, axis=1)

    @cached_property
    def _units(self) -> numpy.ndarray:
        return unit_rows(self._arrays["vectors"])

    @cached_property
    def _cell_concepts(self) -> numpy.ndarray:
        return self._concepts[self._cells.rows]


def _in_parts(spans: numpy.ndarray, scores_a_span: int) -> Iterator[numpy.ndarray]:
    size = _SCORES_AT_ONCE // scores_a_span
    return (spans[first : first + size] for first in range(0, len(spans), size))
