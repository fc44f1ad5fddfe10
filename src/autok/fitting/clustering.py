"""What one run produces, made from its search and from the tally of all rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from autok.core.labelling import Labelling
from autok.fitting.search import Fit, one_native_thread
from autok.model import Model
from autok.numeric.arrays import Floats, Ints
from autok.numeric.parallel import side_by_side
from autok.prediction.reference import Reference
from autok.profile.chart_data import ChartData, make_chart_data
from autok.profile.summary import summarize
from autok.profile.tally import Tally
from autok.result import Result

One = TypeVar("One")
Other = TypeVar("Other")

_WORTH_A_THREAD = 1000  # rows; the products of fewer take next to no time


@dataclass(frozen=True)
class Clustering:
    result: Result
    model: Model
    fit: Fit
    tally: Tally
    labels: Ints | None = None  # for each row of the table, unless they are kept elsewhere
    measured: Floats | None = None  # their distances, where the rows have not all been searched

    @property
    def labelling(self) -> Labelling:
        """Of the rows that were searched."""
        return self.fit.labelling

    @property
    def distances(self) -> Floats | None:
        """Beside `labels`: from each row to its cluster's mean, and NaN for a row with no cluster."""
        if self.labels is None or self.measured is not None:
            return self.measured
        return self.labelling.input_distances

    def chart_data(self) -> ChartData:
        return make_chart_data(self.fit.profiler, self.tally)

    def with_labels(self, labels: Ints, distances: Floats | None = None) -> "Clustering":
        result = self.result.model_copy()
        result.labels = labels.tolist()  # assigned, as validating millions of integers is slow
        return Clustering(result, self.model, self.fit, self.tally, labels, distances)


def conclude(fit: Fit, tally: Tally, moves: Ints | None) -> Clustering:
    """`moves` are those of `count_moves`, if the run follows a previous model."""
    labelling, previous = fit.labelling, fit.previous
    with one_native_thread(labelling.problem.spec.method):
        result, reference = _both(
            labelling,
            lambda: summarize(fit.table, fit.encoder, fit.profiler, tally),
            lambda: Reference.of(labelling, tally.sizes.tolist(), tally.n_rows),
        )
    if previous is not None and moves is not None:
        from autok.refit import describe_changes

        describe_changes(
            result, moves, previous, previous.numbers if fit.keeps_previous else labelling.numbers
        )
        if fit.keeps_previous:
            return Clustering(result, previous, fit, tally)
    names = {each.cluster: each.name for each in result.clusters if each.name is not None}
    return Clustering(result, Model.of(fit.encoder, labelling, reference, names), fit, tally)


def conclude_whole(fit: Fit) -> Clustering:
    """For a table whose rows were all searched."""
    labelling, moves = fit.labelling, None
    with one_native_thread(labelling.problem.spec.method):
        tally = _both(labelling, fit.profiler.own_tally, lambda: (labelling.silhouettes, labelling.cs))[0]
        if fit.previous is not None:
            from autok.refit import count_moves

            features = labelling.problem.features
            moves = count_moves(fit.table, fit.encoder, features, labelling.input_labels, fit.previous)
    return conclude(fit, tally, moves)


def _both(labelling: Labelling, one: Callable[[], One], other: Callable[[], Other]) -> tuple[One, Other]:
    """Side by side. That pays where one spends its time in Python and the other in matrix products."""
    if len(labelling.labels) < _WORTH_A_THREAD:
        return one(), other()
    return side_by_side(one, other)
