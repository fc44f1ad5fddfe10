"""Complete rows for a search from similar rows (a hot deck), since one shared median forms clusters."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel
from autok.numeric.nearest.stated import complete_directions
from autok.numeric.parallel import map_blocks
from autok.preprocess.sampling import Keys

_MOST_PREDICTORS = 24  # of one column; more add time and little else
_MOST_CANDIDATES = 256  # of a wider table, only so many columns are tried as predictors
_BINS = (2, 8)  # of a column, for measuring dependence; fewer rows get fewer
_ROWS_A_PAIR_OF_BINS = 16  # on average, which keeps the chi-squared statistic near its textbook distribution
_SURE = 3  # standard deviations by which that statistic must beat chance
# Columns can be independent in pairs and yet related, so each has some weight, and one with two peaks more.
_LEAST_WEIGHT, _TWO_PEAKS_WEIGHT = 0.004, 0.15
_FLAT = 0.6  # Sarle's bimodality coefficient is 5/9 for a uniform column, and 1 for two values
_TIE = 1e-3  # donors whose distances differ by about this much are drawn by lot
_DECILE_SPREAD = 2.563  # standard deviations from the first decile of a normal column to the last
_FARTHEST = 1e6  # in spreads; its square fits float32
_MISMATCH = 2.0  # two levels differ as much as two values of a standardised column do on average
_FULLEST_SHARE = 4  # under the cosine metric, one donor in this many serves: those with the fewest gaps


@dataclass(frozen=True)
class HotDeck:
    """Fills each gap from the donor that is nearest in the columns that say something of the missing one.

    A row's gaps are filled in turn, each in the light of those before, so that the values belong together.
    """

    middle: Floats
    unit: Floats
    is_category: Mask
    predictors: Ints  # for each column, the others that its donors are chosen by
    weights: Floats  # and how much each counts

    @classmethod
    def fit(cls, values: Floats, is_category: Mask) -> Self:
        """From a sample of rows with NaN for gaps, and codes in the columns that are categories."""
        ordered, counts = np.sort(values, axis=0), np.count_nonzero(~np.isnan(values), axis=0)

        def quantiles(shares: Floats) -> Floats:
            places = (shares[:, None] * (counts - 1).clip(0)).astype(np.intp)
            return np.nan_to_num(np.take_along_axis(ordered, places, axis=0))

        least, low, middle, high, most = quantiles(np.array([0, 0.1, 0.5, 0.9, 1]))
        unit = np.where(high > low, high - low, np.where(most > least, most - least, 1)) / _DECILE_SPREAD
        n_bins = int(np.clip(np.sqrt(len(values) / _ROWS_A_PAIR_OF_BINS), *_BINS))
        bins = sum(values > edge for edge in quantiles(np.arange(1, n_bins) / n_bins))
        bins = np.where(np.isnan(values), -1, np.where(is_category, np.nan_to_num(values) % _BINS[1], bins))
        candidates = np.flatnonzero(most > least)
        candidates = candidates[:: 1 + len(candidates) // (_MOST_CANDIDATES + 1)]
        peaks = _bimodality(_standardised(values, middle, unit)[:, candidates]) * ~is_category[candidates]
        weights = _dependence(bins, candidates) + _LEAST_WEIGHT + _TWO_PEAKS_WEIGHT * (peaks - _FLAT).clip(0)
        weights[candidates, np.arange(len(candidates))] = 0
        best = np.argsort(-weights, axis=1, kind="stable")[:, :_MOST_PREDICTORS]
        weights = np.take_along_axis(weights, best, axis=1).astype(np.float32)
        return cls(middle, unit, is_category, np.ascontiguousarray(candidates[best]), weights)

    def fill(self, values: Floats, keys: Keys, donors: Floats) -> Floats:
        """`values` with no gaps. A row's fill depends on the row, its key and `donors` alone.

        Takes time in proportion to gaps x donors, and little memory beyond the answer's.
        """
        filled, offered = values.copy(), np.ascontiguousarray(donors.T)
        theirs = np.ascontiguousarray(_standardised(donors, self.middle, self.unit).T)
        lots = (-_TIE * np.random.default_rng(0).gumbel(size=2 * len(donors))).astype(np.float32)

        def fill_block(rows: slice) -> None:
            block = filled[rows]
            own = _standardised(block, self.middle, self.unit)
            _fill(
                block, own, keys[rows], offered, theirs, self.is_category, self.predictors, self.weights, lots
            )
            np.copyto(block, self.middle, where=np.isnan(block))  # no donor states the column

        map_blocks(fill_block, len(values), values.shape[1] * (1 + len(donors) // 128))
        return filled


def donor_directions(unit_rows: Floats, keys: Keys) -> Floats:
    """Complete rows of about unit length for `fill_directions`, from a sample that has gaps."""
    deck = HotDeck.fit(unit_rows, np.zeros(unit_rows.shape[1], np.bool_))
    gaps = np.count_nonzero(np.isnan(unit_rows), axis=1)
    fullest = gaps <= np.quantile(gaps, 1 / _FULLEST_SHARE)
    return deck.fill(unit_rows[fullest], keys[fullest], unit_rows)


def fill_directions(cells: Floats, directions: Floats) -> Floats:
    """The hot deck of the cosine metric, under which a donor may be of any length."""
    blocks = map_blocks(lambda rows: complete_directions(cells[rows], directions), *cells.shape)
    return np.concatenate(blocks)


def _standardised(values: Floats, middle: Floats, unit: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return ((values - middle) / unit).clip(-_FARTHEST, _FARTHEST).astype(np.float32, order="C")


def _bimodality(standard: Floats) -> Floats:
    centred = standard.clip(-3, 3) - np.nanmean(standard.clip(-3, 3), axis=0)
    squares = centred * centred
    second, third, fourth = (np.nanmean(squares * each, axis=0) for each in (1, centred, squares))
    return np.asarray((third**2 + second**3) / (fourth * second + 1e-30))


def _dependence(bins: Ints, candidates: Ints) -> Floats:
    """For each column and each candidate, their mean square contingency beyond chance. A gap's bin is -1."""

    def indicators(part: Ints) -> Floats:
        return np.asarray(part[:, :, None] == np.arange(_BINS[1]), np.float32).reshape(len(part), -1)

    others = indicators(bins[:, candidates])

    def measure(columns: slice) -> Floats:
        own = bins[:, columns]
        table = (indicators(own).T @ others).reshape(own.shape[1], _BINS[1], len(candidates), _BINS[1])
        across, down = table.sum(axis=3, keepdims=True), table.sum(axis=1, keepdims=True)
        rows = across.sum(axis=(1, 3)).clip(1)
        statistic = rows * ((table * table / (across * down).clip(1)).sum(axis=(1, 3)) - 1)
        freedom = ((across > 0).sum(axis=(1, 3)) - 1) * ((down > 0).sum(axis=(1, 3)) - 1)
        return np.asarray((statistic - freedom - _SURE * np.sqrt(2 * freedom)).clip(0) / rows)

    return np.concatenate(map_blocks(measure, bins.shape[1], _BINS[1] * max(others.shape)))


