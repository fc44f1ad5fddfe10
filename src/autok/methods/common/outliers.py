"""Set aside rows that lie far out in groups too small to be clusters, so that they cannot decide K."""

from dataclasses import replace

import numpy as np

from autok.core.problem import Problem
from autok.methods.common.sample import Sample
from autok.methods.common.sizes import default_floor
from autok.notes import Note
from autok.numeric.arrays import Mask
from autok.numeric.nearest.scan import SECOND, nearest_two
from autok.preprocess.outliers import NEIGHBOURS, inliers, isolation
from autok.preprocess.sampling import pick

_MARGIN = 3  # a named method is a standard analysis, so it keeps all but the plainly isolated rows
_PIVOTS, _ROWS_A_PIVOT = 64, 16  # few enough that a handful of far rows hardly ever holds two of them


def without_outliers(problem: Problem, sample: Sample) -> Sample:
    """`sample` less its outliers. With a fixed K they stay, since there is no choice of K to protect."""
    floor = default_floor(problem)
    if floor <= 1 or len(sample) <= NEIGHBOURS or _is_compact(sample):
        return sample
    stays = inliers(isolation(sample.neighbours(NEIGHBOURS)) / _MARGIN) | (sample.support >= floor)
    if stays.all() or stays.sum() < problem.k_range[0]:
        return sample
    kept = sample.take(np.flatnonzero(stays))
    count = round(sample.copies.sum() - kept.copies.sum())
    message = (
        f"{count} outlying row{'s were' if count > 1 else ' was'} left out of the search and its scores,"
        " then given to the nearest cluster."
    )
    return replace(kept, notes=(*kept.notes, Note(code="outliers_set_aside", message=message)))


def _is_compact(sample: Sample) -> bool:
    """Whether every point is about as near to a few others as most are. That spares the neighbour search."""
    if len(sample) < _PIVOTS * _ROWS_A_PIVOT:
        return False
    points = sample.single[0]
    pivots = points[pick(sample.counts, _PIVOTS)[0]]
    squares = nearest_two(points, np.arange(len(points), dtype=np.int32), pivots)[SECOND]
    return bool(squares.max() < _MARGIN**2 * np.median(squares))


def set_aside(problem: Problem, drawn: Sample, kept: Sample) -> Mask:
    """Which of the problem's rows a step on every row must leave out, as the search did."""
    return problem.is_extreme | np.isin(problem.keys, problem.keys[np.setdiff1d(drawn.rows, kept.rows)])
