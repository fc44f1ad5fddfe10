"""Find the clusters whose own rows have left, though the fringes of others may still fall to them."""

import numpy as np
from scipy.spatial.distance import cdist

from autok.core.problem import Problem
from autok.errors import InputError
from autok.model import Model
from autok.numeric.arrays import Floats
from autok.numeric.geometry import cluster_means, cluster_sizes
from autok.refit.groups.grouping import Grouping, positions
from autok.refit.groups.valleys import FEWEST_ROWS, find_valley
from autok.tables.table import quoted

_SHRUNK = 0.35  # of its former share; a larger cluster is still there, wherever its rows lie
_SURE = 3.0  # standard errors below that share
_SURE_TO_SHOW = 7  # rows expected of a cluster; chance then leaves it none in one table of a thousand
_HANDFUL = 5  # the centre of fewer would all but give them away
_ASSUMED_SIZE = 0.7  # of an even share, where the model does not say what a cluster had
_IN_PLACE = 0.05  # of the way to the next cluster; rows whose mean is so near the old one are the old rows
_FRINGE = -0.35  # a position between the cluster, at -1, and its border, at 0
_STRAY = 3  # times the usual distance of a row from its anchor
_MERGED = 0.4  # of the former distance between two clusters
_FEWEST_IN_PLACE = 0.05  # of the rows; with fewer, those that lie near an old cluster are there by chance


def find_gone_cluster(grouping: Grouping, previous: Model) -> int | None:
    """The smallest cluster that has no rows, or far fewer than it had and not its own."""
    clusters, sizes, k = grouping.clusters, grouping.sizes, len(previous.means)
    expected = sizes[:k].sum() * _former_shares(previous)
    has_shrunk = sizes[:k] < np.minimum(_SHRUNK * expected, expected - _SURE * np.sqrt(expected))
    for cluster in clusters[np.argsort(sizes[clusters], kind="stable")].tolist():
        if not sizes[cluster]:
            return int(cluster)
        is_suspect = cluster < k and has_shrunk[cluster]
        if is_suspect and (sizes[cluster] < _HANDFUL or _has_only_strays(grouping, cluster)):
            return int(cluster)
    return None if grouping.has_shapes else _find_merged(grouping)


def may_lack_rows_by_chance(problem: Problem, previous: Model) -> bool:
    """Whether the table is so small that a cluster with no row in it may well still be there."""
    k = len(previous.means)
    if problem.n_rows >= FEWEST_ROWS * k or problem.spec.min_cluster_size:
        return False
    is_empty = cluster_sizes(problem.assign(previous.space, previous.assigner)[1], k) == 0
    return bool((problem.n_rows * _former_shares(previous)[is_empty] < _SURE_TO_SHOW).any())


def refuse_other_rows(problem: Problem, previous: Model, grouping: Grouping) -> None:
    """Rows that lie nowhere near the previous clusters are a mistake, and would retire every number."""
    k = len(previous.means)
    ways = cdist(previous.means, previous.means) + np.diag(np.full(k, np.inf))
    means = cluster_means(grouping.points, grouping.labels, grouping.n_indices)[:k]
    is_in_place = np.linalg.norm(means - previous.means, axis=1) < ways.min(axis=1)
    if grouping.sizes[:k][is_in_place].sum() >= _FEWEST_IN_PLACE * len(grouping.points):
        return
    offsets = previous.space.unproject(grouping.points - previous.means.mean(axis=0))
    features = problem.features
    column = features.column_names[features.layout.columns[np.abs(offsets).mean(axis=0).argmax()]]
    message = (
        f"previous: hardly any row lies near a cluster of the previous model, and {quoted(column)} differs "
        "most. Check its units, or leave out previous to start afresh"
    )
    raise InputError(message, field="previous", column=column)


def _former_shares(previous: Model) -> Floats:
    if previous.reference is None:
        return np.full(len(previous.means), _ASSUMED_SIZE / len(previous.means))
    sizes = previous.reference.sizes[1:]
    return np.asarray(np.divide(sizes, sum(sizes)))


def _find_merged(grouping: Grouping) -> int | None:
    """The smaller of two clusters whose rows have come together, with no valley left between them."""
    clusters, sizes = grouping.clusters, grouping.sizes
    means = cluster_means(grouping.points, grouping.labels, grouping.n_indices)[clusters]
    has_closed_in = cdist(means, means) < _MERGED * cdist(grouping.anchors, grouping.anchors)
    for one, other in np.argwhere(np.triu(has_closed_in)).tolist():
        pair = clusters[[one, other]]
        along = positions(grouping.points[np.isin(grouping.labels, pair)], means[one], means[other])
        if sizes[pair].min() >= FEWEST_ROWS and find_valley(along, two_sided=True) is None:
            return int(pair[sizes[pair].argmin()])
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
