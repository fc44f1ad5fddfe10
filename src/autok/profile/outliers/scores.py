"""How far each row is from the middle of its cluster, beside what is ordinary there."""

from dataclasses import dataclass

import numpy as np

from autok.core.assigners import Prototypes
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks
from autok.profile.amounts import Amounts
from autok.profile.moments import measure_moments

_NORMAL_NINTH_DECILE = 1.2816  # in standard deviations above the mean
_NORMAL_NINETY_PERCENT = 1.645  # standard deviations either side of the mean hold 90% of normal values
_FEW_LEVELS = 12  # a column of so few values is a flag, a rating or a month
_TINY_CLUSTER_ROWS = 3  # a cluster this small, beside real ones, is really a group of outliers
_SELF_JUDGING_ROWS = 20  # a smaller cluster says too little about its own spread
_FEWEST_STATED = 10  # a column that is mostly gaps needs this many values to show what is ordinary
_ROUNDS = 3  # each is a pass over the rows, and the means settle quickly
_NEGLIGIBLE_PULL = 0.02  # of the fence: outliers that move a mean by less need no further round
_ROUNDING = 1e-9  # relative differences below this are float64 rounding
_SMALLEST_SCALE = 1e-30  # keeps a constant column from causing a division by zero
_FENCE_MARGIN, _SMALL_CLUSTER_MARGIN = 2, 10  # in deviations; the second shrinks as the root of the size
_LEAST_SCALE = 20  # the median distance over this; on a ring all distances are alike, yet none is an outlier


@dataclass(frozen=True)
class OutlierScores:
    """The rows past a cluster's fence. All index usable rows."""

    distances: list[Floats]  # of each cluster's members from its middle, which outliers do not move
    outliers: Ints
    scores: Floats  # each outlier's distance over its fence
    clusters: Ints  # the cluster that each outlier was measured against


def score_outliers(amounts: Amounts) -> OutlierScores:
    """Linear in the rows. Outliers that drag a mean are set aside and the rest is measured again."""
    labelling = amounts.columns.labelling
    labels, k, members = labelling.labels, labelling.k, labelling.members
    if not amounts.chosen.any():
        return OutlierScores(
            [np.zeros(len(rows)) for rows in members], np.empty(0, int), np.empty(0), np.empty(0, int)
        )
    points, allowance = amounts.points, _gap_allowance(amounts)
    means = labelling.means if amounts.are_clustered_points else _means(amounts, labels)
    for rounds_left in reversed(range(_ROUNDS)):
        factor = 1 / _column_scales(amounts, means)
        distances = _distances(points, labels, means, factor)
        grouped = [distances[rows] for rows in members]
        whole: list[Floats] = grouped
        if allowance is not None:
            whole = [distances[rows] * allowance[rows] for rows in members]
        fences = _fences(whole, labelling.sizes)
        far = np.concatenate([members[c][grouped[c] > fences[c]] for c in range(k)])
        pull = np.bincount(labels[far], distances[far], k) / labelling.sizes
        if not rounds_left or (pull <= _NEGLIGIBLE_PULL * fences).all():
            break
        inliers = labels.copy()
        inliers[far] = -1
        means = _means(amounts, inliers)

    tiny = (labelling.sizes <= _TINY_CLUSTER_ROWS) & _has_real_clusters(labelling.sizes)
    unclustered = np.concatenate([np.flatnonzero(labels < 0), *(members[c] for c in np.flatnonzero(tiny))])
    far = far[~tiny[labels[far]]]
    clusters, gaps = labels[far], distances[far]
    if len(unclustered):
        real = np.flatnonzero(~tiny)
        nearest = real[_nearest(points[unclustered], means[real])]
        far, clusters = np.append(far, unclustered), np.append(clusters, nearest)
        gaps = np.append(gaps, _distances(points[unclustered], nearest, means, factor))
    scores = gaps / fences[clusters]
    return OutlierScores(grouped, far[scores > 1], scores[scores > 1], clusters[scores > 1])


def _gap_allowance(amounts: Amounts) -> Floats | None:
    """How much farther each row would lie without its gaps. Fences allow for it, or full rows would pass."""
    if amounts.columns.labelling.problem.features.incomplete is None:
        return None
    width = amounts.points.shape[1]
    return np.asarray(np.sqrt(width / np.maximum(width - np.isnan(amounts.points).sum(axis=1), 1)))


def _means(amounts: Amounts, labels: Ints) -> Floats:
    labelling = amounts.columns.labelling
    if labelling.problem.features.incomplete is None:
        return cluster_means(amounts.points, labels, labelling.k, labelling.problem.features.weights)
    return measure_moments(labelling, amounts.points, labels).means


def _nearest(points: Floats, means: Floats) -> Ints:
    """By the coordinates that both have."""
    if np.isnan(points).any() or np.isnan(means).any():
        return np.asarray(np.argmin([np.nansum((points - mean) ** 2, axis=1) for mean in means], axis=0))
    return Prototypes.of_centres(means).assign(points)


def _column_scales(amounts: Amounts, means: Floats) -> Floats:
    """How far ordinary rows lie from their means in each coordinate; infinite where too few rows tell.

    The clustered space will not do: an outlier inflates the deviation that its column was divided by.
    """
    labelling = amounts.columns.labelling
    points = amounts.points[labelling.sample]
    deviations, values = np.abs(points - means[labelling.labels[labelling.sample]]).T.copy(), points.T.copy()
    deviations.sort()  # gaps come last
    values.sort()
    each, stated = np.arange(len(values)), len(points) - np.isnan(deviations).sum(axis=1)
    ordinary = deviations[each, (stated - 1) * 9 // 10] / _NORMAL_NINETY_PERCENT
    # In a rating or a column of mostly zeros, being off the common value is nothing strange.
    levels = (values[:, 1:] > values[:, :-1]).sum(axis=1) + 1
    lower, upper = values[each, stated // 4], values[each, stated * 3 // 4]
    few_levels = levels <= np.minimum(_FEW_LEVELS, stated / 2)
    known = stated >= min(_FEWEST_STATED, len(points) / 2)
    stepped = known & (few_levels | (lower == upper) | (ordinary < _ROUNDING * (upper - lower)))
    ordinary[stepped] = np.nanstd(values[stepped], axis=1)
    least = _ROUNDING * np.minimum(abs(values[:, 0]), abs(values[each, stated - 1])) + _SMALLEST_SCALE
    scales: Floats = np.where(known, np.fmax(ordinary, least), np.inf)
    for place in labelling.problem.features.layout.sphere:  # a kilometre is as far in any direction
        own = np.isin(amounts.sources, place)
        scales[own] = scales[own].max(initial=0)
    return scales


def _distances(points: Floats, labels: Ints, means: Floats, factor: Floats) -> Floats:
    labels = labels.astype(np.int32, copy=False)

    def measure(rows: slice) -> Floats:
        return _stated_distances(read_only(points[rows]), labels[rows], means, factor)

    return np.concatenate(map_blocks(measure, *points.shape))


@kernel
def _stated_distances(points: Floats, labels: Ints, means: Floats, factor: Floats) -> Floats:
    """A gap adds nothing. Noise is measured against the first cluster."""
    distances = np.empty(len(points))
    for row in range(len(points)):
        cluster, total = max(labels[row], 0), 0.0
        for column in range(len(factor)):
            gap = (points[row, column] - means[cluster, column]) * factor[column]
            total += 0.0 if np.isnan(gap) else gap * gap
        distances[row] = np.sqrt(total)
    return distances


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
