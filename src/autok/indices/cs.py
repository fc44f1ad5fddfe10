"""The CS measure (Chou, Su and Lai 2004); lower is better.

Each cluster's spread is the mean, over its rows, of the distance to the farthest row of that cluster.
CS is the sum of the spreads over the sum of the distances from each cluster's mean to the nearest other.
"""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autok.errors import InputError
from autok.indices.scatter import measure_scatter
from autok.numeric.arrays import Floats, Ints
from autok.numeric.distances import gaps_between
from autok.numeric.parallel import parallel_map

_ALWAYS_EXACT_ROWS = 5000  # even all pairs of so few rows are cheap
_WORK = 4e8  # multiply-adds that an exact score may take before it is estimated instead
_PAIR_OVERHEAD = 16  # what a pair of rows costs besides its columns, in the same unit
_MANY_ROWS = 100_000
_WIDE = 128  # columns
_SAMPLED_ROWS = 96  # an estimate averages these, spaced evenly by distance from the cluster's mean
_OUTER_ROWS = 400  # a row's farthest partner is nearly always among the outermost
_FIRST_CHUNK, _LARGEST_CHUNK, _BLOCK_CELLS = 32, 512, 2**17  # most rows settle in the first chunk


def cs_score(X: ArrayLike, labels: ArrayLike) -> float:
    """The exact CS of a partition; lower is better, and infinite if all cluster means coincide.

    `labels` holds one number or name for each row of `X`; rows labelled -1 are noise and are left out.
    Memory is O(n d). Time is O(n² d) at worst, and near-linear for a few columns.
    """
    points, names = _as_matrix(X), np.asarray(labels)
    if names.shape != (len(points),):
        raise InputError(f"labels must hold one label for each of the {len(points)} rows", field="labels")
    clustered = names != -1
    if len(bad := np.flatnonzero(clustered & ~np.isfinite(points).all(axis=1))):
        raise InputError(
            f"X: row {bad[0] + 1} has a missing or infinite value", field="X", row=int(bad[0]) + 1
        )
    clusters, numbers = _number(names[clustered])
    if len(clusters) < 2:
        raise InputError("CS needs at least two clusters besides noise (-1)", field="labels")
    # CS ignores the origin and the unit, so take the ones that keep the most precision.
    points = points[clustered]
    points -= points[0].copy()
    np.ldexp(points, -np.frexp(max(points.max(), -points.min()))[1], out=points)
    return _cs(points, numbers, math.inf)[0]


def estimate_cs(points: Floats, labels: Ints) -> tuple[float, bool]:
    """CS without noise (-1), and whether it is an estimate: exact while that is cheap, else O(n d)."""
    return _cs(points, labels, math.inf if len(points) <= _ALWAYS_EXACT_ROWS else _WORK)


def _number(names: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    with suppress(TypeError):  # mixed types cannot be sorted
        if (names == names).all():  # NaN differs from itself
            return np.unique(names, return_inverse=True)
    raise InputError("labels must be all numbers or all text, with none missing", field="labels")


def _as_matrix(X: ArrayLike) -> Floats:
    try:
        points = np.asarray(X, np.float64)
    except (TypeError, ValueError) as invalid:
        raise InputError("X must be rows of numbers, all of one length", field="X") from invalid
    if points.ndim not in (1, 2) or points.size == 0:
        raise InputError("X must have at least one row and one column, and no third axis", field="X")
    return points.reshape(len(points), -1)


def _cs(points: Floats, labels: Ints, work: float) -> tuple[float, bool]:
    labels, sizes, means, radii = measure_scatter(points, labels)
    # The narrowest type sorts by radix, in linear time.
    by_cluster = np.argsort(labels.astype(np.min_scalar_type(-len(sizes) - 1)), kind="stable")
    clusters = np.split(by_cluster[len(labels) - sizes.sum() :], np.cumsum(sizes)[:-1])
    pairs_a_row = work / (points.shape[1] + _PAIR_OVERHEAD) / sizes.sum()

    def measure(cluster: int) -> tuple[float, bool]:
        """The cluster's spread, and whether it is an estimate."""
        members, mean = clusters[cluster], means[cluster]
        small = len(members) <= _OUTER_ROWS
        if small or pairs_a_row >= _FIRST_CHUNK:
            rows = points[members] - mean
            farthest = _farthest(rows, rows, math.inf if small else pairs_a_row * len(members))
            if farthest is not None:
                return float(farthest.mean()), False
        sampled, outer = _sample_by_radius(members, radii[members])
        farthest = _farthest(points[sampled] - mean, points[np.union1d(sampled, outer)] - mean, math.inf)
        assert farthest is not None
        return float(farthest.mean()), True

    # Threads pay only where the products or the sorts are long.
    is_large = points.shape[1] >= _WIDE or len(points) >= _MANY_ROWS
    measures = parallel_map(measure, range(len(means))) if is_large else list(map(measure, range(len(means))))
    spread, estimated = sum(spread for spread, _ in measures), any(rough for _, rough in measures)
    separation = sum(float(gaps_between(means, cluster).min()) for cluster in range(len(means)))
    return spread / separation if separation > 0 else math.inf, estimated


def _sample_by_radius(members: Ints, radii: Floats) -> tuple[Ints, Ints]:
    """Rows at evenly spaced ranks of distance from the mean, and the outermost rows."""
    ranks = ((np.arange(_SAMPLED_ROWS) + 0.5) * len(members) / _SAMPLED_ROWS).astype(int)
    outwards = members[np.argsort(radii)]
    return outwards[ranks], outwards[-_OUTER_ROWS:]


def _farthest(rows: Floats, others: Floats, most_pairs: float) -> Floats | None:
    """The distance from each of `rows` to the farthest of `others`; none if that takes over `most_pairs`.

    Both are centred on their cluster's mean. `others` are tried from the outermost in, and a row is
    settled once its radius plus theirs cannot exceed the distance already found.
    """
    squares, other_squares = np.einsum("ij,ij->i", rows, rows), np.einsum("ij,ij->i", others, others)
    radii = np.sqrt(squares)
    inwards = np.argsort(-other_squares)
    farthest, unsettled = np.zeros(len(rows)), np.arange(len(rows))
    start, size = 0, _FIRST_CHUNK
    while start < len(others):
        chunk = inwards[start : start + size]
        unsettled = unsettled[radii[unsettled] + np.sqrt(other_squares[chunk[0]]) > farthest[unsettled]]
        if not len(unsettled):
            break
        most_pairs -= len(chunk) * len(unsettled)
        if most_pairs < 0:
            return None
        doubled, step = -2 * others[chunk], _BLOCK_CELLS // size
        for first in range(0, len(unsettled), step):
            block = unsettled[first : first + step]
            reach = doubled @ rows[block].T
            reach += other_squares[chunk, None]
            found = np.sqrt(np.maximum(reach.max(axis=0) + squares[block], 0))
            farthest[block] = np.maximum(farthest[block], found)
        start, size = start + size, min(4 * size, _LARGEST_CHUNK)
    return farthest
