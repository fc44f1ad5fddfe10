"""The indices that need only cluster means and distances to them. O(n d) time; noise (-1) is left out."""

from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.distances import gaps_between
from autok.numeric.geometry import cluster_means, cluster_sizes, distances_to_means


class Scatter(NamedTuple):
    """The clusters that have rows, renumbered from 0, and how far each row is from its cluster's mean."""

    labels: Ints
    sizes: Ints
    means: Floats
    radii: Floats  # NaN for noise

    def total(self, by_row: Floats) -> Floats:
        """`by_row` summed for each cluster."""
        return cluster_sizes(self.labels, len(self.sizes), by_row)


def measure_scatter(points: Floats, labels: Ints) -> Scatter:
    points = np.ascontiguousarray(points, np.float64)
    sizes = np.bincount(labels + 1)[1:]
    if not sizes.all():
        labels, sizes = np.append(np.cumsum(sizes > 0) - 1, -1)[labels], sizes[sizes > 0]
    labels = np.ascontiguousarray(labels, np.int32)
    means = cluster_means(points, labels, len(sizes))
    return Scatter(labels, sizes, means, distances_to_means(points, labels, means))


def calinski_harabasz(points: Floats, labels: Ints) -> float:
    """The variance between clusters over that within them (1974); higher is better."""
    scatter = measure_scatter(points, labels)
    _, sizes, means, radii = scatter
    between = sizes @ ((means - np.average(means, axis=0, weights=sizes)) ** 2).sum(axis=1)
    # Clusters of equal rows have no variance: they get the best finite score, which JSON can carry.
    within = max(scatter.total(radii**2).sum(), between * np.finfo(float).eps, np.finfo(float).tiny)
    return float(between * max(1, sizes.sum() - len(sizes)) / (within * (len(sizes) - 1)))


def davies_bouldin(points: Floats, labels: Ints) -> float:
    """The mean over clusters of the worst ratio of two clusters' radii to their gap; lower is better."""
    scatter = measure_scatter(points, labels)
    spreads = scatter.total(scatter.radii) / scatter.sizes
    with np.errstate(divide="ignore", invalid="ignore"):
        worst = [((spreads + own) / gaps_between(scatter.means, k)).max() for k, own in enumerate(spreads)]
    return float(np.mean(worst))
