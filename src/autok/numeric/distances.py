"""Distances between all pairs of rows, a block at a time, from float64 matrix products."""

from collections.abc import Callable

import numpy as np

from autok.numeric.arrays import Floats
from autok.numeric.jit import kernel
from autok.numeric.parallel import map_blocks

_CENTRING_ROWS = 15  # their median is near enough to the middle, and ignores an outlier
_CACHED_SHARE = 4  # blocks a quarter of the usual size stay in the cache between product and root
_WIDE = 64  # from this many columns the product is most of the work, and larger blocks serve it better


def for_distance_blocks(points: Floats, use: Callable[[slice, Floats], None]) -> None:
    """Call `use(rows, distances)` for blocks of rows, with their float32 distances to every row."""
    # Products lose precision far from the origin, and one outlier would drag a mean there.
    centred = points - np.median(points[:: max(1, len(points) // _CENTRING_ROWS)], axis=0)
    squares = np.einsum("ij,ij->i", centred, centred, dtype=np.float64)
    centred = centred.astype(np.float64, copy=False)

    def measure(rows: slice) -> None:
        use(rows, _from_products(centred[rows] @ centred.T, squares, rows.start))

    map_blocks(measure, len(points), len(points) * (_CACHED_SHARE if points.shape[1] < _WIDE else 1))


def distance_matrix(points: Floats) -> Floats:
    """The float32 distance between each pair of rows. O(n²) memory: for samples only."""
    matrix = np.empty((len(points), len(points)), np.float32)
    for_distance_blocks(points, matrix.__setitem__)
    return matrix


@kernel
def _from_products(products: Floats, squares: Floats, first_row: int) -> Floats:
    distances = np.empty(products.shape, np.float32)
    for row in range(len(products)):
        own = squares[first_row + row]
        for other in range(len(squares)):
            square = own + squares[other] - 2 * products[row, other]
            # Anything smaller is the rounding error of two equal rows.
            distances[row, other] = np.sqrt(np.float32(square if square > 1e-14 * own else 0.0))
    return distances


def gaps_between(means: Floats, cluster: int) -> Floats:
    """The distance from one cluster's mean to each mean; infinite to itself."""
    gaps: Floats = np.sqrt(((means - means[cluster]) ** 2).sum(axis=1))
    gaps[cluster] = np.inf
    return gaps
