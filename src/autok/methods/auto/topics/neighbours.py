"""Each unit vector's nearest others, among tens of thousands."""

import math

import numpy as np

from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_means, unit_length
from autok.numeric.nearest.neighbours import Neighbours, keep_closest, nearest_neighbours
from autok.numeric.parallel import map_blocks, parallel_map

_FEW_ROWS = 1000  # for fewer, no way is quicker than the plain one
_EXACT_ROWS = 4000  # up to here, comparing all pairs is about as quick as an inverted file
_BLOCKS = 4  # a power of two; the products of two blocks then stay in the cache
_ROWS_A_CELL, _PROBES = 200, 6
_STEPS = 2  # of k-means; the cells need only keep near rows together
_QUERIES = 4000  # the most rows to a thread, so that each cell meets a few hundred at once


def neighbours_by_angle(units: Floats, count: int) -> Neighbours:
    """For float32 rows of length 1, in random order. Among many rows, a few of the nearest are missed."""
    if len(units) <= _FEW_ROWS:
        return nearest_neighbours(units, count)
    lists = _Lists(len(units), count)
    (_compare_all if len(units) <= _EXACT_ROWS else _compare_near_cells)(units, lists)
    return Neighbours.of(lists.indices, np.sqrt(2 * np.maximum(lists.gaps + 0.5, 0)))


class _Lists:
    """The nearest rows so far. A gap is a half less the cosine."""

    def __init__(self, size: int, count: int) -> None:
        self.rows, self._halves = np.arange(size, dtype=np.int32), np.full(size, 0.5, np.float32)
        # A row that meets too few others keeps these arbitrary neighbours, as far away as can be.
        self.indices: Ints = (np.add.outer(self.rows, np.arange(1, count + 1)) % size).astype(np.int32)
        self.gaps = np.full((size, count), 1.5, np.float32)

    def offer(self, products: Floats, rows: Ints, others: Ints) -> None:
        keep_closest(products, rows, others, self._halves[: len(others)], self.indices, self.gaps)


def _compare_all(units: Floats, lists: _Lists) -> None:
    """Long rows spend their time on the products, so those of two blocks are taken once and serve both."""
    rows, vectors = np.array_split(lists.rows, _BLOCKS), np.array_split(units, _BLOCKS)

    def compare(pair: tuple[int, int]) -> None:
        one, other = pair
        products = vectors[one] @ vectors[other].T
        lists.offer(products, rows[one], rows[other])
        if one != other:
            lists.offer(products.T.copy(), rows[other], rows[one])

    for turn in range(_BLOCKS):  # no block is in two pairs of a turn, so threads never write to one list
        parallel_map(compare, [(one, one ^ turn) for one in range(_BLOCKS) if one <= one ^ turn])


def _compare_near_cells(units: Floats, lists: _Lists) -> None:
    """An inverted file: k-means divides the rows into cells, and each row meets those of its nearest few."""
    homes, probed = _find_cells(units)

    def search_own(cell: int) -> tuple[Ints, Floats]:
        """This comes first, since it finds most neighbours, and then few rows of other cells get in."""
        members = lists.rows[homes == cell]
        vectors = units[members]
        lists.offer(vectors @ vectors.T, members, members)
        return members, vectors

    cells = parallel_map(search_own, range(probed.shape[1]))

    def search_others(queries: Ints) -> None:
        for (members, vectors), is_probed in zip(cells, probed[queries].T, strict=True):
            rows = queries[is_probed]
            lists.offer(units[rows] @ vectors.T, rows, members)

    parts = 2 * math.ceil(len(units) / (2 * _QUERIES))  # an even number, for two cores
    parallel_map(search_others, np.array_split(lists.rows, parts))


def _find_cells(units: Floats) -> tuple[Ints, Mask]:
    """Each row's own cell, and the others that it is compared with."""
    products = _products(units, units[::_ROWS_A_CELL])
    for _ in range(_STEPS):
        means = cluster_means(units, products.argmax(axis=1), products.shape[1])
        products = _products(units, unit_length(means.astype(np.float32)))
    homes, probed = products.argmax(axis=1), products >= np.partition(products, -_PROBES)[:, -_PROBES, None]
    probed[np.arange(len(units)), homes] = False
    return homes, probed


def _products(units: Floats, centres: Floats) -> Floats:
    return np.concatenate(map_blocks(lambda rows: units[rows] @ centres.T, *units.shape))
