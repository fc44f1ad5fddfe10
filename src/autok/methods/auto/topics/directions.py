"""The rows that the search sees, as directions from the middle of the data."""

from dataclasses import dataclass

import numpy as np

from autok.core.problem import Problem
from autok.methods.common.sample import Sample, draw_unweighted_rows
from autok.numeric.arrays import Floats, Ints
from autok.numeric.pca import principal_axes

_ROWS = (10_000, 25_000)  # the second shows 1,000 topics of even size
_ROWS_A_ROOT = 50  # times the root of the rows, so that the quadratic neighbour search stays linear in them
_MOST_REPEATS = 16  # a whole neighbourhood: enough for copies of one row to form a cluster
_MOST_COLUMNS, _COMPONENTS = 1024, 256  # wider rows are searched on their principal components


@dataclass(frozen=True)
class Directions:
    """In random order. A row with many copies or much weight is there several times, side by side."""

    sample: Sample  # in the problem's space
    units: Floats  # float32, of length 1

    def __len__(self) -> int:
        return len(self.units)


def draw_directions(problem: Problem) -> Directions:
    drawn = draw_unweighted_rows(problem, int(np.clip(_ROWS_A_ROOT * problem.n_rows**0.5, *_ROWS)))
    _, first, draws = np.unique(problem.keys[drawn], return_index=True, return_counts=True)
    repeats = np.clip(np.rint(draws / np.median(draws)), 1, _MOST_REPEATS).astype(np.intp)
    rows: Ints = np.repeat(drawn[first], repeats)
    # However much a row weighs, it is one row.
    copies = np.repeat((draws if problem.features.weights is None else 1) / repeats, repeats)
    points = problem.points(rows)
    sample = Sample(points, rows, copies, copies * (problem.n_rows / copies.sum()), np.ones(len(rows)))
    units = points.astype(np.float32)
    if units.shape[1] > _MOST_COLUMNS:
        units = units @ principal_axes(units, _COMPONENTS, problem.spec.seed)[0].astype(np.float32)
    return Directions(sample, unit_length(units))


def unit_length(vectors: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1)[:, None])
