"""The silhouette (Rousseeuw 1987), from -1 to 1; higher is better. A row alone in its cluster scores 0."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.distances import for_distance_blocks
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
    return silhouettes_from_sums(sums, labels, sizes)


def silhouettes_from_matrix(distances: Floats, labels: Ints) -> Floats:
    """The same from a `distance_matrix`, for scoring many labellings of one sample. O(n²) time."""
    labels = np.array(labels, np.int32)
    sizes = np.bincount(labels)
    return silhouettes_from_sums(sum_by_cluster(distances, labels, len(sizes)), labels, sizes)


@kernel
def sum_by_cluster(distances: Floats, labels: Ints, k: int) -> Floats:
    """For each cluster and each row, the summed distance from that cluster's rows to the row."""
    sums = np.zeros((k, len(labels)), np.float32)
    for member in range(len(labels)):
        cluster = labels[member]
        for row in range(len(labels)):
            sums[cluster, row] += distances[member, row]
    return sums


@kernel
def silhouettes_from_sums(sums: Floats, labels: Ints, sizes: Ints) -> Floats:
    """Each row's silhouette, from what `sum_by_cluster` gives."""
    scores = np.empty(len(labels))
    for row in range(len(labels)):
        own, outside = labels[row], np.inf
        for cluster in range(len(sums)):
            if cluster != own and sizes[cluster] > 0:
                mean = sums[cluster, row] / sizes[cluster]
                outside = mean if mean < outside else outside
        inside = sums[own, row] / (sizes[own] - 1)
        larger = inside if inside > outside else outside
        scores[row] = (outside - inside) / larger if sizes[own] > 1 and 0 < larger < np.inf else 0.0
    return scores
