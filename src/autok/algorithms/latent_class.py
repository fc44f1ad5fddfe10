"""Latent class models (Lazarsfeld and Henry 1968): within a class, the columns are independent.

A number is Gaussian, with one variance for all classes unless their own pay for themselves. A category is
multinomial. An ordered answer, or a number with few values or many ties, keeps its overall distribution,
which each class tilts up or down (the adjacent-category logit). A missing cell drops out of the likelihood,
and so does a column whose differences between classes do not pay for their parameters. Each log density is
linear in the cells and their squares, so each half of an EM step is one matrix product.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from autok.algorithms.em import MixtureFit, Posterior, hard_shares, posterior_of, run_em
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel

_GAUSSIAN, _ORDERED, _CATEGORY = range(3)
_MOST_SCORES = 12  # a number with more values is Gaussian, or is binned if many rows tie
_MANY_TIES = 0.15  # a Gaussian would take this share of equal values for a class of its own
_PRIOR_ROWS = 1.0  # each class has as many imagined rows that follow the whole table, so no share is 0
_LEAST_VARIANCE = 1e-3  # of a column's whole variance
_POOLED_ROWS = 5.0  # imagined rows of the shared variance, so that a class cannot collapse onto a few rows
_STEEPEST_TILT = 1.0  # the longest Newton step, for standardised scores
_FREE_STEPS = 3  # before columns may drop out: a rough start makes every column look idle
_TOLERANCE = 2e-4


class Classes(NamedTuple):
    """A class's log density is its prior plus `square * x² + slope * x + intercept` for each stated x."""

    priors: Floats
    squares: Floats  # classes x coordinates, as are the next two
    slopes: Floats
    intercepts: Floats
    gains: Floats  # for each column, the log likelihood that telling classes apart gains; 0 if it dropped out
    n_parameters: int

    def for_cells(self, factor: Floats, shift: Floats) -> "Classes":
        """The same model for cells x, where this one is for `x * factor + shift`."""
        return self._replace(
            squares=self.squares * factor * factor,
            slopes=(self.slopes + 2 * self.squares * shift) * factor,
            intercepts=self.intercepts + (self.slopes + self.squares * shift) * shift,
        )


class _Layout(NamedTuple):
    """Where each column's terms are."""

    bounds: Ints  # its first coordinate, then the number of coordinates
    kinds: Ints
    presence: Ints  # the term that says which of its cells are stated
    first_square: int  # the squares of the Gaussian columns follow in order


class _Ordered(NamedTuple):
    """By column: its levels' scores and frequencies, and what `_tilt` improves from step to step."""

    scores: Floats
    frequencies: Floats
    bases: Floats
    tilts: Floats


