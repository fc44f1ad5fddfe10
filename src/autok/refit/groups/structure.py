"""Rate how clearly the rows fall into their clusters, where `auto` has no candidates to judge."""

import numpy as np

from autok.refit.groups.grouping import Grouping, positions
from autok.result import Structure

# Positions between a row's anchor, at -1, and its border, at 0. Prototypes lie closer together than means.
_NEAR_BORDER, _NEAR_BORDER_OF_A_SHAPE = -0.25, -0.6
# Shares of rows near a border. Round groups have these when about 5.5 and 4 deviations apart.
_STRONG, _MODERATE = 0.03, 0.1


def rate_structure(grouping: Grouping) -> Structure:
    """The silhouette would call long, curved or many-dimensional groups a continuum."""
    if len(grouping.clusters) == 1:
        return "none"
    bound, near = _NEAR_BORDER_OF_A_SHAPE if grouping.has_shapes else _NEAR_BORDER, 0
    for cluster in np.flatnonzero(grouping.sizes).tolist():
        rows = grouping.labels == cluster
        points, homes = grouping.points[rows], grouping.anchors[grouping.homes[rows]]
        others = grouping.anchors[grouping.nearest_other(cluster, points)]
        near += int(np.count_nonzero(positions(points, homes, others) > bound))
    share = near / grouping.sizes.sum()
    return "strong" if share < _STRONG else "moderate" if share < _MODERATE else "weak"
