"""Keep small, far groups in a sample of a large table. A rough k-means tells ordinary rows from rare ones."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from autok.algorithms.kmeans.lloyd import as_float32
from autok.algorithms.kmeans.sweep import grow
from autok.core.problem import Problem
from autok.numeric.arrays import Floats, Ints
from autok.numeric.nearest.scan import INDEX, NEAREST, nearest_two
from autok.numeric.parallel import map_blocks, side_by_side
from autok.preprocess.sampling import distinct_rows, pick
from autok.preprocess.scaling import Space, fit_space, winsorize

_PILOT_ROWS, _PILOT_CLUSTERS = 1500, 16  # enough to cover the bulk of the rows
_BY_WEIGHT, _BY_ERROR, _BY_RARITY = 0.75, 0.15, 0.1  # most of the sample stays representative
_ERROR_CAP = 1e4  # times the median; stops a few far rows from taking the whole share

_BULK_CLUSTERS, _FEWEST_IN_THE_BULK = 32, 10  # a rare group with a row or two in the sample must stay far
_FAR, _ORDINARY_SHARE = 1.3, 0.98  # far is this many times the distance that holds that share of the sample
_FEWEST_IN_A_GROUP = 20  # fewer far rows are outliers
_CLOSE = 0.6  # rows of a group are this much nearer to each other than to the bulk
_GAP = 2  # a group lies this many times as far from a centre as ordinary rows reach that way
_MOST_EXAMINED, _MOST_ADDED = 600, 200  # the far rows must stay a small part of the sample
_FARTHEST = 1e4  # in spreads; a farther row would take the pilot's float32 precision


class _Pilot(NamedTuple):
    centres: Floats
    labels: Ints  # for each of the problem's rows
    errors: Floats  # squared distances to the nearest centre, over the stated values


def importance(problem: Problem, rows: Ints, weights: Floats) -> Floats:
    """For a weighted sample of `rows`: mostly their weight, but more if the pilot finds them far or rare."""
    chosen, chances = pick(weights, _PILOT_ROWS)
    points, rng = problem.points(rows[chosen]), np.random.default_rng(problem.spec.seed)
    centres = grow(as_float32(points), as_float32(weights[chosen] / chances), _PILOT_CLUSTERS, rng).centres
    pilot = _measure(problem, problem.space, centres)
    labels, errors = pilot.labels[rows], pilot.errors[rows].astype(np.float64)
    cap = _ERROR_CAP * np.median(errors[:_PILOT_ROWS]) or np.finfo(np.float32).max
    errors = np.asarray(weights * np.minimum(errors, cap))
    rarities = weights / np.bincount(labels, weights)[labels]
    shares = ((_BY_WEIGHT, weights), (_BY_ERROR, errors), (_BY_RARITY, rarities))
    return np.asarray(sum(part * (share / (part.sum() or 1)) for share, part in shares))


def rare_group_rows(problem: Problem, sampled: Ints, rng: np.random.Generator) -> Ints:
    """Rows to add to a uniform sample: those far from its bulk that lie close to each other."""
    cells = problem.filled(sampled)
    space = fit_space(winsorize(cells), problem.features.layout, "standard", problem.unscaled)
    points = as_float32(space.transform(cells).clip(-_FARTHEST, _FARTHEST))
    fit = grow(points, np.ones(len(points), np.float32), _BULK_CLUSTERS, rng)
    centres = fit.centres[np.bincount(fit.labels) >= _FEWEST_IN_THE_BULK]
    # Finding the extreme rows is mostly a sort, which would leave the other cores idle.
    is_extreme, pilot = side_by_side(lambda: problem.is_extreme, lambda: _measure(problem, space, centres))
    is_far = pilot.errors > _FAR**2 * np.quantile(pilot.errors[sampled], _ORDINARY_SHARE)
    is_ordinary = ~is_far[sampled]
    if problem.features.weights is not None:
        is_far &= problem.features.weights > 0
    is_far[sampled] = False
    far = np.flatnonzero(is_far & ~is_extreme)
    if len(far) <= _FEWEST_IN_A_GROUP:
        return far[:0]
    far = far[distinct_rows(problem.keys[far], len(far))]
    farthest = np.argsort(-pilot.errors[far], kind="stable")[
        : _MOST_EXAMINED // 2
    ]  # tails crowd out the rest
    far = far[np.union1d(np.arange(min(len(far), _MOST_EXAMINED // 2)), farthest)]
    far_points, homes = space.transform(problem.filled(far)), pilot.labels[sampled]
    # The tail of a cluster lies close together too, but no gap parts it from the rows before it.
    offsets = far_points - pilot.centres[pilot.labels[far]]
    reaches = (offsets @ (points - pilot.centres[homes])[is_ordinary].T).max(axis=1)
    is_apart = np.einsum("ij,ij->i", offsets, offsets) > _GAP * reaches
    return np.compress(is_apart, far)[in_groups(far_points[is_apart], pilot.centres)[:_MOST_ADDED]]


def in_groups(far: Floats, centres: Floats) -> Ints:
    """Which `far` points lie close to many others, beside their distance from the bulk's `centres`."""
    if len(far) <= _FEWEST_IN_A_GROUP:
        return np.empty(0, np.intp)
    to_each_other = np.partition(cdist(far, far), _FEWEST_IN_A_GROUP, axis=1)[:, _FEWEST_IN_A_GROUP]
    return np.flatnonzero(to_each_other < _CLOSE * cdist(far, centres).min(axis=1))


def _measure(problem: Problem, space: Space, centres: Floats) -> _Pilot:
    """One pass over every row, a block at a time."""

    def measure(rows: slice) -> Floats:
        points = as_float32(problem.points_beside(space, centres, rows))
        return nearest_two(points, np.arange(len(points), dtype=np.int32), centres)[:2]

    found = np.hstack(map_blocks(measure, problem.n_rows, problem.features.layout.width))
    return _Pilot(centres, found[INDEX].astype(np.intp), found[NEAREST])
