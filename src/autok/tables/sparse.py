"""A sparse matrix in the place of a table."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from autok.errors import InputError
from autok.numeric.arrays import Ints
from autok.tables.lazy import pl
from autok.tables.table import Origin, Table

SPARSE_COLUMN = "matrix"
REDUCED_WIDTH = 100  # the columns that SVD leaves, as is usual in latent semantic analysis


@dataclass(frozen=True, eq=False)
class SparseTable(Table):
    """It has one column, whose cells are the matrix's rows. Nothing reads it cell by cell."""

    matrix: Any = field(default=None, repr=False)  # a CSR array that stores no zeros and no cell twice

    @classmethod
    def of(cls, data: Any) -> Self:
        from scipy.sparse import csr_array

        matrix = csr_array(data, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        if (infinite := np.isinf(matrix.data)).any():
            row = int(matrix.indptr.searchsorted(infinite.argmax(), "right"))
            raise InputError(f"row {row}: infinity cannot be clustered", field="data", row=row)
        matrix.data[np.isnan(matrix.data)] = 0
        matrix.eliminate_zeros()
        return cls([SPARSE_COLUMN], (), Origin(), matrix=matrix)

    @property
    def n_rows(self) -> int:
        return int(self.matrix.shape[0])

    def take(self, rows: slice | Ints) -> Self:
        return replace(self, matrix=self.matrix[rows])

    def column(self, position: int) -> pl.Series:
        raise _no_cells()

    def numbered_frame(self, n_rows: int | None = None) -> pl.DataFrame:
        raise _no_cells()


def _no_cells() -> InputError:
    return InputError(
        "a sparse matrix is taken only by AutoCluster and the models that it makes", field="data"
    )