@kernel
def _fill(
    values: Floats,
    own: Floats,
    keys: Keys,
    offered: Floats,
    theirs: Floats,
    is_category: Mask,
    predictors: Ints,
    weights: Floats,
    lots: Floats,
) -> None:
    """`own` is `values` standardised, and `theirs` is `offered`, which has a row for each column."""
    count, one = offered.shape[1], np.float32(1)
    costs = np.empty(count, np.float32)
    for row in range(len(values)):
        for column in range(values.shape[1]):
            if not np.isnan(values[row, column]):
                continue
            drawn = lots[(keys[row] >> np.uint64(column % 32)) % np.uint64(count) :]
            for donor in range(count):
                costs[donor] = np.float32(np.inf) if np.isnan(theirs[column, donor]) else drawn[donor]
            for place in range(predictors.shape[1]):
                other, weight = predictors[column, place], weights[column, place]
                x, cells = own[row, other], theirs[other]
                if np.isnan(x):
                    continue
                if is_category[other]:
                    mismatch = weight * np.float32(_MISMATCH)
                    for donor in range(count):
                        costs[donor] += np.float32(0) if cells[donor] == x else mismatch
                else:
                    expected = x * x + one  # of a donor that lacks the predictor
                    for donor in range(count):
                        square = (cells[donor] - x) * (cells[donor] - x)
                        costs[donor] += weight * (expected if np.isnan(square) else square)
            best, least = 0, costs[0]
            for donor in range(count):
                if costs[donor] < least:
                    best, least = donor, costs[donor]
            values[row, column], own[row, column] = offered[column, best], theirs[column, best]
