"""Each column's spread within and between the clusters, in one pass over the rows."""

from dataclasses import dataclass

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks

_DECIMALS = 4  # what is ranked is rounded first, so that the order of summing cannot reorder it


@dataclass(frozen=True)
class ColumnStatistics:
    """Weighted, in the user's units, without noise rows. Matrices are clusters by columns."""

    shares: Floats
    spreads: Floats
    others_means: Floats
    differences: Floats  # from the other clusters' mean, in overall standard deviations
    overall_mean: Floats
    overall_spread: Floats
    separation: Floats


def measure_columns(labelling: Labelling, typical: Ints) -> ColumnStatistics:
    """Sums are taken about each cluster's `typical` row, so a constant column has a spread of exactly 0."""
    origins = labelling.cells[typical]
    # Working in a power of two near each column's magnitude keeps squares finite and loses nothing.
    unit = np.ldexp(1.0, np.frexp(np.maximum(abs(origins), abs(labelling.centers)).max(axis=0))[1] - 1)
    origins = origins / unit
    sizes, offsets, variances = _about_origins(labelling, origins, unit)
    shares = sizes / sizes.sum()
    means = origins - origins[0] + offsets
    overall = shares @ means
    gaps = means - overall
    between = shares @ gaps**2
    total = between + shares @ variances
    divisor = np.where(total > 0, total, 1.0)
    from_others = gaps / np.where(shares < 1, 1 - shares, 1.0)[:, None]
    return ColumnStatistics(
        shares=shares,
        spreads=np.sqrt(variances) * unit,
        others_means=(origins[0] + means - from_others) * unit,
        differences=(from_others / np.sqrt(divisor)).round(_DECIMALS),
        overall_mean=(origins[0] + overall) * unit,
        overall_spread=np.sqrt(total) * unit,
        separation=(between / divisor).round(_DECIMALS),
    )


def _about_origins(labelling: Labelling, origins: Floats, unit: Floats) -> tuple[Floats, Floats, Floats]:
    """Each cluster's weight, its mean's offset from its origin, and its variance."""
    values, stated = labelling.cells, labelling.problem.features.weights
    labels = labelling.labels.astype(np.int32, copy=False)
    sizes = labelling.sizes.astype(float)
    weights, counted = np.ones(len(labels)), sizes
    if stated is not None:
        weighed = np.bincount(labels + 1, stated, labelling.k + 1)
        # As in `cluster_means`, the rows of a cluster of no weight count alike.
        weights = np.where(weighed[labels + 1] > 0, stated, 1.0)
        counted = np.where(weighed[1:], weighed[1:], sizes)
        sizes = weighed[1:] if weighed[1:].any() else sizes

    def add(rows: slice) -> Floats:
        return _power_sums(read_only(values[rows]), labels[rows], weights[rows], origins, 1 / unit)

    # Blocks hold many more rows than there are clusters, or their sums would outweigh the data.
    width = min(values.shape[1], max(1, 2**15 // labelling.k))
    first, second = np.sum(map_blocks(add, len(values), width), axis=0) / counted[:, None]
    return sizes, first, np.maximum(second - first**2, 0)


@kernel
def _power_sums(values: Floats, labels: Ints, weights: Floats, origins: Floats, factor: Floats) -> Floats:
    """Each cluster's weighted sums of `values * factor - origin`, and of its square."""
    sums = np.zeros((2, len(origins), len(factor)))
    for row in range(len(values)):
        cluster, weight = labels[row], weights[row]
        if cluster >= 0:
            for column in range(len(factor)):
                gap = values[row, column] * factor[column] - origins[cluster, column]
                sums[0, cluster, column] += weight * gap
                sums[1, cluster, column] += weight * gap * gap
    return sums
