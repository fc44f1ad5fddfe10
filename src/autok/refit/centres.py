"""Bring centres up to date, moving as few rows as a good fit allows."""

import numpy as np

from autok.algorithms.kmeans.lloyd import as_float32, lloyd
from autok.core.assigners import Prototypes
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, cluster_sizes, distances_to_means
from autok.refit.steps import NEAR_ENOUGH, first_good_enough

_LLOYD_STEPS = 50


def update_centres(points: Floats, labels: Ints, anchors: Floats, offsets: Floats) -> Prototypes:
    """`offsets` lead from the previous means to the previous centres.

    Those of topics lie apart on purpose, so centres that follow their means are tried beside k-means steps.
    """
    k = len(anchors)
    stepped = _stepped(points, labels, anchors)
    carried = Prototypes.of_centres(cluster_means(points, labels, k) + offsets)
    by_steps, by_means = stepped.assign(points), carried.assign(points)

    def least_kept(assigned: Ints) -> float:
        return float(np.min(np.bincount(labels, assigned == labels) / cluster_sizes(labels, k)))

    fits = inertia(points, by_means, k) <= NEAR_ENOUGH * inertia(points, by_steps, k)
    return carried if fits and least_kept(by_means) > least_kept(by_steps) else stepped


def inertia(points: Floats, labels: Ints, k: int) -> float:
    return float(np.sum(distances_to_means(points, labels, cluster_means(points, labels, k)) ** 2))


def _stepped(points: Floats, labels: Ints, centres: Floats) -> Prototypes:
    """The fewest k-means steps from `centres` that come near to the best fit that such steps reach."""
    steps, inertias, kept_shares = [], [], []
    best = lloyd(as_float32(points), as_float32(centres), None, _LLOYD_STEPS, 1e-5).inertia
    for _ in range(_LLOYD_STEPS):
        steps.append(Prototypes.of_centres(centres))
        nearest = steps[-1].assign(points)
        inertias.append(np.sum(distances_to_means(points, nearest, centres) ** 2))
        kept_shares.append(float(np.mean(nearest == labels)))
        if inertias[-1] <= NEAR_ENOUGH * best:
            break
        has_rows = np.bincount(nearest, minlength=len(centres))[:, None] > 0
        centres = np.where(has_rows, cluster_means(points, nearest, len(centres)), centres)
    return steps[first_good_enough(np.array(inertias) / (best or 1), kept_shares)]
