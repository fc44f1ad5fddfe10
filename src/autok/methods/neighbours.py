"""Each point's nearest neighbours, read from a distance matrix."""

import numpy as np

from autok.arrays import Floats, Ints
from autok.parallel import map_blocks


def nearest_neighbours(distances: Floats, count: int) -> tuple[Ints, Floats]:
    """The `count` nearest other points, nearest first, and the distances to them, all above zero."""

    def search(rows: slice) -> Ints:
        block = distances[rows].copy()
        block[np.arange(len(block)), np.arange(rows.start, rows.stop)] = np.inf
        near = np.argpartition(block, count - 1, axis=1)[:, :count]
        return np.take_along_axis(near, np.take_along_axis(block, near, 1).argsort(axis=1, kind="stable"), 1)

    neighbours = np.concatenate(map_blocks(search, *distances.shape))
    gaps = np.take_along_axis(distances, neighbours, 1).astype(np.float64)
    return neighbours, np.maximum(gaps, 1e-6 * (np.median(gaps) or gaps.max() or 1))
