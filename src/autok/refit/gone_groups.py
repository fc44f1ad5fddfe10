"""Find a cluster whose own rows have left, though the fringes of others may still fall to it."""

import numpy as np

from autok.refit.grouping import Grouping, positions

_SMALL = 0.25  # of an even share; a larger cluster is still there, wherever its rows lie
_IN_PLACE = 0.05  # of the way to the next cluster; rows whose mean is so near the old one are the old rows
_FRINGE = -0.35  # a position between the cluster, at -1, and its border, at 0
_STRAY = 3  # times the usual distance of a row from its anchor


def find_gone_cluster(grouping: Grouping) -> int | None:
    """The smallest cluster that has no rows, or only a few that are not its own."""
    clusters, sizes = grouping.clusters, grouping.sizes
    for cluster in clusters[np.argsort(sizes[clusters], kind="stable")].tolist():
        if not sizes[cluster]:
            return int(cluster)
        if sizes[cluster] < _SMALL * sizes.sum() / len(clusters) and _has_only_strays(grouping, cluster):
            return int(cluster)
    return None


def _has_only_strays(grouping: Grouping, cluster: int) -> bool:
    rows = grouping.labels == cluster
    points, homes = grouping.points[rows], grouping.anchors[grouping.homes[rows]]
    others = grouping.anchors[grouping.nearest_other(cluster, points)]
    way = np.median(np.linalg.norm(others - homes, axis=1))
    if np.linalg.norm((points - homes).mean(axis=0)) < _IN_PLACE * way:
        return False
    is_far = grouping.distances[rows] > max(way / 2, _STRAY * np.median(grouping.distances))
    return bool(np.mean(is_far | (positions(points, homes, others) > _FRINGE)) > 0.5)
