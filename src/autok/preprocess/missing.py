"""Complete rows for a search from similar rows (a hot deck), since one shared median forms clusters."""

import numpy as np

from autok.numeric.arrays import Floats
from autok.preprocess.scaling import winsorize


def hot_deck(cells: Floats, donors: Floats) -> Floats:
    """`cells`, with each NaN taken from the nearest of `donors` that states that column; 0 if none does."""
    gaps, offered = np.isnan(cells), ~np.isnan(donors)
    takers, filled = np.flatnonzero(gaps.any(axis=1)), np.nan_to_num(cells)
    middle = np.nanmedian(np.where(offered.any(axis=0), donors, 0), axis=0)
    unit = np.abs(winsorize(np.where(offered, donors, middle)) - middle)
    unit = np.sqrt(((unit / (unit.max(axis=0) + 1e-300)) ** 2).mean(axis=0)) * unit.max(axis=0) + 1e-300

    def standardised(rows: Floats) -> Floats:
        return np.asarray(np.nan_to_num((rows - middle).clip(-10 * unit, 10 * unit) / unit), np.float32)

    own, theirs = standardised(cells[takers]), standardised(donors)
    own_known, their_known = (~gaps[takers]).astype(np.float32), offered.astype(np.float32)
    # The mean squared difference over the columns that both rows have; rows that share few count as farther.
    totals = (own * own) @ their_known.T + own_known @ (theirs * theirs).T - 2 * own @ theirs.T
    distances = (totals + 1) / (own_known @ their_known.T + 1e-3)
    for column in np.flatnonzero(gaps.any(axis=0) & offered.any(axis=0)):
        needy, givers = np.flatnonzero(gaps[takers, column]), np.flatnonzero(offered[:, column])
        filled[takers[needy], column] = donors[
            givers[distances[np.ix_(needy, givers)].argmin(axis=1)], column
        ]
    return filled
