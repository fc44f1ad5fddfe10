"""Set aside rows that lie far out in groups too small to be clusters, so that they cannot decide K."""

from dataclasses import replace

import numpy as np

from autok.algorithms.kmeans.sweep import grow
from autok.core.problem import Problem
from autok.methods.common.sample import Sample
from autok.methods.common.sizes import default_floor
from autok.notes import Note
from autok.numeric.arrays import Mask
from autok.numeric.nearest.scan import NEAREST, nearest_two

_RADII_AWAY = 8  # in RMS distances to a centre: far past the tail of any ordinary cluster
_ROUNDS = 4  # the farthest outliers hide nearer ones, so the search is repeated
_MOST_CLUSTERS = 32  # of the rough k-means: enough that far rows get centres of their own
_MOST_SHARE = 0.1  # more rows than this are part of the data, not outliers


def without_outliers(problem: Problem, sample: Sample) -> Sample:
    """`sample` less its outliers. With a fixed K they stay, since there is no choice of K to protect."""
    kept, floor = sample, default_floor(problem)
    for _ in range(_ROUNDS if floor > 1 else 0):
        outliers = _find_outliers(kept, floor, problem.spec.seed)
        rest = kept.take(np.flatnonzero(~outliers))
        too_many = rest.counts.sum() < (1 - _MOST_SHARE) * sample.counts.sum()
        if not outliers.any() or too_many or len(rest) < problem.k_range[0]:
            break
        kept = rest
    if kept is sample:
        return sample
    count = round(sample.copies.sum() - kept.copies.sum())
    message = (
        f"{count} outlying row{'s were' if count > 1 else ' was'} left out of the search and its scores,"
        " then given to the nearest cluster."
    )
    return replace(kept, notes=(*kept.notes, Note(code="outliers_set_aside", message=message)))


def set_aside(problem: Problem, drawn: Sample, kept: Sample) -> Mask:
    """Which of the problem's rows a step on every row must leave out, as the search did."""
    return problem.is_extreme | np.isin(problem.keys, problem.keys[np.setdiff1d(drawn.rows, kept.rows)])


def _find_outliers(sample: Sample, floor: int, seed: int) -> Mask:
    points, weights = sample.single
    k = int(np.clip(sample.copies.sum() // (3 * floor), 2, _MOST_CLUSTERS))
    fit = grow(points, weights, k, np.random.default_rng(seed))
    large = np.bincount(fit.labels, sample.support, len(fit.centres)) >= floor
    in_large = large[fit.labels]
    if in_large.all() or not large.any():
        return np.zeros(len(sample), bool)
    errors = nearest_two(points, np.arange(len(points), dtype=np.int32), fit.centres[large])[NEAREST]
    usual = np.average(errors[in_large], weights=sample.weights[in_large])
    return np.asarray(~in_large & (errors > _RADII_AWAY**2 * usual))
