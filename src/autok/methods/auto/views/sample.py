"""The rows that the search sees: few enough to be quick, with chance copies and rounding taken out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.core.problem import Problem
from autok.methods.common.coreset import rare_group_rows
from autok.methods.common.latent import log_space
from autok.numeric.arrays import Floats, Ints, Mask
from autok.preprocess.relevance import associations, correlations, has_valley
from autok.preprocess.sampling import distinct_rows, proportional_rows
from autok.preprocess.scaling import Space, winsorize

_ROWS = 2500
_ROWS_OF_NARROW_DATA = 10_000  # thin shapes need more rows, and in few columns rows are cheap
NARROW = 3  # columns
_ROWS_A_CLUSTER = 4  # the sample grows with k_max, so that every K can be tried
_FEW_DISTINCT_ROWS = 20  # in so few, copies are all that says where the rows lie
_HEAVY_SHARE, _HEAVY_ROWS = 0.01, 6  # a row is heavy with this share of the weight, and that of so many rows
_HEAVY_SPREAD = 0.02  # of each column's; a heavy row becomes a tight cloud, which graphs can measure
_CODE_LEVELS, _UNEVEN_CODE_LEVELS = 12, 5  # the most values of a code, when evenly spaced and when not
_ROWS_A_CODE = 5  # with fewer, few values say only that the table is short
_WEAK_CORRELATION = 0.3  # a code that is related less than this adds more gaps than groups


@dataclass(frozen=True)
class Sample:
    """Matrices have a column for each of the layout's coordinates."""

    problem: Problem
    rows: Ints
    values: Floats  # with gaps filled
    dithered: Floats  # with each rounded value spread over the interval that it stands for
    coded: Mask  # the columns of few distinct values: indicators, flags, years, ratings
    is_repeat: Mask | None = None  # the rows that are there only to give a heavy row its share
    rare: Ints | None = None  # the problem's rows that were added since they form far groups

    def among(self, kept: Mask) -> "Sample":
        is_repeat = None if self.is_repeat is None else self.is_repeat[kept]
        return Sample(
            self.problem, self.rows[kept], self.values[kept], self.dithered[kept], self.coded, is_repeat
        )

    @cached_property
    def varying(self) -> Mask:
        return np.asarray(self.values.max(axis=0) > self.values.min(axis=0))

    @cached_property
    def numbers(self) -> Mask:
        """The numbers that vary."""
        return self.varying & (self.problem.features.layout.groups < 0)

    @cached_property
    def log_space(self) -> Space:
        return log_space(self.problem, self.values, self.coded, self.dithered)

    @cached_property
    def relatedness(self) -> Floats:
        """How surely each column is related to another; over 1 is beyond chance."""
        (strongest, chance), by_category = self._relations
        return np.asarray(np.maximum(strongest / chance, by_category))

    @cached_property
    def allowed(self) -> Mask:
        """All but the codes and categories that are related to no other column and are not named."""
        if self.problem.spec.columns or not (self.varying & self.coded).any():
            return self.varying
        return self.varying & (~self.coded | (self.relatedness > 1))

    @cached_property
    def informative(self) -> Mask:
        """The columns that are related to another, or have several peaks of their own."""
        if self.problem.spec.columns:
            return self.varying
        (strongest, chance), by_category = self._relations
        found = (strongest > np.where(self.coded, max(chance, _WEAK_CORRELATION), chance)) | (by_category > 1)
        found[self.numbers] |= has_valley(self._standard[:, self.numbers]) & ~self.coded[self.numbers]
        found[self.problem.features.layout.on_sphere] = True
        return self.varying & found

    @cached_property
    def _standard(self) -> Floats:
        return self.log_space.transform(self.dithered)

    @cached_property
    def _relations(self) -> tuple[tuple[Floats, float], Floats]:
        """By stated values alone, since a filled value is related to the rest of its row by construction."""
        layout, cells = self.problem.features.layout, self.problem.cells(self.rows)
        cells = np.where((layout.groups >= 0) | np.isnan(cells), cells, self._standard)
        strongest, by_category, chance = np.zeros(layout.width), np.zeros(layout.width), 1.0
        if self.numbers.any():
            strongest[self.numbers], chance = correlations(cells[:, self.numbers])
        if (self.varying != self.numbers).any():
            by_category[:] = associations(cells, layout.columns, layout.groups)
        return (strongest, chance), by_category


def draw_sample(problem: Problem) -> Sample:
    """Its size follows the columns that can form clusters, which a first sample shows."""
    size, rng = max(_ROWS, _ROWS_A_CLUSTER * problem.k_range[1]), np.random.default_rng(problem.spec.seed)
    if problem.varying_width > NARROW:
        sample = _draw(problem, size, rng)
        has_every_row = len(sample.rows) + problem.is_extreme.sum() < size
        if has_every_row or sample.allowed.sum() > NARROW:
            return sample
    return _draw(problem, max(size, _ROWS_OF_NARROW_DATA), rng)


