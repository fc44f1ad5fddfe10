"""Bring clusters up to a minimum size while keeping their number."""

import numpy as np
from scipy.spatial.distance import cdist

from autok.core.assigners import Gaussians
from autok.methods.common.assigning import attach
from autok.methods.common.sample import Sample
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, cluster_sizes

_POWER_STEPS = 8  # a rough longest axis is enough to cut across
_BALANCING_CELLS = 3 * 10**8  # distances read while moving borders, which bounds the time
_BALANCING_ROUNDS = (20, 2000)  # whatever the size: a fair try, and an end if it cycles
_LARGEST_TRIED = 8  # only the largest clusters are tried for halving, so the cost does not grow with K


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
    for cluster in np.argsort(-sizes, kind="stable")[:_LARGEST_TRIED]:
        members = np.flatnonzero(labels == cluster)
        if len(members) < 2 or sizes[cluster] < 2 * least:
            continue
        weights = sample.weights[members]
        along = _along_longest_axis(sample.points[members], weights)
        order = np.argsort(along, kind="stable")
        below, total = np.cumsum(sample.counts[members[order]])[:-1], np.cumsum(weights[order])[:-1]
        gains = np.cumsum((weights * along)[order])[:-1] ** 2 / (total * (1 - total / weights.sum()) + 1e-300)
        gains[(below < least) | (sizes[cluster] - below < least)] = -1
        if gains.max() > best_gain:
            best_gain, best = gains.max(), members[order[: gains.argmax() + 1]]
    return best


def _along_longest_axis(points: Floats, weights: Floats) -> Floats:
    centred = points - np.average(points, axis=0, weights=weights)
    axis = centred[np.einsum("ij,ij->i", centred, centred).argmax()]
    for _ in range(_POWER_STEPS):
        axis = (weights * (centred @ axis)) @ centred
        axis /= np.linalg.norm(axis) or 1
    return np.asarray(centred @ axis)


def _top_up(sample: Sample, labels: Ints, sizes: Floats, small: int, least: float) -> None:
    means = cluster_means(sample.points, labels, len(sizes), sample.weights)
    if not sizes[small]:
        means[small] = sample.points[((sample.points - means[labels]) ** 2).sum(axis=1).argmax()]
    losses = ((sample.points - means[small]) ** 2 - (sample.points - means[labels]) ** 2).sum(axis=1)
    for point in np.argsort(losses, kind="stable"):
        donor, count = labels[point], sample.counts[point]
        if sizes[small] < least and donor not in (small, -1) and sizes[donor] - count >= least:
            labels[point] = small
            sizes[donor] -= count
            sizes[small] += count


def move_borders(points: Floats, centres: Floats, least: int) -> Gaussians | None:
    """Give short clusters a discount on squared distance until none is short, if that can be done."""
    squares, discounts = cdist(centres, points, "sqeuclidean"), np.zeros(len(centres))
    for _ in range(np.clip(_BALANCING_CELLS // squares.size, *_BALANCING_ROUNDS)):
        costs = squares - discounts[:, None]
        sizes = np.bincount(costs.argmin(axis=0), minlength=len(centres))
        short = sizes.argmin()
        if sizes[short] >= least:
            balanced = _with_discounts(centres, discounts)
            return balanced if np.array_equal(np.bincount(balanced.assign(points)), sizes) else None
        costs[short] = np.inf
        needed = squares[short] - costs.min(axis=0)  # the discount that would win each row
        enough = np.partition(needed, least - 1)[least - 1]
        if not (needed > enough).any():
            break
        discounts[short] = (enough + needed[needed > enough].min()) / 2
    return None


def _with_discounts(centres: Floats, discounts: Floats) -> Gaussians:
    # Only directions in which the centres differ can change which one wins, and wide data has far more.
    span = np.linalg.qr(centres.T)[0]
    whiteners = np.broadcast_to(span, (len(centres), *span.shape))
    return Gaussians.of_components(centres, whiteners, discounts / 2)
