"""Measure rows against every centre, a tile of rows at a time. Float32 and float64 are both served."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
from autok.numeric.simd import TILE_BYTES, if_less, load_row, multiply_add, spread, store_row, subtract

# The rows of the matrix that `nearest_two` returns.
INDEX, NEAREST, SECOND = range(3)


@kernel
def new_tile(points: Floats, height: int | np.intp) -> Floats:
    """Room for `height` vectors in the precision of `points`."""
    return np.empty((height, TILE_BYTES // points.itemsize), points.dtype)


@kernel
def fill_tile(tile: Floats, points: Floats, rows: Ints, start: int) -> int:
    """Copy the next `rows` from `start`, one to a lane, and count them. The last fills any spare lanes."""
    lanes = TILE_BYTES // points.itemsize
    for lane in range(0, lanes, 4):
        last = len(rows) - 1
        a, b = np.uintp(rows[min(start + lane, last)]), np.uintp(rows[min(start + lane + 1, last)])
        c, d = np.uintp(rows[min(start + lane + 2, last)]), np.uintp(rows[min(start + lane + 3, last)])
        for column in range(points.shape[1]):
            four = points[a, column], points[b, column], points[c, column], points[d, column]
            for offset in range(4):
                tile[column, lane + offset] = four[offset]
    return min(lanes, len(rows) - start)


@kernel
def _scan_tile(tile: Floats, centres: Floats, found: Floats) -> None:
    """Find each lane's nearest centre, the first on a tie, and its two least squared distances."""
    index, nearest, second = spread(tile, 0.0), spread(tile, np.inf), spread(tile, np.inf)
    stop = len(centres)
    for first in range(0, stop, 4):
        a, b = np.uintp(first), np.uintp(min(first + 1, stop - 1))
        c, d = np.uintp(min(first + 2, stop - 1)), np.uintp(min(first + 3, stop - 1))
        to_a = to_b = to_c = to_d = spread(tile, 0.0)
        for column in range(centres.shape[1]):
            cells = load_row(tile, column)
            gap = subtract(cells, spread(tile, centres[a, column]))
            to_a = multiply_add(gap, gap, to_a)
            gap = subtract(cells, spread(tile, centres[b, column]))
            to_b = multiply_add(gap, gap, to_b)
            gap = subtract(cells, spread(tile, centres[c, column]))
            to_c = multiply_add(gap, gap, to_c)
            gap = subtract(cells, spread(tile, centres[d, column]))
            to_d = multiply_add(gap, gap, to_d)
        four = to_a, to_b, to_c, to_d
        for offset in range(4):
            if first + offset < stop:
                distance = four[offset]
                loser = if_less(distance, nearest, nearest, distance)
                second = if_less(loser, second, loser, second)
                index = if_less(distance, nearest, spread(tile, first + offset), index)
                nearest = if_less(distance, nearest, distance, nearest)
    store_row(found, INDEX, index)
    store_row(found, NEAREST, nearest)
    store_row(found, SECOND, second)


@kernel
def nearest_two(points: Floats, rows: Ints, centres: Floats) -> Floats:
    """A column for each of `rows` (int32): its nearest centre, and its two least squared distances."""
    tile, found = new_tile(points, points.shape[1]), new_tile(points, np.intp(3))
    answers = np.empty((3, len(rows)), points.dtype)
    for start in range(0, len(rows), tile.shape[1]):
        count = fill_tile(tile, points, rows, start)
        _scan_tile(tile, centres, found)
        for part in range(3):
            for lane in range(count):
                answers[part, np.uintp(start + lane)] = found[part, lane]
    return answers
