"""A condition on one column, and how well a rule's conditions together pick out a cluster."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel

MOST_CONDITIONS = 4  # in a rule: as many as a reader takes in
MOST_LEVELS = 60  # of a category, since each has a bit in `levels`, as do all rare ones together
# A number meets a condition if low <= value < high, and a category's code if its bit in `levels` is set.
# A gap meets none. A rule is a row of conditions, in which an unused one has the column -1.
CONDITION = np.dtype([("column", np.int64), ("low", float), ("high", float), ("levels", np.int64)])
Conditions = NDArray[Any]

_CACHED_ROWS = 256  # stay in the fastest cache while every rule is tried on them
_LEAST_LOSS = 0.02  # added to every loss, so that mending the last few rows is not worth any price


@kernel
def loss(hits: float, selected: float, size: float) -> float:
    """1 - F1, for a rule that `selected` rows meet, of which `hits` are among the cluster's `size`."""
    return 1 + _LEAST_LOSS - 2 * hits / (selected + size)


@kernel
def _is_within(value: float, low: float, high: float) -> bool:
    return bool((low <= value) & (value < high))


@kernel
def meets(value: float, condition: Any) -> bool:
    if condition.levels == 0:
        return _is_within(value, condition.low, condition.high)
    return bool((value >= 0) & (condition.levels >> int(value if value >= 0 else 0) & 1))


@kernel
def count_matches(values: Floats, labels: Ints, weights: Floats, rules: Conditions) -> Floats:
    """For each cluster's rule, the weight of its own rows that meet it, and that of all rows that do."""
    counts, met = np.zeros((2, len(rules))), np.empty(_CACHED_ROWS)
    is_used, block = np.zeros(values.shape[1] + 1, np.bool_), np.empty((values.shape[1], _CACHED_ROWS))
    for cluster in range(len(rules)):
        for slot in range(MOST_CONDITIONS):
            is_used[rules[cluster, slot].column] = True
    for start in range(0, len(values), _CACHED_ROWS):
        # By columns and with no branch for a row, so that the loops vectorise.
        rows, own, counted = values[start:], labels[start : start + _CACHED_ROWS], weights[start:]
        for column in range(values.shape[1]):
            for row in range(len(own) * is_used[column]):
                block[column, row] = rows[row, column]
        for cluster in range(len(rules)):
            for row in range(len(own)):
                met[row] = counted[row]
            for slot in range(MOST_CONDITIONS):
                condition = rules[cluster, slot]
                cells, low, high = block[condition.column], condition.low, condition.high
                if condition.column >= 0 and condition.levels:
                    for row in range(len(own)):
                        met[row] *= meets(cells[row], condition)
                elif condition.column >= 0:
                    for row in range(len(own)):
                        met[row] = met[row] if _is_within(cells[row], low, high) else 0.0
            hits = selected = 0.0
            for row in range(len(own)):
                hits, selected = hits + met[row] * (own[row] == cluster), selected + met[row]
            counts[0, cluster] += hits
            counts[1, cluster] += selected
    return counts
