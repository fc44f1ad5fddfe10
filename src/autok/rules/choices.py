"""The best condition on one column, from the weight in each of its bins."""

from typing import Any

import numpy as np

from autok.numeric.arrays import Floats
from autok.numeric.jit import kernel
from autok.rules.conditions import loss
from autok.rules.sample import BINS, Sample

_MOST_LISTED = 4  # levels in one condition
_LONGER_LIST = 1.02  # the factor by which another level, or a "not", must lower the loss


@kernel
def choose_on_column(
    sample: Sample, column: int, hits: Floats, selected: Floats, size: float, least: float, condition: Any
) -> float:
    """Overwrite `condition` if one on `column` has a loss under `least`. Gives the lesser loss."""
    low, high, levels = -np.inf, np.inf, 0
    n_levels = sample.n_levels[column]
    if n_levels:
        best, levels = _best_levels(hits, selected, size, n_levels, False)
        if sample.negatable[column]:
            negated, others = _best_levels(hits, selected, size, n_levels, True)
            if negated * _LONGER_LIST < best:
                best, levels = negated * _LONGER_LIST, others
    else:
        best, low, high = _best_bound(hits, selected, size, sample.edges[column])
    if best < least:
        condition.column, condition.low, condition.high, condition.levels = column, low, high, levels
    return min(best, least)


@kernel
def _best_bound(hits: Floats, selected: Floats, size: float, edges: Floats) -> tuple[float, float, float]:
    all_hits, all_selected = hits[:BINS].sum(), selected[:BINS].sum()
    least, low, high, hits_below, below = np.inf, -np.inf, np.inf, 0.0, 0.0
    for at in range(BINS):
        if below > 0 and selected[at] > 0:
            upwards = loss(all_hits - hits_below, all_selected - below, size)
            downwards = loss(hits_below, below, size)
            if upwards < least:
                least, low, high = upwards, edges[at], np.inf
            if downwards < least:
                least, low, high = downwards, -np.inf, edges[at]
        hits_below, below = hits_below + hits[at], below + selected[at]
    return least, low, high


@kernel
def _best_levels(
    hits: Floats, selected: Floats, size: float, n_levels: int, negated: bool
) -> tuple[float, int]:
    """Levels are added one at a time, or taken away from all. The rare ones have no name to list."""
    sign, levels = (-1, (2 << n_levels) - 1) if negated else (1, 0)
    own, total = hits[:BINS].sum() * negated, selected[:BINS].sum() * negated
    least, price = np.inf, 1.0
    for _ in range(_MOST_LISTED):
        chosen = -1
        for level in range(n_levels):
            if selected[level] > 0 and (levels >> level & 1) == negated:
                cost = price * loss(own + sign * hits[level], total + sign * selected[level], size)
                if cost < least:
                    chosen, least = level, cost
        if chosen < 0:
            break
        own, total = own + sign * hits[chosen], total + sign * selected[chosen]
        levels, price = levels ^ (1 << chosen), price * _LONGER_LIST
    return least, levels
