"""Find small, distinct groups in large data that a uniform sample would miss."""

import numpy as np
from scipy.spatial.distance import cdist

from autok.algorithms.kmeans.lloyd import as_float32, row_weights
from autok.algorithms.kmeans.sweep import grow
from autok.core.assigners import Prototypes
from autok.core.problem import Problem
from autok.numeric.arrays import Ints
from autok.numeric.geometry import distances_to_means
from autok.numeric.parallel import map_blocks
from autok.preprocess.sampling import distinct_rows
from autok.preprocess.scaling import fit_space, winsorize

_CELLS = 32
_FEWEST_IN_A_GROUP = 20
_MOST_EXAMINED = 600
_MOST_ADDED = 200


def rare_group_rows(problem: Problem, sampled: Ints, rng: np.random.Generator) -> Ints:
    """Rows to add to the sample: those far from its bulk that lie close to each other."""
    values = problem.features.values
    space = fit_space(
        winsorize(problem.filled(sampled)), problem.features.layout, "standard", problem.unscaled
    )
    sample = as_float32(space.transform(problem.filled(sampled)).clip(-1e4, 1e4))
    # Centres fitted to the bulk alone, so that a rare group with a row or two in the sample stays far.
    fit = grow(sample, row_weights(sample, None), _CELLS, rng)
    centres = fit.centres[np.bincount(fit.labels, minlength=len(fit.centres)) >= _FEWEST_IN_A_GROUP // 2]
    cells = Prototypes.of_centres(centres)
    reach = 1.3 * np.quantile(cdist(sample, centres).min(axis=1), 0.98)

    def far_rows(rows: slice) -> Ints:
        points = space.transform(problem.filled(rows))
        distances = distances_to_means(points, cells.assign(points), cells.points)
        return np.flatnonzero(distances > reach) + int(rows.start)

    far = np.setdiff1d(np.concatenate(map_blocks(far_rows, *values.shape)), sampled)
    if problem.features.weights is not None:
        far = far[problem.features.weights[far] > 0]
    if len(far) <= _FEWEST_IN_A_GROUP:
        return far[:0]
    far = far[distinct_rows(problem.keys[far], _MOST_EXAMINED)]
    if len(far) <= _FEWEST_IN_A_GROUP:
        return far[:0]
    points = space.transform(problem.filled(far))
    to_each_other = np.partition(cdist(points, points), _FEWEST_IN_A_GROUP, axis=1)[:, _FEWEST_IN_A_GROUP]
    grouped = to_each_other < 0.6 * cdist(points, centres).min(axis=1)
    return far[np.flatnonzero(grouped)[:_MOST_ADDED]]
