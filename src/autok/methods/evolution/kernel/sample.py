"""The rows that a search scores its candidates on, laid out for compiled code."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from autok.core.problem import Problem
from autok.methods.evolution.sizes import min_cluster_size
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.numeric.distances import for_distance_blocks
from autok.numeric.pca import principal_axes
from autok.numeric.simd import LANES, padded
from autok.preprocess.sampling import Keys, distinct_rows

_ROWS = 2000
_SILHOUETTE_ROWS = 1000  # every silhouette reads the whole distance matrix
_ROWS_FOR_EACH_CLUSTER = 4
_WIDEST, _PRINCIPAL_AXES = 128, 64
_FEWEST_SAMPLED = 10  # fewer rows than this say little about a cluster's spread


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
class Sample:
    """`Rows`, and the way back from their coordinates to the problem's space."""

    rows: Rows
    origin: Floats
    unit: float
    axes: Floats | None  # the principal axes that very wide data was projected on
    min_cluster_size: int
    notes: list[Note]

    @property
    def points(self) -> Floats:
        return self.rows.points[:, : self.rows.width]

    def to_space(self, centres: Floats) -> Floats:
        centres = centres.astype(np.float64) * self.unit
        return self.origin + (centres if self.axes is None else centres @ self.axes)


def draw_sample(problem: Problem) -> Sample:
    """All rows of small data, else a few thousand: centred, within ±1, and at most 128 columns wide."""
    fewest, most = problem.k_range
    size = _SILHOUETTE_ROWS if problem.spec.objective == "silhouette" else _ROWS
    chosen = problem.sample_rows(max(size, _ROWS_FOR_EACH_CLUSTER * most))
    if len(np.unique(problem.keys[chosen])) < max(2, fewest):  # copies of a few rows crowded out the rest
        chosen = np.concatenate([chosen, np.setdiff1d(distinct_rows(problem.keys, most), chosen)])
    points = problem.space.transform(problem.features.values[chosen])
    origin = points.mean(axis=0)
    points -= origin
    unit = 2.0 ** np.frexp(np.abs(points).max())[1]
    points /= unit
    axes = principal_axes(points, _PRINCIPAL_AXES)[0].T if points.shape[1] > _WIDEST else None
    rows = _lay_out(points, points if axes is None else points @ axes.T, problem.keys[chosen])
    asked = min_cluster_size(problem)
    scaled = max(math.ceil(asked * len(chosen) / problem.n_rows), min(asked, _FEWEST_SAMPLED))
    notes = []
    if len(chosen) < problem.n_rows:
        message = f"The search ran on a sample of {len(chosen):,} rows; every row was then labelled."
        notes.append(Note(code="sampled", message=message))
    if axes is not None:
        message = f"The search placed its centres along the data's {len(axes)} principal axes."
        notes.append(Note(code="projected", message=message))
    return Sample(rows, origin, unit, axes, min(scaled, len(chosen) // fewest), notes)


def _lay_out(points: Floats, searched: Floats, keys: Keys) -> Rows:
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
