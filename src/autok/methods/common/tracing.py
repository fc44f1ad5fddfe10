"""Extend the labels of some points to all others, following the clusters' shapes."""

import numpy as np

from autok.core.assigners import Prototypes
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, distances_to_means


def trace(points: Floats, labels: Ints, reach: float | None = None) -> Prototypes:
    """An assigner that gives `points` their `labels`: the means if they do, else the points themselves."""
    if labels.min() >= 0:
        means = cluster_means(points, labels, labels.max() + 1)
        compact = Prototypes(points=means, clusters=np.arange(len(means)))
        if np.bincount(labels).all() and (compact.assign(points) == labels).all():
            radius = float(distances_to_means(points, labels, means).max())
            return compact.model_copy(update={"reach": None if reach is None else reach + radius})
    return Prototypes(points=points, clusters=labels, reach=reach)


def attach(points: Floats, labels: Ints) -> Ints:
    """`labels` with each -1 replaced by the label of the nearest point that has one."""
    loose, labels = labels < 0, labels.astype(np.int32)
    if loose.any():
        labels[loose] = Prototypes(points=points[~loose], clusters=labels[~loose]).assign(points[loose])
    return labels
