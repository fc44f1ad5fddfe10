"""The rows of a sparse matrix become short vectors."""

from collections.abc import Iterator
from typing import Any, Literal, Self

import numpy as np
from pydantic import NonNegativeInt, model_validator

from autok.errors import InputError
from autok.monitor import Monitor
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.tables.encode.embeddings.base import Embedding
from autok.tables.encode.embeddings.reduction import Reduction, shared_columns
from autok.tables.infer.column import Column
from autok.tables.sparse import SparseTable
from autok.tables.table import Table


class SparseEncoding(Embedding, frozen=True):
    """A row that has nothing in the `kept` columns has no vector."""

    kind: Literal["sparse"] = "sparse"
    positions: tuple[int] = (0,)
    n_columns: int  # of the matrix
    kept: list[NonNegativeInt]
    reduction: Reduction

    @model_validator(mode="after")
    def _check(self) -> Self:
        fits = (len(self.kept), self.width) == (self.reduction.n_columns, self.reduction.width)
        if not fits or max(self.kept) >= self.n_columns:
            raise ValueError("the reduction must have a row for each kept column")
        return self

    @classmethod
    def fit(cls, table: SparseTable) -> Self:
        matrix = table.matrix
        if not len(kept := shared_columns(matrix)):
            raise InputError("there is nothing to cluster: no two rows have a column in common", field="data")
        rows = matrix[:, kept]
        # In an order that comes from their content, since the order of summing changes the last digits.
        rows = rows[np.argsort(rows @ np.random.default_rng(0).random(len(kept)), kind="stable")]
        are_counts = bool(((rows.data > 0) & (rows.data == np.floor(rows.data))).all())
        reduction = Reduction.fit(rows, of_counts=are_counts)
        return cls(width=reduction.width, n_columns=matrix.shape[1], kept=kept.tolist(), reduction=reduction)

    def embed(self, table: Table, sources: list[int], monitor: Monitor) -> Floats:
        return self.reduction.apply(self._matrix(table)[:, self.kept])

    def count_terms(self, table: Table, rows: Ints) -> Any:
        return self._matrix(table)[rows]

    def _matrix(self, table: Table) -> Any:
        if not isinstance(table, SparseTable) and isinstance(table.cells, np.ndarray):
            table = SparseTable.of(table.cells)
        if not isinstance(table, SparseTable) or table.matrix.shape[1] != self.n_columns:
            raise InputError(f"the model takes a matrix of {self.n_columns:,} columns", field="data")
        return table.matrix

    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        weighted = "weighted by TF-IDF and " * self.reduction.of_counts
        message = (
            f"Of the sparse matrix's {self.n_columns:,} columns, the {len(self.kept):,} that most rows share "
            f"are {weighted}reduced to {self.width} by SVD. Rows are compared by their direction."
        )
        yield Note(code="sparse_reduced", message=message)
