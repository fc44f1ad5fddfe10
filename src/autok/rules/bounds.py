"""Set a bound on a number from the values themselves, in as round a figure as costs little."""

from typing import Any

import numpy as np

from autok.numeric.arrays import Floats, Mask
from autok.numeric.jit import kernel
from autok.rules.conditions import loss
from autok.rules.sample import Sample

_ROUNDER = 1.02  # the loss may grow by this factor for each rounder step: from 73 to 75, or from 75 to 80
_STEPS = 30  # two to a digit, down to the last that a float keeps


@kernel
def round_bound(sample: Sample, cluster: int, size: float, admitted: Mask, condition: Any) -> None:
    """Move the bound of `condition`, given the rows that the rule's other conditions have `admitted`."""
    column, is_lower = sample.values[condition.column], condition.high == np.inf
    values, hits, selected = np.empty(len(column)), np.zeros(len(column) + 1), np.zeros(len(column) + 1)
    count = 0
    for row in sample.order[condition.column]:
        if admitted[row] and not np.isnan(column[row]):
            values[count] = column[row]
            hits[count + 1] = hits[count] + sample.weights[row] * (sample.labels[row] == cluster)
            selected[count + 1] = selected[count] + sample.weights[row]
            count += 1
    losses, best = np.full(count + 1, np.inf), 0  # by the number of values below the bound
    for cut in range(1, count):
        if values[cut] > values[cut - 1]:
            if is_lower:
                losses[cut] = loss(hits[count] - hits[cut], selected[count] - selected[cut], size)
            else:
                losses[cut] = loss(hits[cut], selected[cut], size)
            best = cut if losses[cut] < losses[best] else best
    if best and is_lower:
        condition.low = _roundest(values[:count], losses, best)
    elif best:
        condition.high = _roundest(values[:count], losses, best)


@kernel
def _roundest(values: Floats, losses: Floats, best: int) -> float:
    """Of the multiples of 1,000, 500, 100, 50 and so on that lie beside the best cut."""
    middle = values[best - 1] / 2 + values[best] / 2
    top = np.ceil(np.log10(max(abs(values[best - 1]), abs(values[best]))))
    bound, least, price = values[best], np.inf, 1.0
    for step in range(_STEPS):
        if losses[best] * price >= least:
            break
        power, multiple = top - (step + 1) // 2, 5 if step % 2 else 1
        unit = multiple * 10.0**power
        units = middle / unit
        nearer = np.rint(units)
        for whole in (nearer, nearer + (1 if units > nearer else -1)):
            # Dividing gives the float that the printed figure is read as: 3 / 10, and not 3 * 0.1.
            figure = whole * multiple * 10.0**power if power >= 0 else whole * multiple / 10.0**-power
            cost = losses[np.searchsorted(values, figure)] * price
            if cost < least:
                bound, least = figure, cost
        if unit <= values[-1] - values[0]:  # digits that all values share, as in years, cost nothing
            price *= _ROUNDER
    return float(bound)
