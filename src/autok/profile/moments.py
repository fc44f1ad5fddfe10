"""Each cluster's mean and spread in each column, over the values that its rows state."""

from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks

_ROUNDING = 1e-15  # a spread this small beside the values is left over from summing a constant


class ClusterMoments(NamedTuple):
    """Clusters by columns. Where no weight is stated, the mean and the spread are NaN."""

    weights: Floats
    means: Floats
    spreads: Floats


def measure_moments(values: Floats, labels: Ints, k: int, weights: Floats) -> ClusterMoments:
    """The second pass is taken about the first one's means, so a constant has a spread of exactly 0."""
    shape = (k, values.shape[1])
    stated, rough, _, magnitude = _averages(values, labels, weights, np.zeros(shape), np.ones(shape))
    # Working in a power of two near each magnitude keeps squares finite and loses nothing.
    unit = power_of_two(magnitude)
    _, first, second, _ = _averages(values, labels, weights, rough / unit, 1 / unit)
    spreads = np.sqrt(np.maximum(second - first**2, 0))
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
    with np.errstate(over="ignore"):  # of squares that the first pass has no use for
        sums: Floats = np.sum(map_blocks(add, len(values), width), axis=0)
        sums[1:] = ratio(sums[1:], sums[0])
    return sums


@kernel
def _power_sums(values: Floats, labels: Ints, weights: Floats, origins: Floats, factors: Floats) -> Floats:
    """Each cluster's weighted sums of 1, x, x² and |x|, for x = `value * factor - origin`, less the gaps."""
    sums = np.zeros((4, *origins.shape))
    for row in range(len(values)):
        cluster, weight = labels[row], weights[row]
        if cluster >= 0 and weight > 0:
            for column in range(values.shape[1]):
                x = values[row, column] * factors[cluster, column] - origins[cluster, column]
                if not np.isnan(x):
                    sums[0, cluster, column] += weight
                    sums[1, cluster, column] += weight * x
                    sums[2, cluster, column] += weight * x * x
                    sums[3, cluster, column] += weight * abs(x)
    return sums
