"""Keep the ranks of a continuum's segments up to date, as its columns change shape over the months."""

import numpy as np

from autok.core.assigners import Prototypes
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means
from autok.preprocess.layout import Layout
from autok.preprocess.scaling import Ranks, Space, winsorize
from autok.preprocess.skew import fit_ranks
from autok.refit.centres import inertia
from autok.refit.groups.far import has_step
from autok.refit.steps import KEPT_SHARE

_MANY_VALUES = 20  # a column with fewer is a code or a rating, which has a weight of its own
_CHANCE, _LEAST_CHANGE = 4.0, 0.05  # in a scaled column's mean or spread: standard errors, and deviations
_WAYS = (1.0, 0.7, 0.4, 0.2)  # shares of the way to the new ranks, tried in turn
_WORTH_IT = 1.01  # how much better the rows must fit their segments under the new ranks


def with_fresh_ranks(
    space: Space, layout: Layout, cells: Floats, labels: Ints
) -> tuple[Space, Prototypes] | None:
    """As much of the way to the ranks of `cells` as leaves nine rows in ten with their `labels`."""
    if not space.ranks or any(map(has_step, space.ranks)):
        return None
    measured = (layout.groups < 0) & (space.factor != 0)
    measured[layout.on_sphere] = False
    measured[measured] = [len(np.unique(column)) >= _MANY_VALUES for column in cells.T[measured]]
    scaled = winsorize(space.rescale(cells)[:, measured])
    change = np.maximum(np.abs(scaled.mean(axis=0)), np.abs(scaled.std(axis=0) - 1))
    if not (change > max(_LEAST_CHANGE, _CHANCE / np.sqrt(len(cells)))).any():
        return None
    fresh, k = fit_ranks(cells, measured), int(labels.max()) + 1
    goal = winsorize(_blend(space, fresh, cells, 1).transform(cells))
    for way in _WAYS:
        blended = _blend(space, fresh, cells, way)
        points = blended.transform(cells)
        centres = Prototypes.of_centres(cluster_means(winsorize(points), labels, k))
        nearest = centres.assign(points)
        if np.mean(nearest == labels) >= KEPT_SHARE and len(np.unique(nearest)) == k:
            is_better = inertia(goal, labels, k) > _WORTH_IT * inertia(goal, nearest, k)
            return (blended, centres) if is_better else None
    return None


def _blend(space: Space, fresh: list[Ranks], cells: Floats, way: float) -> Space:
    """`space` with each column of `fresh` that far from its old scale to its standardised new ranks."""
    ranks, shift, factor = (
        {each.column: each for each in space.ranks},
        space.shift.copy(),
        space.factor.copy(),
    )
    for each in fresh:
        column, knots = each.column, each.knots
        new = np.interp(cells[:, column], knots, each.ranks)
        at_knots = np.repeat(cells[:1], len(knots), axis=0)
        at_knots[:, column] = knots
        heights = (1 - way) * space.rescale(at_knots)[:, column] + way * (each.ranks - new.mean()) / new.std()
        span = np.ptp(heights)
        ranks[column] = Ranks(column=column, knots=knots, ranks=(heights - heights[0]) / span)
        shift[column], factor[column] = -heights[0] / span, span
    return space.with_scaling(shift, factor).model_copy(update={"ranks": [ranks[c] for c in sorted(ranks)]})
