"""A sparse document-by-term matrix of affirmed terms, with its labels."""

import io
from array import array
from collections.abc import Iterable
from functools import lru_cache
from typing import BinaryIO, NamedTuple

import numpy
import scipy.sparse

from ..ontology import Ontology
from .results import Results
from .writing import Output


class Part(NamedTuple):
    ids: list[str]
    columns: list[list[int]]
    terms: str
    """Joined by spaces, which is quick to send from a worker."""
    release: str


def encode(results: Results, output: Output) -> Part:
    ontology = results.terms
    column_of, terms = _columns(ontology)
    columns = []
    for row in results.rows:
        found = set(row["hpo_ids"])
        if output.ancestors:
            found = found.union(*map(ontology.ancestors, found))
        columns.append(sorted(column_of[hpo_id] for hpo_id in found))
    return Part([row["id"] for row in results.rows], columns, terms, ontology.release)


def write(parts: Iterable[Part], stream: BinaryIO, output: Output) -> None:
    ids, indices, bounds = [], array("i"), array("q", [0])
    for part in parts:
        ids += part.ids
        for columns in part.columns:
            indices.extend(columns)
            bounds.append(len(indices))
    terms = part.terms.split()
    # scikit-learn wants 32-bit indices, which csr_matrix picks where they fit.
    matrix = scipy.sparse.csr_matrix(
        (numpy.ones(len(indices), numpy.int32), indices, bounds),
        shape=(len(ids), len(terms)),
    )
    # `load_npz` ignores other arrays, so the labels can travel in the same file.
    plain = io.BytesIO()
    scipy.sparse.save_npz(plain, matrix, compressed=False)
    plain.seek(0)
    with numpy.load(plain) as arrays:
        numpy.savez_compressed(
            stream,
            **arrays,
            ids=numpy.array(ids, str),
            hpo_ids=terms,
            hpo_release=part.release,
        )


@lru_cache(maxsize=1)
def _columns(ontology: Ontology) -> tuple[dict[str, int], str]:
    """Every term has a column, so that matrices of one release line up."""
    return {id_: index for index, id_ in enumerate(ontology)}, " ".join(ontology)
