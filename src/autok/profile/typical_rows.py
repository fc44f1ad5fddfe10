"""The real row that stands best for each cluster."""

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.numeric.parallel import map_blocks
from autok.preprocess.sampling import row_keys
from autok.profile.column_statistics import ColumnStatistics
from autok.profile.moments import ratio
from autok.profile.profiler import Profiler

_ROUNDING = 1e-9  # relative differences below this are float64 rounding
_LEVEL_COST = 4  # an even flag's two values lie two standard deviations apart, and this is the square


def typical_rows(profiler: Profiler, stats: ColumnStatistics) -> Ints:
    """By their distances in the amounts. Uncommon levels, flags and answers add to those."""
    labelling, distances = profiler.labelling, profiler.scores.distances
    if (profiler.columns.used & ~profiler.amounts.chosen).any():
        others = np.sqrt(_other_squares(profiler, stats))
        distances = [
            np.hypot(own, others[rows]) for rows, own in zip(labelling.members, distances, strict=True)
        ]
    return np.array(
        [_most_central(labelling, *each) for each in zip(labelling.members, distances, strict=True)]
    )


def _other_squares(profiler: Profiler, stats: ColumnStatistics) -> Floats:
    columns, labelling, amounts = profiler.columns, profiler.labelling, profiler.amounts
    values, starts = labelling.problem.features.values, columns.layout.starts
    categories = np.flatnonzero(columns.used & columns.is_category)
    steps = np.flatnonzero(columns.used & ~columns.is_category & ~amounts.chosen)
    commonest = np.maximum.reduceat(stats.means, starts[:-1], axis=1)[:, categories]
    n_levels, means = np.diff(starts)[categories], stats.means[:, starts[steps]]
    # By cluster, category and code. The last code stands for all later ones, and for a gap.
    codes = np.arange(n_levels.max(initial=0) + 1)
    features = starts[categories, None] + np.minimum(codes, n_levels[:, None] - 1)
    shares = np.where(codes < n_levels[:, None], stats.means[:, features], 0)
    costs = np.nan_to_num(commonest[:, :, None] - shares)
    firsts = len(codes) * np.arange(costs.shape[0] * len(categories)).reshape(costs.shape[:2])

    def add(rows: slice) -> Floats:
        labels = labelling.labels[rows]
        places = firsts[labels] + np.fmin(values[rows].take(categories, axis=1), codes[-1]).astype(np.intp)
        gaps = ratio(values[rows].take(steps, axis=1) - means[labels], stats.overall_spread[starts[steps]])
        return np.asarray(_LEVEL_COST * costs.take(places).sum(axis=1) + np.nansum(gaps**2, axis=1))

    return np.concatenate(map_blocks(add, *values.shape))


def _most_central(labelling: Labelling, rows: Ints, distances: Floats) -> int:
    """Among the rows with weight and the fewest gaps. Ties go by the rows' content, not their order."""
    features = labelling.problem.features
    if features.weights is not None:
        counted = labelling.weights[rows] > 0
        rows, distances = rows[counted], distances[counted]
    if features.incomplete is not None:
        gaps = features.incomplete[rows]
        counts = np.isnan(features.values[rows]).sum(axis=1) if gaps.all() else gaps
        fullest = counts == counts.min()
        rows, distances = rows[fullest], distances[fullest]
    nearest = rows[distances <= distances.min() * (1 + _ROUNDING)]
    return int(nearest[row_keys(features.values[nearest], labelling.problem.spec.seed).argmin()])
