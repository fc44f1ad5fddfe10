"""Find the columns in which a batch differs from the training rows, beyond chance and by enough to matter.

Each question is of the form "what share of the rows is above this edge, of this level, or missing?". The two
answers are compared by a G-test, which allows for chance in the training rows as well as in the batch.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks
from autok.prediction.reference import Histogram

# Bounds the chance of a false alarm over all questions together, once for the outermost edges and once for
# the rest. The former have a budget of their own so that a row or two in the wrong units can be enough.
_FALSE_ALARMS = 0.004
_LEAST_EFFECT = 0.2  # Cohen's h for a small effect: 50% to 60%, or a shift of a quarter of a deviation
_LEAST_CHANGE = 0.02  # in a share, so that a handful of odd rows in a large batch is not drift


class Question(NamedTuple):
    """The share of the bins from `start` to `stop` among those from `first` to `last`, over all columns."""

    column: int
    start: int
    stop: int
    first: int
    last: int
    is_outermost: bool
    share: float  # in training
    leeway: float
    rows: float  # that the share was taken from
    subject: str


class Movement(NamedTuple):
    """A column's largest change."""

    column: int
    subject: str  # above, below, missing or level
    bin: int  # the first that it counts, within the column
    share: float
    training_share: float


class DriftTest:
    """Bins are numbered through all columns. Each column's last bin counts its gaps."""

    def __init__(self, histograms: Sequence[Histogram], levels: Sequence[int]) -> None:
        self._edges = np.array([edge for each in histograms for edge in (*each.edges, np.inf, np.inf)])
        self._starts = np.cumsum([0, *(len(each.counts) + 1 for each in histograms)])
        self.gap_bins = self._starts[1:] - 1
        self._questions = [
            question
            for column, each in enumerate(histograms)
            for question in _questions(column, int(self._starts[column]), each, levels[column] > 0)
        ]
        self._ranges = np.array([question[1:5] for question in self._questions], np.intp).reshape(-1, 4)
        outermost = sum(question.is_outermost for question in self._questions)
        asked = {True: outermost, False: 2 * (len(self._questions) - outermost)}  # the rest in two directions
        self._training = np.array(
            [
                (q.share, q.leeway, q.rows, np.log(asked[q.is_outermost] / _FALSE_ALARMS))
                for q in self._questions
            ]
        ).reshape(-1, 4)

    def no_counts(self) -> Ints:
        return np.zeros(len(self._edges), np.int64)

    def count(self, values: Floats, counts: Ints) -> None:
        """Add the rows of `values` to the `counts` of their bins."""
        edges, starts = self._edges, self._starts
        for block in map_blocks(lambda rows: _count(read_only(values[rows]), edges, starts), *values.shape):
            counts += block

    def rows_in(self, counts: Ints) -> int:
        return int(sum(counts[: self._starts[1]].tolist()))

    def movements(self, counts: Ints) -> list[Movement]:
        """One for each column that has drifted, in order."""
        n_found, effects, shares = _compare(counts, self._ranges, self._training)
        if not n_found:
            return []
        found = {}
        for index in np.argsort(effects, kind="stable")[-n_found:]:
            asked = self._questions[index]
            own_bin = (asked.stop - 1 if asked.subject == "below" else asked.start) - asked.first
            found[asked.column] = Movement(asked.column, asked.subject, own_bin, shares[index], asked.share)
        return sorted(found.values())


def _questions(column: int, first: int, histogram: Histogram, is_category: bool) -> Iterator[Question]:
    counts, stated = histogram.counts, sum(histogram.counts)
    last, rows = first + len(counts), stated + histogram.missing
    if rows:
        yield Question(
            column, last, last + 1, first, last + 1, False, histogram.missing_share, 0, rows, "missing"
        )
    # Counts of levels that luck chose say less than as many counts of levels that were known beforehand.
    worth = stated * (1 - histogram.leeway * is_category)
    for at in range(len(counts) if stated and len(counts) > 1 else 0):
        is_end = at in (0, len(counts) - 1)
        if is_category:
            start, stop, subject, is_end = at, at + 1, "level", at == len(counts) - 1
        elif at == 0:
            start, stop, subject = 0, 1, "below"
        elif at > 1:  # the first edge has been asked about from below
            start, stop, subject = at, len(counts), "above"
        else:
            continue
        share, leeway = sum(counts[start:stop]) / stated, histogram.leeway * is_end
        is_outermost = is_end and not is_category and not share
        yield Question(
            column, first + start, first + stop, first, last, is_outermost, share, leeway, worth, subject
        )


@kernel
def _count(values: Floats, edges: Floats, starts: Ints) -> Ints:
    counts = np.zeros(starts[-1], np.int64)
    for row in range(len(values)):
        for column in range(len(starts) - 1):
            value, own, gaps = values[row, column], starts[column], starts[column + 1] - 1
            below = 0
            for edge in range(np.uintp(own), np.uintp(gaps - 1)):  # with no branch, this beats bisection
                below += edges[edge] < value
            counts[gaps if np.isnan(value) else own + below] += 1
    return counts


@kernel
def _compare(counts: Ints, ranges: Ints, training: Floats) -> tuple[int, Floats, Floats]:
    """How many questions show drift; the size of the change for those, else 0; and the batch's shares."""
    before = np.zeros(len(counts) + 1)
    for at in range(len(counts)):
        before[at + 1] = before[at] + counts[at]
    n_found, effects, shares = 0, np.zeros(len(ranges)), np.zeros(len(ranges))
    for at in range(len(ranges)):
        rows, training_rows = before[ranges[at, 3]] - before[ranges[at, 2]], training[at, 2]
        if not rows:
            continue
        shares[at] = share = (before[ranges[at, 1]] - before[ranges[at, 0]]) / rows
        usual = min(max(share, training[at, 0]), training[at, 0] + training[at, 1])
        if abs(share - usual) < _LEAST_CHANGE:
            continue
        pooled = (share * rows + usual * training_rows) / (rows + training_rows)
        surprise = rows * _divergence(share, pooled) + training_rows * _divergence(usual, pooled)
        if surprise > training[at, 3]:
            effect = 2 * abs(np.arcsin(np.sqrt(share)) - np.arcsin(np.sqrt(usual)))
            if effect >= _LEAST_EFFECT:
                n_found, effects[at] = n_found + 1, effect
    return n_found, effects, shares


@kernel
def _divergence(share: float, expected: float) -> float:
    """Kullback and Leibler's. Times the rows, it is about minus the log of the chance of such a share."""
    inside = share * np.log(share / expected) if share > 0 else 0.0
    return inside + ((1 - share) * np.log((1 - share) / (1 - expected)) if share < 1 else 0.0)