def _draw(problem: Problem, size: int, rng: np.random.Generator) -> Sample:
    rows = _distinct_rows(problem, size)
    repeats = rare = rows[:0]
    has_copies = problem.features.weights is not None or len(rows) < problem.n_rows
    if has_copies and _copies_are_natural(problem.features.values[rows]):
        rows = _with_copies(problem, size)
    elif has_copies:
        rare = rare_group_rows(problem, rows, rng) if len(rows) == size else rows[:0]
        repeats = _heavy_rows(problem, len(rows))
        rows = np.concatenate([rows, rare])
    rows, repeated = np.concatenate([repeats, rows[~problem.is_extreme[rows]]]), len(repeats)
    values = problem.filled(rows)
    steps, coded = _rounding(values[repeated:], problem.features.layout.groups >= 0)
    dithered = values + steps * (rng.random(values.shape, np.float32) - 0.5) if steps.any() else values
    if not repeated:
        return Sample(problem, rows, values, dithered, coded, rare=rare)
    spread = _HEAVY_SPREAD * winsorize(values).std(axis=0) * ~coded
    dithered = dithered + (np.arange(len(rows)) < repeated)[:, None] * rng.normal(0, spread, values.shape)
    order = rng.permutation(len(rows))
    return Sample(problem, rows[order], values[order], dithered[order], coded, order < repeated, rare)


def _distinct_rows(problem: Problem, size: int) -> Ints:
    """Where not all that have weight fit, they come by their weight."""
    weights = problem.features.weights
    if weights is None:
        return distinct_rows(problem.keys, size)
    rows = np.flatnonzero(weights)
    rows = rows if len(rows) <= size else problem.sample_rows(_ROWS_A_CLUSTER * size)
    return rows[distinct_rows(problem.keys[rows], size)]


def _copies_are_natural(distinct: Floats) -> bool:
    """Whether every column repeats its values so much that whole rows repeat by chance."""
    if len(distinct) < _FEW_DISTINCT_ROWS:
        return True
    return all(len(np.unique(column)) < len(distinct) / 2 for column in distinct.T)


def _with_copies(problem: Problem, size: int) -> Ints:
    """Rows as often as they occur. A table that was pasted in twice says no more than it did once."""
    rows = problem.sample_rows(min(size, max(problem.n_rows, _FEW_DISTINCT_ROWS**2)))
    _, first, counts = np.unique(problem.keys[rows], return_index=True, return_counts=True)
    if len(first) >= _FEW_DISTINCT_ROWS:
        counts //= np.gcd.reduce(counts)
    return np.random.default_rng(0).permutation(np.repeat(rows[first], counts))


def _heavy_rows(problem: Problem, n_others: int) -> Ints:
    """Repeats that give a block of identical rows, or a row of great weight, its share: up to a half."""
    # Copies share a key, so they show as a full bucket of keys, with no need to sort the rows.
    keys, weights = problem.keys, problem.features.weights
    buckets = (keys >> np.uint64(48)).astype(np.intp)
    totals = np.bincount(buckets, weights)
    heavy = totals >= max(_HEAVY_SHARE * totals.sum(), _HEAVY_ROWS * np.median(totals[totals > 0]))
    repeats = [np.empty(0, np.intp)]
    for bucket in np.flatnonzero(heavy):
        rows = np.flatnonzero(buckets == bucket)
        row = rows[proportional_rows(keys[rows], None if weights is None else weights[rows], 3)]
        share = totals[bucket] / max(totals[~heavy].sum(), totals[heavy].sum())
        repeats.append(np.full(int(np.ceil(share * n_others)), row[np.argsort(keys[row])[len(row) // 2]]))
    return np.concatenate(repeats)


def _rounding(values: Floats, indicators: Mask) -> tuple[Floats, Mask]:
    """How far to spread each column's values (0 if it is not rounded), and which columns are codes."""
    gaps = np.diff(np.sort(values.T[~indicators], axis=1), axis=1)
    levels = 1 + np.count_nonzero(gaps, axis=1)
    rounded = (levels > 1) & (3 * (levels + 3) <= len(values))  # each value occurs about three times
    # Sorted by falling size, a column's gaps between different values come first.
    gaps, levels = np.sort(gaps[rounded], axis=1)[:, ::-1], levels[rounded]
    steps, coded = np.zeros(len(indicators)), indicators.copy()
    if len(columns := np.flatnonzero(~indicators)[rounded]):
        steps[columns] = gaps[np.arange(len(gaps)), (levels - 1) // 2]
        most = np.where(gaps[:, 0] <= 2.01 * steps[columns], _CODE_LEVELS, _UNEVEN_CODE_LEVELS)
        coded[columns] = (levels <= most) & (_ROWS_A_CODE * levels <= len(values))
        # One coded column must not leave gaps. Many fill each other's, and noise would only blur them.
        steps[coded] *= min(1.0, 2 / np.sqrt(max(1, coded[columns].sum())))
    return steps, coded
