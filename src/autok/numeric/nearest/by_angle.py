"""Each unit vector's nearest others, among tens of thousands."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, unit_length
from autok.numeric.nearest.neighbours import Neighbours, keep_closest, nearest_neighbours
from autok.numeric.parallel import parallel_map

_EXACT_ROWS = 4000  # up to here, comparing all pairs is as quick
_ROWS_A_CELL, _PROBES = 200, 6
_STEPS = 2  # of k-means; the cells need only keep near rows together
_QUERIES = 4000  # rows to a thread, so that each cell meets a few hundred at once


def neighbours_by_angle(units: Floats, count: int) -> Neighbours:
    """For float32 rows of length 1, in random order. Many rows are searched through an inverted file.

    That divides them into cells by k-means, and compares each with the rows of its few nearest cells alone.
    """
    if len(units) <= _EXACT_ROWS:
        return nearest_neighbours(units, count)
    centres = units[::_ROWS_A_CELL]
    for _ in range(_STEPS):
        labels = (units @ centres.T).argmax(axis=1)
        centres = unit_length(cluster_means(units, labels, len(centres)).astype(np.float32))
    products = units @ centres.T
    probed = products >= np.partition(products, -_PROBES, axis=1)[:, -_PROBES, None]
    labels = products.argmax(axis=1)
    members = [np.flatnonzero(labels == cell).astype(np.int32) for cell in range(len(centres))]
    cells = [units[rows] for rows in members]
    # A row whose cells are all but empty keeps these arbitrary neighbours, as far away as can be.
    indices = ((np.arange(1, len(units) + 1)[:, None] + np.arange(count)) % len(units)).astype(np.int32)
    gaps, halves = np.full(indices.shape, 1.5, np.float32), np.full(len(units), 0.5, np.float32)

    def search(start: int) -> None:
        for cell, others in enumerate(members):
            rows: Ints = (start + np.flatnonzero(probed[start : start + _QUERIES, cell])).astype(np.int32)
            keep_closest(units[rows] @ cells[cell].T, rows, others, halves[: len(others)], indices, gaps)

    parallel_map(search, range(0, len(units), _QUERIES))
    return Neighbours.of(indices, np.sqrt(2 * np.maximum(gaps + 0.5, 0)))
