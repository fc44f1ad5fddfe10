"""Lay columns side by side as one matrix, and find its columns' medians."""

from collections.abc import Sequence

import numpy as np

from autok.numeric.arrays import Floats, Mask
from autok.numeric.parallel import map_blocks

_CACHED_CELLS = 2**15  # a block that stays in the processor's cache while it is transposed
_FEWEST_BLOCK_ROWS = 512  # or slicing each column would take longer than copying it
_WIDEST_TASK = 64  # columns that count towards a thread's share, so that a wide table's shares stay long
_SAMPLED_CELLS, _FEWEST_SAMPLED = 2**18, 1000  # a thousand rows put a median within 2% of the middle rank
_SIZE_TOLERANCE = 0.1  # three standard deviations of the smallest sample's size


def column_stack(columns: Sequence[Floats]) -> Floats:
    values = np.empty((len(columns[0]), len(columns)))
    step = max(_FEWEST_BLOCK_ROWS, _CACHED_CELLS // len(columns))

    def fill(rows: slice) -> None:
        for start in range(rows.start, rows.stop, step):
            part = slice(start, min(start + step, rows.stop))
            values[part] = np.array([column[part] for column in columns]).T

    map_blocks(fill, len(values), min(len(columns), _WIDEST_TASK))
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
    from autok.preprocess.sampling import proportional_rows, row_keys  # loads numba, which clients never need

    keys = row_keys(values, 0)
    rows = np.flatnonzero(keys < np.uint64(2**64 * size // len(keys)))
    # Copies of a row are all in or all out. If that skews the size, the slower sample by sorting is taken.
    return values[
        rows if abs(len(rows) - size) < _SIZE_TOLERANCE * size else proportional_rows(keys, None, size)
    ]


def _middle(ordered: Floats) -> Floats:
    return np.asarray(ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2)
