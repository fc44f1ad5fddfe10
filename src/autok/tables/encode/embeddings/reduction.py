"""Reduce a sparse matrix to short vectors by a truncated SVD, without making it dense."""

from base64 import b64encode
from typing import Any, Self

import numpy as np
from pydantic import Base64Bytes, BaseModel, PositiveInt, model_validator
from threadpoolctl import threadpool_limits

from autok.numeric.arrays import Floats, Ints
from autok.numeric.pca import principal_axes
from autok.tables.sparse import REDUCED_WIDTH

_ROWS_TO_AN_AXIS = 10  # with more axes, few rows keep all their differences and share nothing
_FEWEST_AXES = 8
_MOST_COLUMNS = 30_000  # the commonest; each adds 270 bytes to the model
_HALF = np.dtype("<f2")


class Reduction(BaseModel, frozen=True):
    """Counts are weighted by TF-IDF first. Any other values are taken to have their weights already."""

    width: PositiveInt
    of_counts: bool
    axes: Base64Bytes  # a row of 16-bit floats for each column, with its weight

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not np.isfinite(self._axes).all():
            raise ValueError("axes must be finite")
        return self

    @property
    def _axes(self) -> Floats:
        return np.frombuffer(self.axes, _HALF).reshape(-1, self.width)

    @property
    def n_columns(self) -> int:
        return len(self._axes)

    @classmethod
    def fit(cls, rows: Any, *, of_counts: bool) -> Self:
        """`rows` is a CSR array of the `shared_columns`."""
        weights = np.ones(rows.shape[1], np.float32)
        if of_counts:
            weights[:] = np.log((1 + rows.shape[0]) / _frequencies(rows))
        weighted = _damped(rows, of_counts).multiply(weights).tocsr()
        lengths = np.sqrt(weighted.power(2).sum(axis=1))
        weighted = weighted.multiply(1 / np.where(lengths > 0, lengths, 1)[:, None]).tocsr()
        width = int(np.clip(rows.shape[0] // _ROWS_TO_AN_AXIS, _FEWEST_AXES, REDUCED_WIDTH))
        with threadpool_limits(1):  # so that the axes do not depend on the cores
            axes = principal_axes(weighted.astype(np.float32), width)[0] * weights[:, None]
        return cls(width=axes.shape[1], of_counts=of_counts, axes=b64encode(axes.astype(_HALF).tobytes()))

    def apply(self, rows: Any) -> Floats:
        """Vectors of unit length; NaN for a row that has nothing in any column."""
        rows = _damped(rows, self.of_counts).sorted_indices()
        used = np.unique(rows.indices)
        vectors = rows[:, used] @ self._axes[used].astype(np.float64)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.where(lengths > 0, lengths, np.nan))


def shared_columns(rows: Any) -> Ints:
    """Those that several rows have. One row's own says nothing of clusters, and may be a private name."""
    columns, frequencies = np.unique(rows.indices, return_counts=True)
    commonest = np.argsort(-frequencies, kind="stable")[:_MOST_COLUMNS]
    return np.sort(columns[commonest[frequencies[commonest] >= min(2, rows.shape[0])]])


def _damped(rows: Any, are_counts: bool) -> Any:
    """Each row over its largest value, so that no square overflows. Counts go by their logarithms."""
    rows = rows.sign().multiply(abs(rows).log1p()).tocsr() if are_counts else rows.copy()
    rows.data /= np.repeat(abs(rows).max(axis=1).toarray(), np.diff(rows.indptr))
    return rows


def _frequencies(rows: Any) -> Ints:
    return np.bincount(rows.indices, minlength=rows.shape[1])
