"""Give a labelling the number of clusters, and the cluster sizes, that the spec demands."""

import numpy as np

from autok.core.problem import Problem
from autok.methods.common.sample import Sample
from autok.methods.common.tracing import attach
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means

_POWER_STEPS = 8


def default_floor(problem: Problem) -> int:
    """Fewer rows than this are outliers rather than a cluster. It grows slowly, to spare small real ones."""
    low, high = problem.k_range
    return 1 if low == high else max(1, min(problem.min_cluster_size, round(np.log2(problem.n_rows) / 2)))


def cluster_sizes(labels: Ints, k: int, counts: Floats | None = None) -> Floats:
    """Noise is left out."""
    return np.asarray(np.bincount(labels + 1, counts, k + 1)[1:], np.float64)


def repair(sample: Sample, labels: Ints, k: int, least: float) -> Ints:
    """`labels` in `k` clusters of `least` rows or more, as far as the points allow.

    A cluster that is too small joins its neighbours and a large one is halved in its place. When none is
    large enough for that, it takes the nearest rows that others can spare.
    """
    labels = labels.astype(np.int32)
    if sample.counts[labels >= 0].sum() < k * least:
        labels = attach(sample.points, labels)
    for small in np.flatnonzero(cluster_sizes(labels, k, sample.counts) < least).tolist():
        sizes = cluster_sizes(labels, k, sample.counts)
        if sizes[small] >= least:
            continue
        members = np.flatnonzero(labels == small)
        half = _best_half(sample, labels, sizes, least)
        if len(half):
            labels[members] = -1
            labels[half] = small
            labels[members] = attach(sample.points, labels)[members]
        else:
            _top_up(sample, labels, sizes, small, least)
    return labels


def _best_half(sample: Sample, labels: Ints, sizes: Floats, least: float) -> Ints:
    """One side of the cut, across a cluster's longest axis, that saves most inertia; empty if none fits."""
    best_gain, best = -1.0, np.empty(0, np.intp)
    for cluster in np.argsort(-sizes, kind="stable")[:8]:
        members = np.flatnonzero(labels == cluster)
        if len(members) < 2 or sizes[cluster] < 2 * least:
            continue
        masses = sample.masses[members]
        along = _along_longest_axis(sample.points[members], masses)
        order = np.argsort(along, kind="stable")
        below, mass = np.cumsum(sample.counts[members[order]])[:-1], np.cumsum(masses[order])[:-1]
        gains = np.cumsum((masses * along)[order])[:-1] ** 2 / (mass * (1 - mass / masses.sum()) + 1e-300)
        gains[(below < least) | (sizes[cluster] - below < least)] = -1
        if gains.max() > best_gain:
            best_gain, best = gains.max(), members[order[: gains.argmax() + 1]]
    return best


def _along_longest_axis(points: Floats, masses: Floats) -> Floats:
    centred = points - np.average(points, axis=0, weights=masses)
    axis = centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    for _ in range(_POWER_STEPS):
        axis = (masses * (centred @ axis)) @ centred
        axis /= np.linalg.norm(axis) or 1
    return np.asarray(centred @ axis)


def _top_up(sample: Sample, labels: Ints, sizes: Floats, small: int, least: float) -> None:
    means = cluster_means(sample.points, labels, len(sizes), sample.masses)
    if not sizes[small]:
        means[small] = sample.points[((sample.points - means[labels]) ** 2).sum(axis=1).argmax()]
    losses = ((sample.points - means[small]) ** 2 - (sample.points - means[labels]) ** 2).sum(axis=1)
    for point in np.argsort(losses, kind="stable"):
        donor, count = labels[point], sample.counts[point]
        if sizes[small] < least and donor not in (small, -1) and sizes[donor] - count >= least:
            labels[point] = small
            sizes[donor] -= count
            sizes[small] += count
