"""Refill the sample's missing values from similar rows. One shared median would form clusters of its own."""

import numpy as np

from autok.core.features import Features
from autok.methods.auto.views.columns import winsorize
from autok.numeric.arrays import Floats, Ints

_DONORS = 1500


def refilled(features: Features, rows: Ints) -> Floats:
    """The values of `rows`, with each filled-in cell taken from the nearest row that has that column."""
    values = features.values[rows]
    if features.imputed is None or features.fills is None:
        return values
    gaps = features.gaps(rows) & (features.groups < 0)
    needy = np.flatnonzero(gaps.any(axis=1))
    unit = winsorize(values) - features.fills
    unit /= np.abs(unit).max(axis=0) + 1e-300
    known = (~gaps).astype(np.float32)
    points = (unit / (unit.std(axis=0) + 1e-9)).astype(np.float32) * known
    # The mean squared difference over the columns that both rows have; rows that share few count as farther.
    squares, donors = points * points, slice(_DONORS)
    totals = squares[needy] @ known[donors].T + known[needy] @ squares[donors].T
    totals -= 2 * points[needy] @ points[donors].T
    distances = (totals + 1) / (known[needy] @ known[donors].T + 1e-3)
    for column in np.flatnonzero(gaps.any(axis=0) & ~gaps[donors].all(axis=0)):
        takers, givers = np.flatnonzero(gaps[needy, column]), np.flatnonzero(~gaps[donors, column])
        nearest = givers[distances[np.ix_(takers, givers)].argmin(axis=1)]
        values[needy[takers], column] = values[nearest, column]
    return values
