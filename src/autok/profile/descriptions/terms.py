"""What one column says of each cluster: "income about 86,000 (high)" or "plan gold (92%)"."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import cached_property

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints, Mask
from autok.profile.column_statistics import ColumnStatistics
from autok.profile.columns import Columns, first_meridian, unwrapped, wrapped
from autok.profile.moments import level_shares, ratio
from autok.profile.names import shortened
from autok.profile.wording import about, exact, percent

NOTABLE = 0.5  # standard deviations from the other clusters: a difference that shows in a chart
_FEW_VALUES = 6  # a number column with no more is a flag, a code or a short rating
_ROWS_A_VALUE = 3  # with fewer, a column has few values only because the table is small
_MAJORITY = 0.5  # a level of a smaller share is shown beside its share elsewhere
_ENOUGH_ALONE = 0.6  # a level of a smaller share is named together with a second
_WORTH_ADDING = 0.1  # how much commoner than elsewhere that second level must be
_LEAST_VARIANCE = 0.1  # of a share: a rare level says little of a cluster, however rare it is elsewhere
_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)
_LARGE_CLUSTER = 5000  # rows; sorting fewer takes no time worth saving
_CHANCE = 3  # standard errors that a sample's lean to one side may reach by chance
_LONGEST_LEVEL = 30  # characters
_DECIMALS = 4  # what is ranked is rounded first, so that the order of summing cannot reorder it

Rows = Ints | slice


class Terms(ABC):
    """The sample decides what is worth saying. Every figure that is printed comes from all rows."""

    strengths: Floats  # how far each cluster is from the others, in standard deviations
    positions: Floats  # a row for each cluster, in about the same unit

    @abstractmethod
    def text(self, cluster: int, *, as_range: bool = False) -> str:
        """What follows the column's name, for a cluster that states the column."""

    @abstractmethod
    def gist(self, cluster: int) -> Hashable:
        """What `text` says, less its figures."""


class Sample:
    """The labelling's sample, weighted so that each cluster has its share, small ones included."""

    def __init__(self, labelling: Labelling) -> None:
        self.labelling, self.rows = labelling, labelling.sample
        self.labels, weights = labelling.labels[self.rows], labelling.weights[self.rows]
        scale = np.nan_to_num(ratio(labelling.shares, self.sums(weights)))
        self.weights = weights * scale[self.labels]

    def sums(self, amounts: Floats) -> Floats:
        return np.asarray(np.bincount(self.labels, amounts, self.labelling.k), float)


