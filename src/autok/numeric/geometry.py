"""Cluster sizes, means and distances to them, for any number of rows."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks


def unit_length(vectors: Floats) -> Floats:
    """Each row at length 1, unless it is all zeros."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1)[:, None])


def closeness_to(centres: Floats, points: Floats) -> Floats:
    """For each point and centre: a measure that is highest for the nearest, from one matrix product."""
    products: Floats = points @ centres.T
    products -= np.einsum("ij,ij->i", centres, centres) / 2
    return products


def cluster_sizes(labels: Ints, k: int, counts: Floats | None = None) -> Floats:
    """Each cluster's rows, or the sum of their `counts`; noise (-1) is left out."""
    return np.asarray(np.bincount(labels + 1, counts, k + 1)[1:], np.float64)


def cluster_means(values: Floats, labels: Ints, k: int, weights: Floats | None = None) -> Floats:
    """The mean of each cluster's rows; noise (-1) is left out. A cluster of no weight gets its plain mean."""
    labels = labels.astype(np.int32, copy=False)
    if weights is None:
        weights = np.ones(len(labels))
    else:
        weightless = np.bincount(labels + 1, weights, k + 1) == 0
        weights = np.where(weightless[labels + 1], 1.0, weights)
    row_weights = weights

    def add(rows: slice) -> Floats:
        return _weighted_sums(read_only(values[rows]), labels[rows], row_weights[rows], k)

    totals = sum(map_blocks(add, *values.shape), np.zeros((k, values.shape[1] + 1)))
    return totals[:, :-1] / np.maximum(totals[:, -1:], np.finfo(float).tiny)


@kernel
def _weighted_sums(values: Floats, labels: Ints, weights: Floats, k: int) -> Floats:
    """Each cluster's weighted sum of rows, followed by its total weight."""
    width = values.shape[1]
    totals = np.zeros((k, width + 1))
    for row in range(len(values)):
        cluster, weight = labels[row], weights[row]
        if cluster >= 0:
            for column in range(width):
                totals[cluster, column] += weight * values[row, column]
            totals[cluster, width] += weight
    return totals


def distances_to_means(points: Floats, labels: Ints, means: Floats) -> Floats:
    """How far each point is from its cluster's mean; NaN for noise."""
    labels = labels.astype(np.int32, copy=False)
    blocks = map_blocks(lambda rows: _distances(points[rows], labels[rows], means), *points.shape)
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


@kernel
def _distances(points: Floats, labels: Ints, means: Floats) -> Floats:
    distances = np.empty(len(points))
    for row in range(len(points)):
        cluster, total = max(labels[row], 0), 0.0
        for column in range(points.shape[1]):
            total += (points[row, column] - means[cluster, column]) ** 2
        distances[row] = np.sqrt(total) if labels[row] >= 0 else np.nan
    return distances
