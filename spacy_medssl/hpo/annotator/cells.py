"""Group unit vectors into cells, so that a search need look only in the nearest."""

from functools import cached_property

import numpy

from ...encoder.weights import quantise_rows

_ROWS_A_CELL = 128
_CELLS_SEARCHED = 12
_ROUNDS = 8
_QUERY_LENGTH = 4096


class _Block:
    """Rows of int8. Sums of whole numbers are exact in any order, so a similarity
    does not depend on how BLAS cuts up the batch."""

    def __init__(self, rows: numpy.ndarray) -> None:
        self._columns = rows.astype("float32").T
        norms = numpy.sqrt(numpy.einsum("ij,ij->j", self._columns, self._columns))
        self._scales = 1 / (norms.clip(min=1) * _QUERY_LENGTH)

    def similarities(self, queries: numpy.ndarray) -> numpy.ndarray:
        return (queries @ self._columns) * self._scales


class Cells:
    """The rows of an int8 matrix, each in the cell of the nearest centre."""

    def __init__(
        self, vectors: numpy.ndarray, centres: numpy.ndarray, homes: numpy.ndarray
    ) -> None:
        self._vectors, self._homes = vectors, homes
        self._centres = _Block(centres)
        self._sizes = numpy.bincount(homes, minlength=len(centres))
        self._blocks: dict[int, _Block] = {}
        self.searched = min(_CELLS_SEARCHED, len(centres))

    @cached_property
    def rows(self) -> numpy.ndarray:
        """Each cell's rows, filled up with 0."""
        is_filled = numpy.arange(self._sizes.max()) < self._sizes[:, None]
        rows = numpy.zeros(is_filled.shape, "int32")
        rows[is_filled] = self._homes.argsort(kind="stable")
        return rows

    def search(self, queries: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        """The cells nearest to each query, and its similarity to their `rows`."""
        queries = (queries * _QUERY_LENGTH).round()
        order = self._centres.similarities(queries).argpartition(-self.searched, axis=1)
        cells = order[:, -self.searched :]
        scores = numpy.full((cells.size, self.rows.shape[1]), -1, "float32")
        visits = cells.argsort(axis=None)
        visited, firsts = numpy.unique(cells.ravel()[visits], return_index=True)
        asked, bounds = queries[visits // self.searched], [*firsts.tolist(), cells.size]
        for cell, first, end in zip(visited.tolist(), bounds, bounds[1:], strict=False):
            found = self._block(cell).similarities(asked[first:end])
            scores[visits[first:end], : found.shape[1]] = found
        return cells, scores.reshape(len(queries), -1)

    def _block(self, cell: int) -> _Block:
        if cell not in self._blocks:
            rows = self.rows[cell, : self._sizes[cell]]
            self._blocks[cell] = _Block(self._vectors[rows])
        return self._blocks[cell]


def find_cells(vectors: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Centres by k-means on the sphere, as int8, and each row's cell."""
    units = unit_rows(vectors)
    centres = units[::_ROWS_A_CELL]
    for _ in range(_ROUNDS):
        homes = (units @ centres.T).argmax(axis=1)
        order = homes.argsort(kind="stable")
        _, firsts = numpy.unique(homes[order], return_index=True)
        centres = unit_rows(numpy.add.reduceat(units[order], firsts))
    return quantise_rows(centres)[0], (units @ centres.T).argmax(axis=1).astype("int16")


def unit_rows(matrix: numpy.ndarray) -> numpy.ndarray:
    matrix = matrix.astype("float32", copy=False)
    norms = numpy.sqrt(numpy.einsum("ij,ij->i", matrix, matrix))
    return matrix / norms.clip(min=1e-8)[:, None]