class LatentClassFitter:
    """Fits many models to one sample.

    `cells` has NaN where a value is missing. The 0/1 indicators of a category stand side by side and share a
    number in `groups`, which is -1 for other columns. With `keep_all`, no column drops out.
    """

    def __init__(self, cells: Floats, groups: Ints, weights: Floats, keep_all: bool) -> None:
        self.weights = weights.astype(np.float32)
        self.starts = np.flatnonzero((groups < 0) | (np.diff(groups, prepend=-1) != 0))
        self._bounds, self._keep_all = np.append(self.starts, len(groups)), keep_all
        stated, numbers = ~np.isnan(cells), groups < 0
        counts = np.maximum(self.weights @ stated, 1e-9)
        self._shift = np.where(numbers, weights @ np.where(stated, cells, 0) / counts, 0)
        centred = np.where(stated, cells - self._shift, 0)
        self._scale = np.where(numbers, np.sqrt(weights @ centred**2 / counts), 1)
        self._scale[self._scale == 0] = 1
        standard = np.ascontiguousarray((centred / self._scale).T, np.float32)
        self._kinds = np.where(numbers[self.starts], _GAUSSIAN, _CATEGORY)
        self._scores, self._frequencies = np.zeros((2, len(self.starts), _MOST_SCORES))
        for column in np.flatnonzero(self._kinds == _GAUSSIAN).tolist():
            rows = stated[:, self.starts[column]]
            self._score_levels(column, standard[self.starts[column]], rows)
        # Only columns with gaps need a term that says which cells are stated; the rest share a row of ones.
        gapped = ~stated[:, self.starts].all(axis=0)
        self._presence = len(groups) + gapped * gapped.cumsum()
        self._gaussians = self.starts[self._kinds == _GAUSSIAN]
        terms = standard, np.ones(len(cells)), stated.T[self.starts[gapped]], standard[self._gaussians] ** 2
        self._terms = np.vstack(terms, dtype=np.float32)

    def _score_levels(self, column: int, standard: Floats, stated: Mask) -> None:
        """Make the column ordered if it has few values or many ties. A bin's rows take their mean."""
        values, weights = standard[stated], self.weights[stated]
        _, levels, counts = np.unique(values, return_inverse=True, return_counts=True)
        if 2 * len(counts) > len(values):
            return
        if len(counts) > _MOST_SCORES:
            if counts.max() < _MANY_TIES * len(values):
                return
            bins = (counts.cumsum() - counts / 2) * _MOST_SCORES // len(values)
            levels = np.unique(bins, return_inverse=True)[1][levels]
        frequencies = np.bincount(levels, weights, _MOST_SCORES)
        self._scores[column] = np.bincount(levels, weights * values, _MOST_SCORES) / (frequencies + 1e-30)
        self._kinds[column], self._frequencies[column] = _ORDERED, frequencies
        standard[stated] = self._scores[column, levels]

    @property
    def is_category(self) -> Mask:
        return np.asarray(self._kinds == _CATEGORY)

    @cached_property
    def n_rows(self) -> float:
        return float(self.weights.sum())

    def fit(self, labels: Ints, k: int, max_steps: int) -> MixtureFit[Classes]:
        """EM from a partition. The likelihood is that gained over a single class."""
        tilts, bases = np.zeros((len(self.starts), k)), self._frequencies.copy()
        free_steps = min(_FREE_STEPS, max_steps - 1)
        # Between AIC and BIC: keeping an idle column costs little, and losing a faint one costs more.
        price = -np.inf if self._keep_all else max(1.0, np.log(self.n_rows) / 4)
        prices = iter([-np.inf] * free_steps + [price] * max_steps)
        layout = _Layout(self._bounds, self._kinds, self._presence, len(self._terms) - len(self._gaussians))
        ordered = _Ordered(self._scores, self._frequencies, bases, tilts)

        def step(shares: Floats) -> MixtureFit[Classes]:
            return MixtureFit(*_step(shares, self._terms, self.weights, layout, ordered, next(prices)))

        shares = hard_shares(labels.astype(np.int32, copy=False), k, self.weights)
        if free_steps:
            shares = run_em(step, shares, self.n_rows, free_steps, -1).posterior.shares
        return run_em(step, shares, self.n_rows, max_steps - free_steps, _TOLERANCE)

    def bic(self, fit: MixtureFit[Classes]) -> float:
        """Lower is better, and a single class has 0."""
        return float(fit.parameters.n_parameters * np.log(self.n_rows) - 2 * fit.posterior.likelihood)

    def in_units(self, classes: Classes, shift: Floats, factor: Floats) -> Classes:
        """The same model for `(cells - shift) * factor`."""
        return classes.for_cells(1 / (factor * self._scale), (shift - self._shift) / self._scale)

    @cached_property
    def standardised(self) -> Floats:
        """Coordinates by rows, each of mean 0 and variance 1 where it varies, with 0 for a missing cell."""
        width = self._bounds[-1]
        cells, stated = self._terms[:width], self._terms[np.repeat(self._presence, np.diff(self._bounds))]
        centred = (cells - (cells.sum(axis=1) / stated.sum(axis=1).clip(1))[:, None]) * stated
        return np.asarray(centred / (centred.std(axis=1, keepdims=True) + np.float32(1e-9)))


