"""Tell quickly that wide rows are a few clouds and nothing more, which spares them a search for topics."""

import numpy as np

from autok.algorithms.linkage import ward_cuts
from autok.numeric.arrays import Floats
from autok.numeric.geometry import closeness_to, cluster_means, unit_length

_MERGED_ROWS = 500  # enough to place a few centres
_SURE = 3.0  # standard errors


def is_only_noise_around(count: int, points: Floats) -> bool:
    """Whether float32 `points`, in random order, lie evenly around `count` centres or fewer.

    Noise of any covariance is as likely to point one way as the opposite way. Two rows of a smaller group
    lie the same way from their centre, and even a few such pairs skew the cosines of all.
    """
    some = points[:_MERGED_ROWS]
    centres = cluster_means(some, ward_cuts(some, np.ones(len(some)), [count])[0], count)
    labels = closeness_to(centres.astype(np.float32), points).argmax(axis=1)
    ways = unit_length(points - cluster_means(points, labels, count).astype(np.float32)[labels])
    cosines = (ways[::2] @ ways[1::2].T).ravel()
    cosines -= cosines.mean()
    cubes = cosines * cosines * cosines
    return bool(cubes.sum() <= _SURE * np.linalg.norm(cubes))
