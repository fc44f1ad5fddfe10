"""Time the nearest-centre scan that is built on `autok.numeric.simd` beside plain numba loops, on one core.

    python benchmarks/simd.py

The plain loops are compiled with the same options. One runs along the columns; the other along the centres,
which the compiler can vectorise however few the columns are. The ratio is to the faster of the two.
"""

import time
import timeit
from functools import partial
from itertools import product

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
from autok.numeric.nearest.scan import INDEX, NEAREST, SECOND, nearest_two

ROWS = 20_000
COLUMNS, CENTRES = (2, 16, 128), (5, 50)
REPEATS = 9


@kernel
def along_columns(points: Floats, rows: Ints, centres: Floats) -> Floats:
    found = np.empty((3, len(rows)), points.dtype)
    for place in range(len(rows)):
        row = np.uintp(rows[place])
        index, nearest, second = 0, np.float32(np.inf), np.float32(np.inf)
        for centre in range(len(centres)):
            square = np.float32(0)
            for column in range(points.shape[1]):
                gap = points[row, column] - centres[centre, column]
                square += gap * gap
            index = centre if square < nearest else index
            nearest, second = min(nearest, square), min(second, max(nearest, square))
        found[INDEX, place], found[NEAREST, place], found[SECOND, place] = index, nearest, second
    return found


@kernel
def along_centres(points: Floats, rows: Ints, centres: Floats) -> Floats:
    found, squares = np.empty((3, len(rows)), points.dtype), np.empty(len(centres), points.dtype)
    by_column = np.ascontiguousarray(centres.T)
    for place in range(len(rows)):
        row = np.uintp(rows[place])
        squares[:] = 0
        for column in range(points.shape[1]):
            cell = points[row, column]
            for centre in range(len(squares)):
                gap = cell - by_column[column, centre]
                squares[centre] += gap * gap
        index, nearest, second = 0, np.float32(np.inf), np.float32(np.inf)
        for centre in range(len(squares)):
            square = squares[centre]
            index = centre if square < nearest else index
            nearest, second = min(nearest, square), min(second, max(nearest, square))
        found[INDEX, place], found[NEAREST, place], found[SECOND, place] = index, nearest, second
    return found


def main() -> None:
    print("| type | columns | centres | simd | along columns | along centres | ratio |")
    print("| --- " * 7 + "|")
    rng, rows = np.random.default_rng(0), np.arange(ROWS, dtype=np.int32)
    for dtype, width, k in product(("float32", "float64"), COLUMNS, CENTRES):
        points, centres = (rng.normal(size=(count, width)).astype(dtype) for count in (ROWS, k))
        scans = [partial(scan, points, rows, centres) for scan in (nearest_two, along_columns, along_centres)]
        own, *plain = (scan() for scan in scans)  # also compiles them
        for answers in plain:
            np.testing.assert_allclose(answers[NEAREST:], own[NEAREST:], rtol=1e-4)
        seconds = [min(timeit.Timer(scan, timer=time.thread_time).repeat(REPEATS, 1)) for scan in scans]
        cells = " | ".join(f"{each * 1e3:.2f} ms" for each in seconds)
        print(f"| {dtype} | {width} | {k} | {cells} | {min(seconds[1:]) / seconds[0]:.1f}x |")


if __name__ == "__main__":
    main()
