"""Turn categories' codes into 0/1 indicators."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, read_only


def indicate(values: Floats, levels: Ints, starts: Ints) -> Floats:
    """`Layout.features`, for a layout with these `levels` and `starts`."""
    return _indicate(read_only(np.ascontiguousarray(values, np.float64)), levels, starts)


@kernel
def _indicate(values: Floats, levels: Ints, starts: Ints) -> Floats:
    features = np.zeros((len(values), starts[-1]))
    for row in range(len(values)):
        for column in range(len(levels)):
            value, start = values[row, column], starts[column]
            if not levels[column]:
                features[row, start] = value
            elif 0 <= value < levels[column]:
                features[row, start + int(value)] = 1
            elif np.isnan(value):
                for level in range(levels[column]):
                    features[row, start + level] = value
    return features
