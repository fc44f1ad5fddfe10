"""Lay columns side by side as one matrix, and fill its gaps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Mask
from autok.numeric.parallel import map_blocks

_CACHED_CELLS = 2**15  # a block that stays in the processor's cache while it is transposed
_SAMPLED_CELLS, _FEWEST_SAMPLED = 2**18, 1000


class Filled(NamedTuple):
    """A matrix without gaps."""

    values: Floats  # of the usable rows
    usable: Mask  # for each row given
    imputed: Mask | None  # for each usable row


def side_by_side(columns: Sequence[Floats]) -> Floats:
    values = np.empty((len(columns[0]), len(columns)))
    step = max(512, _CACHED_CELLS // len(columns))

    def fill(rows: slice) -> None:
        for start in range(rows.start, rows.stop, step):
            part = slice(start, min(start + step, rows.stop))
            values[part] = np.array([column[part] for column in columns]).T

    map_blocks(fill, len(values), min(len(columns), 64))
    return values


def complete_columns(values: Floats) -> Mask:
    """Which columns hold neither NaN nor infinity. Either would spoil a sum, which is the quickest test."""

    def sums(rows: slice) -> Mask:
        with np.errstate(all="ignore"):
            return np.asarray(np.isfinite(np.einsum("ij->j", values[rows])))

    return np.asarray(np.all(map_blocks(sums, *values.shape), axis=0))


def medians(values: Floats, complete: Mask) -> Floats:
    """Exact where there are gaps to fill. The other columns' serve only new rows, so a sample will do."""
    typical = np.zeros(len(complete))
    if complete.any():
        typical[complete] = _middle(np.sort(_sample(values).T[complete]).T)
    for position in np.flatnonzero(~complete):
        column = values[:, position]
        present = np.sort(column[np.isfinite(column)])
        typical[position] = _middle(present) if len(present) else 0
    return typical + 0.0  # so that no zero is negative


def _sample(values: Floats) -> Floats:
    """Every row of a small table; otherwise rows chosen by their content, whatever their order."""
    size = max(_FEWEST_SAMPLED, _SAMPLED_CELLS // values.shape[1])
    if len(values) <= size:
        return values
    from autok.preprocess.sampling import proportional_rows, row_keys

    keys = row_keys(values, 0)
    rows = np.flatnonzero(keys < np.uint64(2**64 * size // len(keys)))
    # Copies share a key, so a much repeated row upsets this count, and only sorting gives it its due.
    return values[rows if abs(len(rows) - size) < size / 10 else proportional_rows(keys, None, size)]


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