@kernel
def _step(
    shares: Floats, cells: Floats, weights: Floats, layout: _Layout, ordered: _Ordered, price: float
) -> tuple[Classes, Posterior]:
    """One step of EM. `cells` has a row for each term that the log densities are linear in."""
    sums = np.dot(shares, cells.T).astype(np.float64)
    terms, gains, count, shared = _maximise(sums, layout, ordered, price)
    k, width, n_rows = len(sums), layout.bounds[-1], 0.0
    for weight in weights:
        n_rows += weight
    priors, coefficients = np.empty(k), np.zeros(sums.shape, np.float32)
    for cluster in range(k):
        own, square = coefficients[cluster], layout.first_square
        priors[cluster] = np.log((sums[cluster, width] + 1e-9) / n_rows)
        own[width] = priors[cluster] + shared / n_rows
        for cell in range(width):
            own[cell] = terms[1, cluster, cell]
        for column in range(len(layout.kinds)):
            own[layout.presence[column]] += terms[2, cluster, layout.bounds[column]]
            if layout.kinds[column] == _GAUSSIAN:
                own[square], square = terms[0, cluster, layout.bounds[column]], square + 1
    classes = Classes(priors, terms[0], terms[1], terms[2], gains, count + k - 1)
    return classes, posterior_of(np.dot(coefficients, cells), weights)


@kernel
def _maximise(
    sums: Floats, layout: _Layout, ordered: _Ordered, price: float
) -> tuple[Floats, Floats, int, float]:
    """Squares, slopes and intercepts; gains; parameters spent; and the log likelihood that all classes share.

    A column stays if it gains more than `price` for each parameter, and for two more as a margin.
    """
    k, (bounds, kinds, presence, square), (scores, frequencies, bases, tilts) = len(sums), layout, ordered
    terms, gains, n_parameters, all_shared = np.zeros((3, k, bounds[-1])), np.zeros(len(kinds)), 0, 0.0
    for column in range(len(kinds)):
        first, last, sizes = bounds[column], bounds[column + 1], sums[:, presence[column]]
        totals, slopes, intercepts = sums[:, first], terms[1, :, first], terms[2, :, first]
        spent, shared, gain = k - 1, 0.0, 0.0
        if kinds[column] == _CATEGORY:
            spent *= _multinomial(sums[:, first:last], sizes, terms[1, :, first:last], intercepts)
        elif kinds[column] == _ORDERED:
            levels = scores[column], frequencies[column], bases[column]
            shared = _tilt(totals, sizes, *levels, tilts[column], intercepts)
            for cluster in range(k):
                slopes[cluster] = tilts[column, cluster]
        else:
            spent *= _gaussian(totals, sums[:, square], sizes, terms[:, :, first])
            for cluster in range(k):
                gain += terms[0, cluster, first] * sums[cluster, square]
            square += 1
        for cluster in range(k):
            gain += intercepts[cluster] * sizes[cluster]
            for place in range(first, last):
                gain += terms[1, cluster, place] * sums[cluster, place]
        if gain + shared > price * (spent + 2):
            gains[column] = max(gain + shared, 1e-9)
            n_parameters, all_shared = n_parameters + spent, all_shared + shared
        else:
            terms[:, :, first:last] = 0
    return terms, gains, n_parameters, all_shared


