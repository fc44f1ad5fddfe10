"""The rows that the search sees: few enough to be quick, with copies and rounding taken out."""

from typing import NamedTuple

import numpy as np

from autok.core.problem import Problem
from autok.methods.common.coreset import rare_group_rows
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.nearest.neighbours import nearest_neighbours
from autok.preprocess.sampling import distinct_rows

_ROWS_OF_NARROW_DATA = 10_000  # thin shapes need more rows, and in few columns rows are cheap
_ROWS = 2500
_FEW_DISTINCT_ROWS = 20


class Sample(NamedTuple):
    """`dithered` is `values` with each rounded value spread over the interval that it stands for."""

    rows: Ints
    values: Floats
    dithered: Floats
    coded: Mask  # the columns of few distinct values: flags, years, ratings


def draw_sample(problem: Problem, rng: np.random.Generator) -> Sample:
    all_values = problem.features.values
    size = _ROWS_OF_NARROW_DATA if all_values.shape[1] <= 3 else _ROWS
    size = max(size, 4 * problem.k_range[1])
    if problem.features.weights is None:
        rows = distinct_rows(problem.keys, size)
    else:
        rows = problem.sample_rows(size)
        rows = rows[distinct_rows(problem.keys[rows], size)]
    if len(rows) < problem.n_rows and _copies_are_natural(all_values[rows]):
        rows = _with_copies(problem, size)
    elif len(rows) == size < problem.n_rows:
        rows = np.concatenate([rows, rare_group_rows(problem, rows, rng)])
    values = problem.filled(rows)
    steps, coded = _rounding(values)
    # One coded column must not leave gaps. Many of them fill each other's, and noise would only blur them.
    steps[coded] *= min(1.0, 2 / np.sqrt(max(1, coded.sum())))
    dithered = values + steps * (rng.random(values.shape, np.float32) - 0.5) if steps.any() else values
    return Sample(rows, values, dithered, coded)


def _copies_are_natural(distinct: Floats) -> bool:
    """Whether every column repeats its values so much that whole rows repeat by chance."""
    if len(distinct) < _FEW_DISTINCT_ROWS:
        return True
    return all(len(np.unique(column)) < len(distinct) / 2 for column in distinct.T)


def _with_copies(problem: Problem, size: int) -> Ints:
    """Rows with their copies, but none far more common than the rows around it."""
    rows = problem.sample_rows(size)
    _, first, counts = np.unique(problem.keys[rows], return_index=True, return_counts=True)
    rows = rows[first]
    if len(rows) >= _FEW_DISTINCT_ROWS:
        counts = np.round(counts / counts.min()).astype(np.int64)
        around = nearest_neighbours(problem.points(rows), 8).indices
        counts = np.minimum(counts, 2 * counts[around].max(axis=1))
    return np.random.default_rng(0).permutation(np.repeat(rows, counts))


def _rounding(values: Floats) -> tuple[Floats, Mask]:
    """The step that each column is rounded to (0 if it is not), and which columns are codes."""
    gaps = np.diff(np.sort(values.T.copy(), axis=1), axis=1)
    levels = 1 + np.count_nonzero(gaps, axis=1)
    rounded = (levels > 1) & (3 * levels + 9 <= len(values))
    # Sorted by falling size, a column's gaps between different values come first.
    gaps = np.sort(gaps[rounded], axis=1)[:, ::-1]
    steps, coded = np.zeros(len(levels)), np.zeros(len(levels), bool)
    if rounded.any():
        steps[rounded] = gaps[np.arange(len(gaps)), (levels[rounded] - 1) // 2]
        even = gaps[:, 0] <= 2.01 * steps[rounded]
        coded[rounded] = (levels[rounded] <= np.where(even, 12, 5)) & (5 * levels[rounded] <= len(values))
    return steps, coded
