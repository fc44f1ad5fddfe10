"""How far each row is from the middle of its cluster, beside what is ordinary there."""

from dataclasses import dataclass

import numpy as np

from autok.core.assigners import Prototypes
from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, distances_to_means
from autok.numeric.parallel import map_blocks

_NORMAL_NINTH_DECILE = 1.2816  # in standard deviations above the mean
_NORMAL_NINETY_PERCENT = 1.645  # standard deviations either side of the mean hold 90% of normal values
_FEW_LEVELS = 12  # a column of so few values is a flag, a rating or a month
_TINY_CLUSTER_ROWS = 3  # a cluster this small, beside real ones, is really a group of outliers
_SELF_JUDGING_ROWS = 20  # a smaller cluster says too little about its own spread
_ROUNDS = 3  # each is a pass over the rows, and the means settle quickly
_NEGLIGIBLE_PULL = 0.02  # of the fence: outliers that move a mean by less need no further round
_ROUNDING = 1e-9  # relative differences below this are float64 rounding
_SMALLEST_SCALE = 1e-30  # keeps a constant column from causing a division by zero
_FENCE_MARGIN, _SMALL_CLUSTER_MARGIN = 2, 10  # in deviations; the second shrinks as the root of the size
_LEAST_SCALE = 20  # the median distance over this; on a ring all distances are alike, yet none is an outlier


@dataclass(frozen=True)
class OutlierScores:
    """The most central row of each cluster, and the rows past a cluster's fence. All index usable rows."""

    typical: Ints
    outliers: Ints
    scores: Floats  # each outlier's distance over its fence
    clusters: Ints  # the cluster that each outlier was measured against


def score_outliers(labelling: Labelling) -> OutlierScores:
    """Linear in the rows. Outliers that drag a mean are set aside and the rest is measured again."""
    features, labels, k = labelling.problem.features, labelling.labels, labelling.k
    order = np.argsort(labels.astype(np.int16), kind="stable")  # 16 bits get a radix sort
    noise, *members = np.split(order, len(labels) - np.cumsum(labelling.sizes[::-1])[::-1])
    means = labelling.means
    for rounds_left in reversed(range(_ROUNDS)):
        factor = 1 / _column_scales(labelling, means)
        distances = _distances(labelling.points, labels, means, factor)
        grouped = [distances[rows] for rows in members]
        fences = _fences(grouped, labelling.sizes)
        far = np.concatenate([members[c][grouped[c] > fences[c]] for c in range(k)])
        pull = np.bincount(labels[far], distances[far], k) / labelling.sizes
        if not rounds_left or (pull <= _NEGLIGIBLE_PULL * fences).all():
            break
        inliers = labels.copy()
        inliers[far] = -1
        means = cluster_means(labelling.points, inliers, k, features.weights)

    tiny = (labelling.sizes <= _TINY_CLUSTER_ROWS) & _has_real_clusters(labelling.sizes)
    unclustered = np.concatenate([noise, *(members[cluster] for cluster in np.flatnonzero(tiny))])
    far = far[~tiny[labels[far]]]
    clusters, gaps = labels[far], distances[far]
    if len(unclustered):
        points, real = labelling.points[unclustered], np.flatnonzero(~tiny).astype(np.int32)
        nearest = Prototypes(points=means[real], clusters=real).assign(points)
        far, clusters = np.append(far, unclustered), np.append(clusters, nearest)
        gaps = np.append(gaps, _distances(points, nearest, means, factor))
    typical = np.array([_most_central(labelling, rows, d) for rows, d in zip(members, grouped, strict=True)])
    scores = gaps / fences[clusters]
    return OutlierScores(typical, far[scores > 1], scores[scores > 1], clusters[scores > 1])


def _column_scales(labelling: Labelling, means: Floats) -> Floats:
    """How far ordinary rows lie from their means in each column.

    The clustered space will not do: an outlier inflates the deviation that its column was divided by.
    """
    points = labelling.points[labelling.sample]
    deviations = np.abs(points - means[labelling.labels[labelling.sample]]).T.copy()
    deviations.sort()
    ordinary = deviations[:, (len(points) - 1) * 9 // 10] / _NORMAL_NINETY_PERCENT
    values = points.T.copy()
    values.sort()
    # In a flag, a rating or a column of mostly zeros, being off the common value is nothing strange.
    levels = (values[:, 1:] != values[:, :-1]).sum(axis=1) + 1
    lower, upper = values[:, len(points) // 4], values[:, len(points) * 3 // 4]
    few_levels = levels <= min(_FEW_LEVELS, len(points) / 2)
    stepped = few_levels | (lower == upper) | (ordinary < _ROUNDING * (upper - lower))
    ordinary[stepped] = values[stepped].std(axis=1)
    least = _ROUNDING * np.abs(values[:, [0, -1]]).min(axis=1) + _SMALLEST_SCALE
    return np.where(ordinary > least, ordinary, least)


def _distances(points: Floats, labels: Ints, means: Floats, factor: Floats) -> Floats:
    scaled = means * factor

    def measure(rows: slice) -> Floats:
        return distances_to_means(points[rows] * factor, labels[rows], scaled)

    return np.concatenate(map_blocks(measure, *points.shape))


def _has_real_clusters(sizes: Ints) -> bool:
    """Whether nine rows in ten are in clusters of some size, which makes a tiny one the exception."""
    return bool(sizes[sizes >= _SELF_JUDGING_ROWS].sum() >= 0.9 * sizes.sum())


def _fences(grouped: list[Floats], sizes: Ints) -> Floats:
    """For each cluster, a distance that none of its rows would pass if they were normally distributed."""
    middle, scale = np.array([_middle_and_scale(distances) for distances in grouped]).T
    small = sizes < _SELF_JUDGING_ROWS
    if small.any():
        pooled_middle, pooled_scale = _middle_and_scale(np.concatenate(grouped))
        middle[small] = np.maximum(middle[small], pooled_middle)
        scale[small] = np.maximum(scale[small], pooled_scale)
    # The farthest of n ordinary rows grows as sqrt(2 ln n); a scale from few rows needs more slack.
    steps = np.sqrt(2 * np.log(sizes.sum())) + _FENCE_MARGIN + _SMALL_CLUSTER_MARGIN / np.sqrt(sizes)
    fences: Floats = np.maximum(middle + steps * scale, 1.0)
    return fences


def _middle_and_scale(distances: Floats) -> tuple[float, float]:
    """The median, and a standard deviation read from the upper side that a tenth of the rows cannot move."""
    last = len(distances) - 1
    upper = np.partition(distances, last // 2)[last // 2 :]
    middle = upper[0]
    rank = last * 9 // 10 - last // 2
    scale = (np.partition(upper, rank)[rank] - middle) / _NORMAL_NINTH_DECILE
    if scale <= _ROUNDING * middle:  # mostly copies of one row
        scale = distances.std()
    return middle, max(scale, middle / _LEAST_SCALE)


def _most_central(labelling: Labelling, rows: Ints, distances: Floats) -> int:
    """Ties go by the rows' content, not their order. Rows of no weight, or with gaps, are a last resort."""
    weights, incomplete = labelling.problem.features.weights, labelling.problem.features.incomplete
    if weights is not None and (counted := weights[rows] > 0).any():
        rows, distances = rows[counted], distances[counted]
    if incomplete is not None and (complete := ~incomplete[rows]).any():
        rows, distances = rows[complete], distances[complete]
    nearest = rows[distances <= distances.min() * (1 + _ROUNDING)]
    return int(nearest[labelling.problem.keys[nearest].argmin()])
