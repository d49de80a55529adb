"""Group unit vectors into cells, so that a search need look only in the nearest."""

from functools import cached_property

import numpy
from thinc.api import NumpyOps

from ...encoder.weights import quantise_rows

_ROWS_A_CELL = 128
_CELLS_SEARCHED = 12
_ROUNDS = 8

# Not NumPy's BLAS, whose rounding depends on the batch, and whose idle threads spin
# on the cores that the encoder needs.
_gemm = NumpyOps().gemm


class Cells:
    """The rows of an int8 matrix, each in the cell of the nearest centre."""

    def __init__(
        self, vectors: numpy.ndarray, centres: numpy.ndarray, homes: numpy.ndarray
    ) -> None:
        self._vectors, self._homes = vectors, homes
        self._centres = unit_rows(centres)
        self._sizes = numpy.bincount(homes, minlength=len(centres))
        self._blocks: dict[int, numpy.ndarray] = {}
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
        order = _gemm(queries, self._centres, trans2=True).argpartition(-self.searched)
        cells = order[:, -self.searched :]
        scores = numpy.full((cells.size, self.rows.shape[1]), -1, "float32")
        visits = cells.argsort(axis=None)
        visited, firsts = numpy.unique(cells.ravel()[visits], return_index=True)
        asked, bounds = queries[visits // self.searched], [*firsts.tolist(), cells.size]
        for cell, first, end in zip(visited.tolist(), bounds, bounds[1:], strict=False):
            found = _gemm(asked[first:end], self._block(cell), trans2=True)
            scores[visits[first:end], : found.shape[1]] = found
        return cells, scores.reshape(len(queries), -1)

    def _block(self, cell: int) -> numpy.ndarray:
        if cell not in self._blocks:
            rows = self.rows[cell, : self._sizes[cell]]
            self._blocks[cell] = unit_rows(self._vectors[rows])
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
    used, homes = numpy.unique((units @ centres.T).argmax(axis=1), return_inverse=True)
    return quantise_rows(centres[used])[0], homes.astype("int16")


def unit_rows(matrix: numpy.ndarray) -> numpy.ndarray:
    matrix = matrix.astype("float32", copy=False)
    norms = numpy.sqrt(numpy.einsum("ij,ij->i", matrix, matrix))
    return matrix / norms.clip(min=1e-8)[:, None]