def column_terms(columns: Columns, stats: ColumnStatistics, sample: Sample, column: int) -> Terms:
    features, cells = columns.features(column), columns.labelling.problem.features.values[:, column]
    weights = stats.coverage[:, features.start] * columns.labelling.shares
    if columns.is_category[column]:
        shares = stats.means[:, features]
        return _Levels(shortened(columns.levels(column), _LONGEST_LEVEL), weights, shares, lambda: shares)
    if any(column in place for place in columns.layout.sphere):
        is_longitude = any(column == longitude for _, longitude in columns.layout.sphere)
        return _Degrees(sample, stats, features.start, cells, is_longitude)
    sampled = cells[sample.rows]
    distinct = np.unique(stated := sampled[~np.isnan(sampled)])
    if scale := columns.scale(column):
        distinct, words = np.arange(len(scale)) + 1.0, shortened(scale, _LONGEST_LEVEL)
    elif 0 < len(distinct) <= min(_FEW_VALUES, max(2, len(stated) // _ROWS_A_VALUE)):
        words = [exact(value) for value in distinct.tolist()]
    else:
        return _Amount(sample, stats, features.start, cells)

    def code(values: Floats) -> Floats:
        places = distinct.searchsorted(values).clip(max=len(distinct) - 1)
        return np.where(distinct[places] == values, places, len(distinct))

    return _counted_levels(sample, words, weights, cells, code)


def _counted_levels(
    sample: Sample, words: list[str], weights: Floats, cells: Floats, code: Callable[[Floats], Floats]
) -> Terms:
    labelling = sample.labelling

    def count(rows: Rows) -> Floats:
        codes = np.where(np.isnan(cells[rows]), np.nan, code(cells[rows]))
        labels, counts = labelling.labels[rows], labelling.weights[rows]
        return level_shares(codes, len(words), labels, labelling.k, counts)[:, :-1]

    return _Levels(words, weights, count(sample.rows), lambda: count(slice(None)))


class _Levels(Terms):
    """A category, an ordered answer or a code: by the one or two values that mark the cluster."""

    def __init__(
        self, words: list[str], weights: Floats, shares: Floats, count: Callable[[], Floats]
    ) -> None:
        self._words, self._weights, self._count = words, weights, count
        own, others = self._beside_others(shares)
        excess, clusters = (own - others).round(_DECIMALS), np.arange(len(own))
        first, second = np.argsort(-np.pad(excess, ((0, 0), (0, 1)), constant_values=-2), kind="stable").T[:2]
        self._named = np.zeros((len(own), len(words) + 1), bool)
        self._named[clusters, first] = True
        if len(words) > 2:
            paired = (own[clusters, first] < _ENOUGH_ALONE) & (excess[clusters, second] >= _WORTH_ADDING)
            self._named[clusters, second] = paired
        self._named = self._named[:, :-1]
        here, elsewhere = (own * self._named).sum(axis=1), (others * self._named).sum(axis=1)
        middle = (here + elsewhere) / 2
        self.strengths = (here - elsewhere) / np.sqrt(np.maximum(middle * (1 - middle), _LEAST_VARIANCE))
        self.positions = 2 * own
        # Where nothing marks a cluster, a majority still describes it.
        plain = (self.strengths < NOTABLE) & (own.max(axis=1) >= _MAJORITY)
        self._named[plain] = np.arange(len(words)) == own[plain].round(_DECIMALS).argmax(axis=1)[:, None]

    def _beside_others(self, shares: Floats) -> tuple[Floats, Floats]:
        """With no others to compare with, a cluster is like them."""
        weights = np.where(np.isnan(shares[:, :1]), 0, self._weights[:, None])
        own = np.nan_to_num(shares)
        others = ratio((own * weights).sum(axis=0) - own * weights, weights.sum() - weights)
        return own, np.where(np.isnan(others), own, others)

    @cached_property
    def _shares(self) -> tuple[Floats, Floats]:
        return self._beside_others(self._count())

    def text(self, cluster: int, *, as_range: bool = False) -> str:
        here, elsewhere = (round(shares[cluster] @ self._named[cluster], 12) for shares in self._shares)
        if here < _MAJORITY:
            return f"{self.gist(cluster)} ({percent(here)} vs {percent(elsewhere)} elsewhere)"
        return self.gist(cluster) + f" ({percent(here)})" * bool(here < 1)

    def gist(self, cluster: int) -> str:
        return " or ".join(self._words[level] for level in np.flatnonzero(self._named[cluster]))


class _Amount(Terms):
    """By the median, and high or low by ranks, so that neither a long tail nor a wild value misleads."""

    def __init__(self, sample: Sample, stats: ColumnStatistics, feature: int, cells: Floats) -> None:
        self._sample, self._cells = sample, cells
        self._is_diffuse = stats.spreads[:, feature] > stats.overall_spread[feature]
        self._stated = stats.coverage[:, feature] * sample.labelling.shares
        sampled = self._continuous(cells[sample.rows])
        weights = np.where(np.isnan(sampled), 0, sample.weights)
        weights /= weights.sum() or 1
        distinct, places = np.unique(sampled, return_inverse=True)
        masses = np.bincount(places, weights)
        ranks = (masses.cumsum() - masses / 2)[places] - 0.5
        # A value that half of the rows share, such as 0 for a purchase that most never make.
        self._usual = distinct[masses.argmax()] if masses.max() >= _MAJORITY else None
        shares = sample.sums(weights)
        means = ratio(ratio(sample.sums(weights * ranks), shares), np.sqrt(weights @ ranks**2))
        self._differences = np.nan_to_num(ratio(means, (1 - shares).round(12))).round(_DECIMALS)
        # Ranks cannot tell a little beyond all others from far beyond them.
        by_rank, by_mean = abs(self._differences), stats.differences[:, feature] * np.sign(self._differences)
        self.strengths = np.where(by_rank >= NOTABLE, np.maximum(by_rank, by_mean), by_rank)
        self.positions = np.nan_to_num(means)[:, None]
        self._means = stats.means[:, feature]

    def _continuous(self, values: Floats) -> Floats:
        return values

    @cached_property
    def _mean_serves(self) -> Mask:
        """For a large cluster whose sample lies evenly about its mean, which saves sorting its rows."""
        sample, labelling = self._sample, self._sample.labelling
        large = labelling.sizes > _LARGE_CLUSTER
        if not large.any() or labelling.problem.features.weights is not None or self._usual is not None:
            return np.zeros(labelling.k, bool)
        sides = np.nan_to_num(np.sign(self._cells[sample.rows] - self._means[sample.labels]))
        lean, counts = sample.sums(sides), sample.sums(abs(sides))
        even = abs(lean) < _CHANCE * np.sqrt(counts)
        even &= abs(lean.sum()) < _CHANCE * np.sqrt(counts.sum())
        return np.asarray(large & even & (counts > _CHANCE**2))

    def _quantiles(self, rows: Ints) -> list[float]:
        labelling = self._sample.labelling
        values = self._continuous(self._cells[rows])
        stated = ~np.isnan(values)
        values = values[stated]
        if labelling.problem.features.weights is None:
            values.sort()  # vectorised, and so quicker than several selections
            return [float(values[math.ceil(share * len(values)) - 1]) for share in _QUANTILES]
        weights = labelling.weights[rows[stated]]
        return [float(q) for q in np.quantile(values, _QUANTILES, weights=weights, method="inverted_cdf")]

    def _figure(self, value: float, lower: float, upper: float) -> str:
        return about(value, lower, upper)

    def text(self, cluster: int, *, as_range: bool = False) -> str:
        # A median says nothing of a cluster that lies on both sides of the others, as a ring does.
        diffuse = self._is_diffuse[cluster] and self.gist(cluster) == "medium"
        if self._mean_serves[cluster] and not (as_range or diffuse):
            low, lower, _, upper, high = self._quantiles(self._sample.rows[self._sample.labels == cluster])
            median = float(self._means[cluster])
        else:
            low, lower, median, upper, high = self._quantiles(self._sample.labelling.members[cluster])
        if median == self._usual and not as_range:
            return self._beside_usual.text(cluster)
        if low < high and (as_range or diffuse):
            return f"mostly {self._figure(low, low, high)} to {self._figure(high, low, high)}"
        if lower == upper:
            lower, upper = low, high
        return f"about {self._figure(median, lower, upper)}{self._rating(cluster)}"

    def _rating(self, cluster: int) -> str:
        return f" ({self.gist(cluster)})"

    @cached_property
    def _beside_usual(self) -> Terms:
        usual = float(self._usual or 0)
        words = [f"{word}{exact(usual)}" for word in ("under ", "", "over ")]
        return _counted_levels(
            self._sample, words, self._stated, self._cells, lambda x: np.sign(x - usual) + 1
        )

    def gist(self, cluster: int) -> str:
        difference = self._differences[cluster]
        return "medium" if abs(difference) < NOTABLE else "high" if difference > 0 else "low"


class _Degrees(_Amount):
    """A latitude or a longitude, which is neither high nor low."""

    def __init__(
        self, sample: Sample, stats: ColumnStatistics, feature: int, cells: Floats, is_longitude: bool
    ) -> None:
        self._start = first_meridian(cells) if is_longitude else None
        super().__init__(sample, stats, feature, cells)
        self._usual = None
        if is_longitude:
            self._mean_serves = np.zeros(len(self._means), bool)  # its sides meet at the date line

    def _continuous(self, values: Floats) -> Floats:
        return values if self._start is None else unwrapped(values)

    def _figure(self, value: float, lower: float, upper: float) -> str:
        shown = value if self._start is None else float(wrapped(np.array(value), self._start))
        return about(shown, (lower - upper) / 2, (upper - lower) / 2)  # as fine on any meridian

    def _rating(self, cluster: int) -> str:
        return ""
