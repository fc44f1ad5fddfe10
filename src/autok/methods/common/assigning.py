"""Extend the labels of some points to all others, following the clusters' shapes."""

import numpy as np

from autok.core.assigners import Geometric, Prototypes
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, distances_to_means

_SHARE_OF_EACH_CLUSTER = 0.95  # the overall share alone would let a small cluster be lost


def assigner_for(points: Floats, labels: Ints, reach: float | None = None) -> Prototypes:
    """An assigner that gives `points` their `labels`: the means if they do, else the points themselves."""
    if labels.min() >= 0 and reproduces(centres := centres_of(points, labels), points, labels):
        radius = float(distances_to_means(points, labels, centres.points).max())
        return centres.model_copy(update={"reach": None if reach is None else reach + radius})
    return Prototypes(points=points, clusters=labels, reach=reach)


def centres_of(points: Floats, labels: Ints) -> Prototypes:
    return Prototypes.of_centres(cluster_means(points, labels, int(labels.max()) + 1))


def reproduces(assigner: Geometric, points: Floats, labels: Ints, share: float = 1.0) -> bool:
    """Whether `assigner` gives at least `share` of the points their label, and nearly all of each cluster."""
    agrees = assigner.assign(points) == labels
    by_cluster = np.bincount(labels, agrees) / np.bincount(labels).clip(1)
    return bool(agrees.mean() >= share and by_cluster.min() > _SHARE_OF_EACH_CLUSTER)


def attach(points: Floats, labels: Ints) -> Ints:
    """`labels` with each -1 replaced by the label of the nearest point that has one."""
    loose, labels = labels < 0, labels.astype(np.int32)
    if loose.any():
        labels[loose] = Prototypes(points=points[~loose], clusters=labels[~loose]).assign(points[loose])
    return labels
