"""How far each row is from the middle of its cluster, beside what is ordinary there."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from autok.core.assigners import Prototypes
from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means
from autok.numeric.jit import kernel, read_only
from autok.numeric.packing import Packed
from autok.numeric.parallel import map_blocks
from autok.profile.moments import measure_moments
from autok.profile.outliers.amounts import Amounts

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


class FarRows(NamedTuple):
    """The usable rows that lie past a cluster's fence."""

    rows: Ints
    scores: Floats  # each one's distance over its fence
    clusters: Ints  # the cluster that each was measured against


NONE_FAR = FarRows(np.empty(0, np.intp), np.empty(0), np.empty(0, np.intp))


@dataclass(frozen=True)
class Fences:
    """For each cluster, how far from its middle an ordinary row may lie."""

    means: Packed  # which outliers do not move
    factor: Packed  # for each coordinate
    radii: Packed
    is_tiny: Packed  # the rows of such a cluster, like noise, are measured against the nearest real one

    def passed_by(self, points: Floats, labels: Ints, distances: Floats | None = None) -> FarRows:
        """`distances` spares measuring the rows again."""
        distances = _distances(points, labels, self.means, self.factor) if distances is None else distances
        is_stray = np.append(self.is_tiny, True)
        rows = np.flatnonzero(distances > np.where(is_stray, -1, np.append(self.radii, 0))[labels])
        clusters, distances = labels[rows].astype(np.intp), distances[rows]
        if (strays := is_stray[clusters]).any():
            real, own = np.flatnonzero(~self.is_tiny), points[rows[strays]]
            clusters[strays] = real[_nearest(own, self.means[real])]
            distances[strays] = _distances(own, clusters[strays], self.means, self.factor)
        scores = distances / self.radii[clusters]
        return FarRows(rows[scores > 1], scores[scores > 1], clusters[scores > 1])


class OutlierScores(NamedTuple):
    fences: Fences | None  # none without amounts
    distances: list[Floats]  # of each cluster's members from its middle
    far: FarRows


def score_outliers(labelling: Labelling, amounts: Amounts, rows_each: float = 1) -> OutlierScores:
    """Linear in the rows. Outliers that drag a mean are set aside and the rest is measured again.

    In a sample, every row stands for `rows_each`.
    """
    labels, k, members = labelling.labels, labelling.k, labelling.members
    if not amounts.chosen.any():
        return OutlierScores(None, [np.zeros(len(rows)) for rows in members], NONE_FAR)
    points = amounts.points(labelling.problem.features.values, labelling.points)
    allowance = None if labelling.problem.features.incomplete is None else _gap_allowance(points)
    means = labelling.means if amounts.are_clustered_points else _means(labelling, points, labels)
    for rounds_left in reversed(range(_ROUNDS)):
        factor = 1 / _column_scales(labelling, amounts, points, means)
        distances = _distances(points, labels, means, factor)
        grouped = [distances[rows] for rows in members]
        whole: list[Floats] = grouped
        if allowance is not None:
            whole = [distances[rows] * allowance[rows] for rows in members]
        radii = _radii(whole, labelling.sizes, rows_each)
        far = np.concatenate([members[c][grouped[c] > radii[c]] for c in range(k)])
        pull = np.bincount(labels[far], distances[far], k) / labelling.sizes
        if not rounds_left or (pull <= _NEGLIGIBLE_PULL * radii).all():
            break
        inliers = labels.copy()
        inliers[far] = -1
        means = _means(labelling, points, inliers)

    is_tiny = (labelling.sizes * rows_each <= _TINY_CLUSTER_ROWS) & _has_real_clusters(labelling.sizes)
    fences = Fences(means, factor, radii, is_tiny)
    return OutlierScores(fences, grouped, fences.passed_by(points, labels, distances))


def _gap_allowance(points: Floats) -> Floats:
    """How much farther each row would lie without its gaps. Fences allow for it, or full rows would pass."""
    width = points.shape[1]
    return np.asarray(np.sqrt(width / np.maximum(width - np.isnan(points).sum(axis=1), 1)))


def _means(labelling: Labelling, points: Floats, labels: Ints) -> Floats:
    if labelling.problem.features.incomplete is None:
        return cluster_means(points, labels, labelling.k, labelling.problem.features.weights)
    return measure_moments(points, labels, labelling.weights, labelling.k).means


def _nearest(points: Floats, means: Floats) -> Ints:
    """By the coordinates that both have."""
    if np.isnan(points).any() or np.isnan(means).any():
        return np.asarray(np.argmin([np.nansum((points - mean) ** 2, axis=1) for mean in means], axis=0))
    return Prototypes.of_centres(means).assign(points)


def _column_scales(labelling: Labelling, amounts: Amounts, points: Floats, means: Floats) -> Floats:
    """How far ordinary rows lie from their means in each coordinate; infinite where too few rows tell.

    The clustered space will not do: an outlier inflates the deviation that its column was divided by.
    """
    points = points[labelling.sample]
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

    return np.concatenate([np.empty(0), *map_blocks(measure, *points.shape)])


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


def _radii(grouped: list[Floats], sizes: Ints, rows_each: float) -> Floats:
    """For each cluster, a distance that none of its rows would pass if they were normally distributed."""
    middle, scale = np.array([_middle_and_scale(distances) for distances in grouped]).T
    small = sizes < _SELF_JUDGING_ROWS
    if small.any():
        pooled_middle, pooled_scale = _middle_and_scale(np.concatenate(grouped))
        middle[small] = np.maximum(middle[small], pooled_middle)
        scale[small] = np.maximum(scale[small], pooled_scale)
    # The farthest of n ordinary rows grows as sqrt(2 ln n); a scale from few rows needs more slack.
    steps = (
        np.sqrt(2 * np.log(sizes.sum() * rows_each)) + _FENCE_MARGIN + _SMALL_CLUSTER_MARGIN / np.sqrt(sizes)
    )
    return np.asarray(np.maximum(middle + steps * scale, 1.0))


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
