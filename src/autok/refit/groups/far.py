"""Ranks are level beyond their outer knots, which would hide a new group that lies far beyond them."""

import numpy as np

from autok.numeric.arrays import Floats
from autok.preprocess.scaling import Ranks, Space
from autok.refit.groups.valleys import find_valley

_MORE_THAN_BEFORE = 1.25 / 48  # of the rows; at most one in 48 lay beyond an outer knot when it was fitted
_TRIED = (0.5, 0.8, 0.95)  # quantiles of the rows beyond the knot, as the middle of a group
_FEWEST_STEPS = 4  # from the knot, or the gap between two whole numbers would pass for a valley
_STEP_UP = 3.0  # times the whole range of ranks, which sets the group clearly apart from every cluster


def with_room_for_far_groups(space: Space, cells: Floats) -> Space | None:
    """`space` with a step in any ranks that have such a group. No other row's point changes."""
    ranks = []
    for each in space.ranks:
        values = cells[:, each.column]
        ranks.append(_mirrored(_raised(_mirrored(_raised(each, values)), -values)))
    if all(len(new.knots) == len(old.knots) for new, old in zip(ranks, space.ranks, strict=True)):
        return None
    return space.model_copy(update={"ranks": ranks})


def has_step(ranks: Ranks) -> bool:
    """Plain ranks span no more than 1."""
    return bool(np.ptp(ranks.ranks) > _STEP_UP)


def _mirrored(ranks: Ranks) -> Ranks:
    return Ranks(column=ranks.column, knots=-ranks.knots[::-1], ranks=-ranks.ranks[::-1])


def _raised(ranks: Ranks, values: Floats) -> Ranks:
    """With a step past the last knot, if a valley lies between that knot and a crowd of `values`."""
    last, beyond = ranks.knots[-1], values[values > ranks.knots[-1]]
    is_raised = len(ranks.ranks) > 1 and ranks.ranks[-1] - ranks.ranks[-2] > 1
    if is_raised or len(beyond) <= _MORE_THAN_BEFORE * len(values):
        return ranks
    grain = np.diff(np.unique(np.append(beyond, last))).min()
    for distance in np.quantile(beyond, _TRIED) - last:
        if distance < max(_FEWEST_STEPS * grain, np.ptp(ranks.knots) / 2):
            continue
        if (valley := find_valley(2 * (beyond - last) / distance - 1, two_sided=False)) is not None:
            step = last + distance * ((valley + 1) / 2 + np.array([0, 1e-3]))
            heights = ranks.ranks[-1] + np.array([0, _STEP_UP])
            return Ranks(
                column=ranks.column, knots=np.append(ranks.knots, step), ranks=np.append(ranks.ranks, heights)
            )
    return ranks
