"""Where the rows of a batch or a sample lie in the whole table, counted from 0."""

import numpy as np

from autok.numeric.arrays import Ints

Positions = int | Ints  # that of the first row, if the others follow it; or else each row's


def positions_at(positions: Positions, rows: Ints) -> Ints:
    return np.add(rows, positions, dtype=np.int64) if isinstance(positions, int) else positions[rows]
