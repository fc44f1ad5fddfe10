"""How far to go from the previous clusters towards the best fit, when each step moves rows between them."""

from collections.abc import Sequence

import numpy as np

from autok.numeric.arrays import Floats

KEPT_SHARE = 0.91  # nine rows in ten are to keep their cluster, with a margin for those outside the sample
NEAR_ENOUGH = 1.01  # times the least misfit; the last percent moves many rows for nothing
_TOLERABLE = 1.05  # up to this, it matters more that rows keep their clusters


def first_good_enough(misfits: Floats, kept_shares: Sequence[float] | Floats) -> int:
    """The step to stop at. `misfits` are multiples of the least that any step reaches."""
    next_moves_too_many = np.append(kept_shares[1:], 0) < KEPT_SHARE
    stops = (misfits <= NEAR_ENOUGH) | (misfits <= _TOLERABLE) & next_moves_too_many
    return int(stops.argmax() if stops.any() else misfits.argmin())
