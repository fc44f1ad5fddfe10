"""Lay columns side by side as one matrix."""

from collections.abc import Sequence

import numpy as np

from autok.numeric.arrays import Floats
from autok.numeric.parallel import map_blocks

_CACHED_CELLS = 2**15  # a block that stays in the processor's cache while it is transposed
_FEWEST_BLOCK_ROWS = 512  # or slicing each column would take longer than copying it
_WIDEST_TASK = 64  # columns that count towards a thread's share, so that a wide table's shares stay long


def column_stack(columns: Sequence[Floats]) -> Floats:
    values = np.empty((len(columns[0]), len(columns)))
    step = max(_FEWEST_BLOCK_ROWS, _CACHED_CELLS // len(columns))

    def fill(rows: slice) -> None:
        for start in range(rows.start, rows.stop, step):
            part = slice(start, min(start + step, rows.stop))
            values[part] = np.array([column[part] for column in columns]).T

    map_blocks(fill, len(values), min(len(columns), _WIDEST_TASK))
    return values


def is_finite(values: Floats) -> bool:
    """False if any cell is NaN or infinite. Either would spoil a sum, which is the quickest test."""

    def sums(rows: slice) -> bool:
        with np.errstate(all="ignore"):
            return bool(np.isfinite(np.einsum("ij->", values[rows])))

    return all(map_blocks(sums, *values.shape))
