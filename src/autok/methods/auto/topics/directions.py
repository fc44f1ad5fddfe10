"""The rows that the search sees, as directions from the middle of the data."""

from dataclasses import dataclass

import numpy as np

from autok.core.problem import Problem
from autok.methods.common.sample import Sample, draw_unweighted_rows
from autok.numeric.arrays import Floats
from autok.numeric.geometry import unit_length
from autok.numeric.parallel import map_blocks
from autok.numeric.pca import principal_axes

_ROWS = (10_000, 50_000)  # the second shows 1,000 topics of uneven size
_ROWS_A_ROOT = 50  # times the root of the rows: larger collections hold more topics, and rarer ones
_CROWDED, _ROWS_A_TOPIC = 50, 80  # rows to an average topic; a rare one has a tenth as many
_HURRIED_ROWS = 2000  # for a run that is already told to stop
_MOST_REPEATS = 16  # a whole neighbourhood: enough for copies of one row to form a cluster
_MOST_COLUMNS, _COMPONENTS = 1024, 256  # wider rows are searched on their principal components


@dataclass(frozen=True)
class Directions:
    """In random order. A row with many copies or much weight is there several times, side by side."""

    sample: Sample  # its points are float32, and of length 1
    axes: Floats | None  # those of the points, in the problem's space, if that is too wide to search
    points: Floats  # the same before they were brought to length 1

    def __len__(self) -> int:
        return len(self.sample)

    @property
    def units(self) -> Floats:
        return self.sample.points

    def in_space(self, vectors: Floats) -> Floats:
        """Vectors that lie among `points`, in the problem's space."""
        return np.asarray(vectors if self.axes is None else vectors @ self.axes.T, np.float64)


def sample_size(problem: Problem, topics: int = 0) -> int:
    """The rows to search: more if a first search found so many `topics` that it must have missed some."""
    size = np.clip(_ROWS_A_ROOT * problem.n_rows**0.5, *_ROWS)
    return int(min(_ROWS_A_TOPIC * topics, _ROWS[1]) if size < _CROWDED * topics else size)


def draw_directions(problem: Problem, size: int) -> Directions:
    drawn = draw_unweighted_rows(problem, _HURRIED_ROWS if problem.monitor.is_over() else size)
    _, first, draws = np.unique(problem.keys[drawn], return_index=True, return_counts=True)
    repeats = np.clip(np.rint(draws / np.median(draws)), 1, _MOST_REPEATS).astype(np.intp)
    rows = np.repeat(drawn[first], repeats)
    # However much a row weighs, it is one row.
    copies = np.repeat((draws if problem.features.weights is None else 1) / repeats, repeats)
    points, axes = np.empty((len(rows), problem.space.width), np.float32), None
    map_blocks(lambda part: np.copyto(points[part], problem.points(rows[part])), *points.shape)
    if points.shape[1] > _MOST_COLUMNS:
        axes = principal_axes(points, _COMPONENTS, problem.spec.seed)[0].astype(np.float32)
        points = points @ axes
    counts = copies * (problem.n_rows / copies.sum())
    return Directions(Sample(unit_length(points), rows, copies, counts, np.ones(len(rows))), axes, points)
