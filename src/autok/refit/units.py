"""Follow a column into other units, such as pence for pounds, so that its clusters stay the same."""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from autok.core.assigners import Prototypes
from autok.core.features import Features
from autok.core.problem import Problem
from autok.errors import InputError
from autok.model import Model
from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.numeric.geometry import distances_to_means
from autok.prediction.reference import Histogram
from autok.preprocess.scaling import Space
from autok.profile.wording import rough
from autok.tables.table import quoted

_LEAST_RATIO = 1.5  # miles to kilometres is 1.6; the clusters themselves can follow a smaller change
_PLAIN_RATIO = 8  # no change in who the rows are stretches a column so far and keeps its shape
_ROWS, _BEST_FITTING = 2000, 0.25
_LEAST_GAP, _CHANCE = 0.15, 2.0  # between two cumulative shares; the latter in standard errors
_SHIFT_GAP = 0.4  # a shift with less is drift, and never another zero, as that of kelvins
_GAIN_WITH_OFFSET = 2  # times nearer that rows must come to their clusters, since a line fits many a column
_CLOSER = 3  # times; a group that came or went changes a column's shape, which no ratio undoes


class Change(NamedTuple):
    """A column's values are now `ratio` times what they were, plus `offset`."""

    name: str
    coordinate: int
    ratio: float
    offset: float

    @property
    def fact(self) -> str:
        added = f" {'plus' if self.offset > 0 else 'minus'} {rough(abs(self.offset))}" * bool(self.offset)
        return f"{quoted(self.name)} is now about {rough(self.ratio)} times its former values{added}"


def in_new_units(previous: Model, problem: Problem) -> tuple[Model, list[Note]]:
    """`previous` as it would be, had its training rows been in the problem's units."""
    space, changes = previous.space, list(_changes(previous, problem.features))
    plain = [each for each in changes if _differs(each.ratio, _PLAIN_RATIO) and not each.offset]
    if len(plain) < len(changes):
        # A group that came or went can stretch a column too, but then the other rows still fit as they are.
        tried = [each for each in changes if _is_possible(space, each)]
        sure = [each for each in tried if each in plain]
        gain = _GAIN_WITH_OFFSET if any(each.offset for each in tried) else 1
        helps = gain * _misfit(previous, problem, tried) < _misfit(previous, problem, sure)
        changes = [each for each in changes if each in plain or (helps and each in tried)]
    if impossible := next((each for each in changes if not _is_possible(space, each)), None):
        message = f"previous: {impossible.fact}. Convert it back, or leave out previous to start afresh"
        raise InputError(message, field="previous", column=impossible.name)
    taken = "This was taken as a change of units, and is not counted as a move."
    notes = [
        Note(code="units_changed", message=f"{each.fact}. {taken}", column=each.name) for each in changes
    ]
    return previous.model_copy(update={"space": reduce(_converted, changes, space)}), notes


def _changes(previous: Model, features: Features) -> Iterator[Change]:
    if previous.reference is None or previous.encoder.embedding:
        return
    for column, encoding in enumerate(previous.encoder.encodings.values()):
        coordinate = int(features.layout.starts[column])
        if encoding.kind != "number" or not previous.space.factor[coordinate]:
            continue
        if found := _find_change(features.values[:, column], previous.reference.histograms[column]):
            yield Change(features.column_names[column], coordinate, *found)


def _is_possible(space: Space, change: Change) -> bool:
    return not (space.unit_length or (change.offset and change.coordinate in space.log_columns))


def _misfit(previous: Model, problem: Problem, changes: list[Change]) -> float:
    """How far the best-fitting rows lie from their clusters. A new group's rows are not among them."""
    space, nearest = reduce(_converted, changes, previous.space), Prototypes.of_centres(previous.means)
    points, labels = problem.assign(space, nearest, problem.sample_rows(_ROWS))
    return float(np.quantile(distances_to_means(points, labels, previous.means), _BEST_FITTING))


def _find_change(values: Floats, histogram: Histogram) -> tuple[float, float] | None:
    """The ratio and the offset that take the training rows' distribution to that of `values`, if any do."""
    then, edges = np.cumsum(histogram.counts), np.array(histogram.edges)
    values = np.sort(values[~np.isnan(values)])
    if not len(values) or not then[-1] or not len(edges):
        return None
    shares, error = then[:-1] / then[-1], np.sqrt(1 / len(values) + 1 / then[-1])

    def gap(ratio: float, offset: float = 0.0) -> float:
        below = values.searchsorted(edges * ratio + offset, "right") / len(values)
        return float(np.abs(below - shares).max())

    inner = (shares > 0) & (shares < 1) & (edges != 0)
    if gap(1) < max(_LEAST_GAP, _CHANCE * error) or inner.sum() < 2:
        return None
    old, new = edges[inner], np.quantile(values, shares[inner])
    ratios = (new / old)[new / old > 0]
    ratio = min([float(np.median(ratios)), *ratios.tolist()], key=gap) if len(ratios) else 1.0
    if gap(power := 10.0 ** round(np.log10(ratio))) <= gap(ratio) + error:  # as most units differ
        ratio = power
    # Lines through two far-apart quantiles, since one that lies in an empty stretch would bend a fitted line.
    pairs = [
        (i, j) for i, j in zip(*np.triu_indices(len(old), len(old) // 2), strict=True) if old[j] > old[i]
    ]
    slopes = [(new[j] - new[i]) / (old[j] - old[i]) for i, j in pairs]
    lines = [(s, new[i] - s * old[i]) for s, (i, _) in zip(slopes, pairs, strict=True) if s > 0]
    slope, offset = min(lines, key=lambda line: gap(*line), default=(1.0, 0.0))
    if gap(slope, offset) < _LEAST_GAP and gap(slope, offset) + error < gap(ratio) / 2:
        return (slope, offset) if gap(1) > _SHIFT_GAP or _differs(slope) else None
    # A plain ratio may come with a change in who the rows are. A smaller one must explain the column alone.
    is_close = _differs(ratio, _PLAIN_RATIO) or gap(ratio) < max(_LEAST_GAP / 2, _CHANCE * error)
    return (ratio, 0.0) if _differs(ratio) and is_close and _CLOSER * gap(ratio) < gap(1) else None


def _differs(ratio: float, least: float = _LEAST_RATIO) -> bool:
    return max(ratio, 1 / ratio) >= least


def _converted(space: Space, change: Change) -> Space:
    """The space that gives a converted value the coordinate that the value had."""
    _, column, ratio, offset = change
    if column in space.log_columns:
        return space.with_logs(space.log_columns, space.log_knees * ratio ** (space.log_columns == column))
    if any(each.column == column for each in space.ranks):
        ranks = [
            each.model_copy(update={"knots": each.knots * ratio + offset}) if each.column == column else each
            for each in space.ranks
        ]
        return space.model_copy(update={"ranks": ranks})
    shift, factor = space.shift.copy(), space.factor.copy()
    shift[column], factor[column] = shift[column] * ratio + offset, factor[column] / ratio
    return space.with_scaling(shift, factor)
