"""The lowest and highest value of each number column."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autok.numeric.arrays import Floats
from autok.numeric.parallel import map_blocks
from autok.tables.infer.identifiers import Range
from autok.tables.infer.numbers import Numbers
from autok.tables.table import Table

_LINE_CELLS = 1024  # numpy reduces a line at a time, and is slow on short ones


def extremes(table: Table, found: Mapping[int, Numbers]) -> dict[int, Range]:
    """NaN for a column with gaps."""
    if not isinstance(cells := table.cells, np.ndarray):
        return {p: (float(numbers.values.min()), float(numbers.values.max())) for p, numbers in found.items()}
    # An array's columns are strided, and slow to take one by one.
    ends = np.concatenate(map_blocks(lambda rows: _block_ends(cells[rows]), *cells.shape), dtype=np.float64)
    return dict(enumerate(zip(ends.min(axis=0).tolist(), ends.max(axis=0).tolist(), strict=True)))


def stated_extremes(values: Floats) -> Range:
    """Of the values that are not missing."""
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))


def _block_ends(block: NDArray[Any]) -> NDArray[Any]:
    """A few rows that have the same extremes as `block`."""
    width = block.shape[1]
    joined = max(1, _LINE_CELLS // width) if block.flags.c_contiguous else 1
    whole = len(block) // joined * joined
    if whole:
        lines = block[:whole].reshape(-1, joined * width)
        block = np.vstack([*(end.reshape(-1, width) for end in (lines.min(0), lines.max(0))), block[whole:]])
    return np.array([block.min(axis=0), block.max(axis=0)])
