"""Each cluster's mean and spread in each column, over the values that its rows state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, read_only
from autok.numeric.packing import Packed
from autok.numeric.parallel import map_blocks, map_columns
from autok.preprocess.layout import Layout

_GUIDE_ROWS = 3000  # give a rough mean to all but a rare cluster
_MOST_CANCELLED = 1e4  # a squared offset this many times the variance costs it four digits
_ROUNDING = 1e-15  # a spread this small beside the values is left over from summing a constant


@dataclass(frozen=True)
class ClusterMoments:
    """Clusters by columns. Where no weight is stated, the mean and the spread are NaN."""

    weights: Packed
    means: Packed
    spreads: Packed

    def __add__(self, other: Self) -> Self:
        """Those of both sets of rows together."""
        weights = self.weights + other.weights
        share = np.nan_to_num(ratio(other.weights, weights))
        own = np.where(self.weights > 0, self.means, other.means)
        theirs = np.where(other.weights > 0, other.means, own)
        unit = power_of_two(np.fmax.reduce([abs(own), abs(theirs), self.spreads, other.spreads]))
        gap = theirs / unit - own / unit
        first, second = (np.nan_to_num(each.spreads / unit) ** 2 for each in (self, other))
        spreads = np.sqrt((1 - share) * first + share * second + share * (1 - share) * gap**2)
        return type(self)(weights, own + share * gap * unit, np.where(spreads < _ROUNDING, 0, spreads) * unit)

    def __getitem__(self, columns: slice | Ints) -> Self:
        return type(self)(*(part[:, columns] for part in vars(self).values()))

    @classmethod
    def side_by_side(cls, moments: Sequence[Self]) -> Self:
        return cls(*map(np.hstack, zip(*(vars(each).values() for each in moments), strict=True)))


def feature_moments(values: Floats, layout: Layout, labels: Ints, weights: Floats, k: int) -> ClusterMoments:
    """A category has those of each level's indicator."""
    moments = measure_moments(values, labels, weights, k)[layout.columns[: layout.starts[-1]]]

    def fill(column: int) -> None:
        levels = slice(*layout.starts[column : column + 2])
        shares = level_shares(values[:, column], layout.levels[column], labels, k, weights)[:, :-1]
        moments.means[:, levels], moments.spreads[:, levels] = shares, np.sqrt(shares * (1 - shares))

    map_columns(fill, np.flatnonzero(layout.levels).tolist(), len(values))
    return moments


def measure_moments(values: Floats, labels: Ints, weights: Floats, k: int) -> ClusterMoments:
    """Sums are taken about the means of some of the rows, so a constant has a spread of exactly 0.

    Only where those are a poor guess does it take further passes over all rows.
    """
    zeros = np.zeros((k, values.shape[1]))
    for rows in (np.arange(0, len(values), 1 + len(values) // _GUIDE_ROWS), slice(None)):
        seen, rough, _, magnitude = _averages(values[rows], labels[rows], weights[rows], zeros, zeros + 1)
        # Working in a power of two near each magnitude keeps squares finite and loses nothing.
        unit, rough = power_of_two(magnitude), np.nan_to_num(rough)
        stated, first, second, _ = _averages(values, labels, weights, rough / unit, 1 / unit)
        with np.errstate(over="ignore", invalid="ignore"):
            variances = np.maximum(second - first**2, 0)
            precise = np.isfinite(second) & (first**2 <= _MOST_CANCELLED * variances + _ROUNDING**2)
        if ((stated == 0) | (precise & (seen > 0))).all():
            break
    spreads = np.sqrt(variances)
    return ClusterMoments(stated, rough + first * unit, np.where(spreads < _ROUNDING, 0, spreads) * unit)


def power_of_two(magnitudes: Floats) -> Floats:
    """The greatest that is no more than each magnitude, and has a finite inverse."""
    return np.asarray(np.ldexp(1.0, np.frexp(np.fmax(magnitudes, np.finfo(float).tiny))[1] - 1))


def level_shares(codes: Floats, n_levels: int, labels: Ints, k: int, weights: Floats) -> Floats:
    """The weight of each cluster's rows at each level, then at all later codes, over that which is stated."""
    width = n_levels + 2  # a gap is counted last, and noise first
    places = np.fmin(codes, n_levels).astype(np.intp) + np.isnan(codes) + (labels + 1) * width
    counts = np.bincount(places, weights, (k + 1) * width).astype(float).reshape(k + 1, width)[1:, :-1]
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def ratio(amounts: Floats, weights: Floats) -> Floats:
    """NaN where there is no weight."""
    return amounts / np.where(weights > 0, weights, np.nan)


def _averages(values: Floats, labels: Ints, weights: Floats, origins: Floats, factors: Floats) -> Floats:
    labels = labels.astype(np.int32, copy=False)

    def add(rows: slice) -> Floats:
        return _power_sums(read_only(values[rows]), labels[rows], weights[rows], origins, factors)

    # Blocks hold many more rows than there are clusters, or their sums would outweigh the data.
    width = min(values.shape[1], max(1, 2**15 // len(origins)))
    with np.errstate(over="ignore", invalid="ignore"):  # sums that overflow are not used
        sums: Floats = sum(map_blocks(add, len(values), width), np.zeros((4, *origins.shape)))
        sums[1:] = ratio(sums[1:], sums[0])
    return sums


@kernel
def _power_sums(values: Floats, labels: Ints, weights: Floats, origins: Floats, factors: Floats) -> Floats:
    """Each cluster's weighted sums of 1, x, x² and |x|, for x = `value * factor - origin`, less the gaps."""
    shape = origins.shape  # apart, and not as one array, so that the compiler knows them not to overlap
    counts, firsts, seconds, sizes = np.zeros(shape), np.zeros(shape), np.zeros(shape), np.zeros(shape)
    for row in range(len(values)):
        cluster, weight = labels[row], weights[row]
        if cluster >= 0 and weight > 0:
            for column in range(values.shape[1]):
                x = values[row, column] * factors[cluster, column] - origins[cluster, column]
                counted, x = (0.0, 0.0) if np.isnan(x) else (weight, x)  # no branch, so that it vectorises
                counts[cluster, column] += counted
                firsts[cluster, column] += weight * x
                seconds[cluster, column] += weight * x * x
                sizes[cluster, column] += weight * abs(x)
    return np.stack((counts, firsts, seconds, sizes))
