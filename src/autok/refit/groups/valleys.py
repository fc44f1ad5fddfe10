"""Tell whether few rows lie between two places. Positions run from -1 at one place to 1 at the other."""

import numpy as np

from autok.numeric.arrays import Floats

FEWEST_ROWS = 15  # fewer cannot show a valley beyond chance
_STEPS = np.linspace(-1.2, 1.2, 25)
_WINDOW = 4  # steps: a fifth of the way, which is about one standard deviation between distinct groups
_DEPTH = 3  # a peak holds this many times the valley's rows, as for two equal groups four deviations apart
_SURE = 3.0  # standard errors between the two counts


def find_valley(positions: Floats, *, two_sided: bool) -> float | None:
    """The emptiest position, if far more rows lie around 1 and, with `two_sided`, on its other side too."""
    below = np.sort(positions).searchsorted(_STEPS)
    counts, middles = below[_WINDOW:] - below[:-_WINDOW], _STEPS[_WINDOW // 2 : -_WINDOW // 2]
    inner = np.flatnonzero(np.abs(middles) < 0.65)
    lowest = inner[counts[inner] == counts[inner].min()]
    place = lowest[len(lowest) // 2]
    valley, peaks = counts[place], [counts[-1], *[counts[:place].max()] * two_sided]
    is_deep = all(peak > _DEPTH * valley and is_surely_more(peak, valley) for peak in peaks)
    return float(middles[place]) if is_deep else None


def is_surely_more(count: float, other: float) -> bool:
    """Whether one count of rows exceeds another by more than chance."""
    return bool(count - other > _SURE * np.sqrt(count + other))
