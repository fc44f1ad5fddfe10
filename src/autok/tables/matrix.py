"""Lay columns side by side as one matrix, and fill its gaps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from autok.arrays import Floats, Mask
from autok.parallel import map_blocks

_CACHED_CELLS = 2**15  # a block that stays in the processor's cache while it is transposed
_FEW_CELLS = 2**18


class Filled(NamedTuple):
    """A matrix without gaps."""

    values: Floats  # of the usable rows
    usable: Mask  # for each row given
    imputed: Mask | None  # for each usable row


def side_by_side(columns: Sequence[Floats]) -> Floats:
    values = np.empty((len(columns[0]), len(columns)))
    step = max(512, _CACHED_CELLS // len(columns))
    for start in range(0, len(values), step):
        values[start : start + step] = np.array([column[start : start + step] for column in columns]).T
    return values


def column_means(values: Floats) -> Floats:
    """Not finite for a column that holds NaN or infinity, so one pass serves as the check as well."""

    def share(rows: slice) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(np.einsum("ij->j", values[rows]) / len(values))

    with np.errstate(all="ignore"):
        return np.asarray(np.sum(map_blocks(share, *values.shape), axis=0))


def typical_values(values: Floats, means: Floats) -> Floats:
    """Each column's median. In a large table, a column that has no gap to fill makes do with its mean."""
    typical = means.copy()
    complete = np.isfinite(means)
    if values.size <= _FEW_CELLS:
        typical[complete] = _middle(np.sort(values[:, complete], axis=0))
    for position in np.flatnonzero(~complete):
        column = values[:, position]
        present = np.sort(column[np.isfinite(column)])
        typical[position] = _middle(present) if len(present) else 0
    return typical + 0.0  # so that no zero is negative


def _middle(ordered: Floats) -> Floats:
    return np.asarray(ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2)


def fill_gaps(values: Floats, fills: Sequence[float]) -> Filled:
    """A row that is all gaps is not usable."""
    gaps = np.isnan(values)
    counts = np.count_nonzero(gaps, axis=1)
    usable = counts < values.shape[1]
    values, gaps = (values.copy(), gaps) if usable.all() else (values[usable], gaps[usable])
    np.copyto(values, fills, where=gaps)
    return Filled(values, usable, counts[usable] > 0)