@kernel
def _gaussian(totals: Floats, squares: Floats, sizes: Floats, terms: Floats) -> int:
    """Log densities against that of the whole standardised column. Returns the parameters of each class."""
    k, count, pooled = len(sizes), 1e-9, 0.0
    means, variances = np.empty(k), np.empty(k)
    for cluster in range(k):
        means[cluster] = totals[cluster] / (sizes[cluster] + 1e-9)
        variances[cluster] = max(squares[cluster] - means[cluster] * totals[cluster], 0.0)
        count, pooled = count + sizes[cluster], pooled + variances[cluster]
    pooled, gain = max(pooled / count, _LEAST_VARIANCE), 0.0
    for cluster in range(k):
        scatter = variances[cluster]
        own = max((scatter + _POOLED_ROWS * pooled) / (sizes[cluster] + _POOLED_ROWS), _LEAST_VARIANCE)
        gain += sizes[cluster] * np.log(pooled / own) + scatter / pooled - scatter / own
        variances[cluster] = own
    are_free = gain > (k - 1) * np.log(count + 1)  # by BIC
    for cluster in range(k):
        mean, variance = means[cluster], variances[cluster] if are_free else pooled
        terms[0, cluster], terms[1, cluster] = (1 - 1 / variance) / 2, mean / variance
        terms[2, cluster] = -(mean * mean / variance + np.log(variance)) / 2
    return 2 if are_free else 1


@kernel
def _multinomial(counts: Floats, sizes: Floats, slopes: Floats, intercepts: Floats) -> int:
    """Log odds against the whole table, of each level and of all others together. Returns the free levels."""
    k, n_levels = counts.shape
    everyone, others, rest, free = 1e-9, sizes.copy(), 1.0, -1
    for size in sizes:
        everyone += size
    for level in range(n_levels + 1):
        own, overall = counts[:, level] if level < n_levels else others, 0.0
        for cluster in range(k):
            overall += own[cluster] / everyone
        if overall * everyone < 0.5:  # no row has it
            continue
        free, rest, prior = free + 1, rest - overall, _PRIOR_ROWS * np.sqrt(n_levels)
        for cluster in range(k):
            odds = np.log((max(own[cluster], 0.0) / overall + prior) / (sizes[cluster] + prior))
            if level < n_levels:
                slopes[cluster, level] = odds
                others[cluster] -= own[cluster]
            else:
                intercepts[cluster] = odds
                for known in range(n_levels):
                    slopes[cluster, known] -= odds
    return max(free, 1)


@kernel
def _tilt(
    totals: Floats,
    sizes: Floats,
    scores: Floats,
    frequencies: Floats,
    base: Floats,
    tilts: Floats,
    intercepts: Floats,
) -> float:
    """Improve `tilts` by Newton's method and `base` by iterative scaling, in place.

    A class gives a level the chance `base * exp(tilt * score + intercept)`. Returns the gain of the base.
    """
    k, count, everyone = len(sizes), 0, 1e-9
    for level in range(len(scores)):
        count, everyone = level + 1 if base[level] else count, everyone + frequencies[level]
    factors, expected = np.empty((k, count)), np.empty(count)
    for cluster in range(k):
        for level in range(count):
            factors[cluster, level] = np.exp(tilts[cluster] * scores[level]) if tilts[cluster] else 1.0
    rounds = 3 if np.any(tilts) else 8
    for turn in range(rounds + 1):
        expected[:] = 1e-300
        for cluster in range(k):
            total, mean, square = 1e-300, 0.0, 0.0
            for level in range(count):
                chance = base[level] * factors[cluster, level]
                total += chance
                mean += chance * scores[level]
                square += chance * scores[level] ** 2
            if turn == rounds:
                intercepts[cluster] = -np.log(total)
                continue
            size, mean = sizes[cluster] + _PRIOR_ROWS, mean / total
            step = (totals[cluster] / size - mean) / (square / total - mean * mean + 1e-9)
            step, total = max(-_STEEPEST_TILT, min(step, _STEEPEST_TILT)), 1e-300
            tilts[cluster] += step
            for level in range(count):
                factors[cluster, level] *= np.exp(step * scores[level])
                total += base[level] * factors[cluster, level]
            for level in range(count):
                expected[level] += size / total * base[level] * factors[cluster, level]
        for level in range(count if turn < rounds else 0):
            base[level] *= frequencies[level] / expected[level]
    shared = 0.0
    for level in range(len(scores)):
        if frequencies[level]:
            shared += frequencies[level] * np.log(base[level] * everyone / frequencies[level])
    return shared
