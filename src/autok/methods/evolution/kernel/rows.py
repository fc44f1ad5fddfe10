"""The rows that a search scores its candidates on, laid out for compiled code."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from autok.numeric.arrays import Floats, Ints
from autok.numeric.distances import for_distance_blocks
from autok.numeric.pca import principal_axes
from autok.numeric.simd import LANES, padded
from autok.preprocess.sampling import Keys

_WIDEST, _PRINCIPAL_AXES = 128, 64  # every column is a gene of every centre, so wider data is projected


class Rows(NamedTuple):
    """Rows come in blocks of `LANES`. A set of rows is an integer for each block, with a bit for each row."""

    points: Floats  # rows x columns
    tiles: Floats  # for each block, its columns one after another
    block_sums: Floats  # blocks x columns
    distances: Floats  # rows x rows
    everyone: Ints  # the set of all rows
    distinct: Ints  # one row for each different point
    width: int


@dataclass(frozen=True)
class Layout:
    """`Rows`, and the way back from their coordinates to the problem's space."""

    rows: Rows
    origin: Floats
    unit: float
    axes: Floats | None  # the principal axes that very wide data was projected on

    @property
    def points(self) -> Floats:
        return self.rows.points[:, : self.rows.width]

    def to_space(self, centres: Floats) -> Floats:
        centres = centres.astype(np.float64) * self.unit
        return self.origin + (centres if self.axes is None else centres @ self.axes)


def lay_out(points: Floats, keys: Keys) -> Layout:
    """Overwrites `points`: the kernels take them centred, within ±1 and at most `_WIDEST` columns wide."""
    origin = points.mean(axis=0)
    points -= origin
    unit = 2.0 ** np.frexp(np.abs(points).max())[1]
    points /= unit
    axes = principal_axes(points, _PRINCIPAL_AXES)[0].T if points.shape[1] > _WIDEST else None
    return Layout(_in_blocks(points, points if axes is None else points @ axes.T, keys), origin, unit, axes)


def _in_blocks(points: Floats, searched: Floats, keys: Keys) -> Rows:
    # With neighbours in one block, a cluster touches few blocks and a repair redoes few.
    order = KDTree(searched, leafsize=LANES // 2).indices
    n_rows, width = searched.shape
    n_blocks = math.ceil(n_rows / LANES)
    by_row, tiles, distances = padded(n_rows, width), padded(n_blocks, width * LANES), padded(n_rows, n_rows)
    by_row[:, :width] = searched[order]
    block, lane = np.divmod(np.arange(n_rows), LANES)
    tiles.reshape(n_blocks, width, LANES)[block, :, lane] = searched[order]
    block_sums = np.add.reduceat(by_row, np.arange(0, n_rows, LANES))
    for_distance_blocks(points[order], distances[:, :n_rows].__setitem__)
    everyone = (1 << np.bincount(block)) - 1
    distinct = np.unique(keys[order], return_index=True)[1]
    return Rows(by_row, tiles, block_sums, distances, everyone, distinct, width)
