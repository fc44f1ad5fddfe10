"""The silhouette (Rousseeuw 1987), from -1 to 1; higher is better. A row alone in its cluster scores 0."""

from collections.abc import Callable

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.distances import distance_matrix, for_distance_blocks
from autok.numeric.jit import kernel


def silhouette_samples(points: Floats, labels: Ints) -> Floats:
    """Each row's silhouette, for labels from 0. O(n² d) time and O(n K) memory."""
    labels = np.array(labels, np.int32)
    sizes = np.bincount(labels)
    order = np.argsort(labels, kind="stable")
    starts = (np.cumsum(sizes) - sizes)[sizes > 0]
    sums = np.zeros((len(sizes), len(labels)), np.float32)

    def add(rows: slice, distances: Floats) -> None:
        sums[np.ix_(sizes > 0, order[rows])] = np.add.reduceat(distances, starts, axis=1).T

    for_distance_blocks(points[order], add)
    return _from_sums(sums, labels, sizes.astype(np.float64), np.ones(len(labels)))


def silhouette_scorer(points: Floats, weights: Floats, copies: Floats) -> Callable[[Ints], float]:
    """The weighted mean silhouette of any labelling of `points`; NaN for one cluster. O(n²) time and memory.

    Each point stands for `copies` equal rows. A row is not its own neighbour, but its copies are.
    """
    distances = distance_matrix(points)
    distances *= weights.astype(np.float32)[:, None]

    def score(labels: Ints) -> float:
        labels, sizes = labels.astype(np.int32), np.bincount(labels, weights).astype(np.float64)
        if np.count_nonzero(sizes) < 2:
            return np.nan
        sums = _sum_by_cluster(distances, labels, len(sizes))
        return float(np.average(_from_sums(sums, labels, sizes, weights / copies), weights=weights))

    return score


@kernel
def _sum_by_cluster(distances: Floats, labels: Ints, k: int) -> Floats:
    """For each cluster and each row, the summed distance from that cluster's rows to the row."""
    sums = np.zeros((k, len(labels)), np.float32)
    for member in range(len(labels)):
        cluster = labels[member]
        for row in range(len(labels)):
            sums[cluster, row] += distances[member, row]
    return sums


@kernel
def _from_sums(sums: Floats, labels: Ints, sizes: Floats, own_weights: Floats) -> Floats:
    """Each row's silhouette, from what `_sum_by_cluster` gives. `sizes` are the clusters' weights."""
    scores = np.empty(len(labels))
    for row in range(len(labels)):
        own, outside = labels[row], np.inf
        for cluster in range(len(sums)):
            if cluster != own and sizes[cluster] > 0:
                mean = sums[cluster, row] / sizes[cluster]
                outside = mean if mean < outside else outside
        others = sizes[own] - own_weights[row]
        inside, alone = sums[own, row] / others, others <= 1e-12 * own_weights[row]
        larger = inside if inside > outside else outside
        scores[row] = (outside - inside) / larger if not alone and 0 < larger < np.inf else 0.0
    return scores
