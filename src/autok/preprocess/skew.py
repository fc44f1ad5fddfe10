"""Tell amounts from measurements, and straighten them by logarithms or by ranks."""

import numpy as np

from autok.numeric.arrays import Floats, Ints, Mask
from autok.preprocess.scaling import Ranks

_SKEWED = 1.6  # how much longer the upper tail is than the lower; a normal sample of 100 rows stays below
_SIGNED_TAILS = 10  # times the middle half; balances and profits reach this, and normal values 3.5
_NORMAL_TAILS = 2.44  # the middle nine tenths of a normal column over its middle half
_KNEES = np.array([0.3, 1, 1])  # times the 2nd, 20th and 50th percentile of the magnitudes
_KNEE_HANDICAPS = np.array([0, 0.3, 0.3])  # in skewness: a plain logarithm wins unless it is clearly worse
_SKEW_ROWS = 200
_NEAR_NORMAL = 0.96  # the correlation of values with their ranks; a normal column has 0.977
_RANK_KNOTS = 24  # straight lines between them are within about 1% of the true rank
_ROWS_A_KNOT = 5  # so that the model holds no one's value


def log_knees(values: Floats, coded: Mask) -> tuple[Ints, Floats]:
    """The columns that look like amounts, and for each the knee that leaves it most symmetric."""
    ordered = np.sort(values.T.copy(), axis=1)
    places = (np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]) * (len(values) - 1)).astype(int)
    lowest, low, lower, middle, upper, high, highest = ordered[:, places].T
    amounts = (lowest >= 0) & (high - middle > _SKEWED * (middle - low)) & (high > 2 * low)
    signed_amounts = (highest - lowest > _SIGNED_TAILS * (upper - lower)) & (np.abs(middle) < upper - lower)
    signed_amounts &= high - low > _NORMAL_TAILS * (upper - lower)  # or it is only a small far group
    columns = np.flatnonzero((amounts | signed_amounts) & ~coded)
    knees = (_knee(ordered[column], lowest[column] > 0) for column in columns)
    return columns, np.array(
        [float(f"{knee:.3g}") for knee in knees]
    )  # rounded, since each is some row's value


def is_skewed(values: Floats) -> Mask:
    """Whether one tail of each column is much longer than the other."""
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95], axis=0)
    return np.asarray(
        np.maximum(high - middle, middle - low) > _SKEWED * np.minimum(high - middle, middle - low)
    )


def _knee(ordered: Floats, is_positive: bool) -> float:
    magnitudes = np.sort(np.abs(ordered[ordered != 0]))
    choices = magnitudes[[len(magnitudes) // 50, len(magnitudes) // 5, len(magnitudes) // 2]] * _KNEES
    if not is_positive:  # a sharp knee would tear the zeros away from the rest
        return float(choices[-1])
    logs = np.arcsinh(ordered[:: 1 + len(ordered) // _SKEW_ROWS] / choices[:, None])
    logs -= logs.mean(axis=1, keepdims=True)
    skews = (logs**3).mean(axis=1) / ((logs**2).mean(axis=1) + 1e-300) ** 1.5
    return float(choices[(np.abs(skews) + _KNEE_HANDICAPS).argmin()])


def fit_ranks(values: Floats, columns: Mask) -> list[Ranks]:
    """Ranks for `columns`, unless all are near normal. Equal values share their middle rank.

    They go together, or a column near the bound would be ranked one month and not the next.
    """
    found, is_needed = [], False
    for column in np.flatnonzero(columns).tolist():
        ordered = np.sort(values[:, column])
        knots = _knots(ordered)
        ranks = (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / 2 / len(ordered)
        unit = (ordered - ordered[0]) / (np.ptp(ordered) or 1)
        if len(knots) > 1:
            found.append(Ranks(column=column, knots=knots, ranks=ranks))
            is_needed |= np.corrcoef(unit, np.interp(ordered, knots, ranks))[0, 1] < _NEAR_NORMAL
    return found if is_needed else []


def _knots(ordered: Floats) -> Floats:
    """Evenly spaced quantiles. Each is a value that several rows share, or the mean of several in a row."""
    size = min(_ROWS_A_KNOT, len(ordered))
    count = min(_RANK_KNOTS, len(ordered) // size)
    places = ((np.arange(count) + 0.5) / count * len(ordered)).astype(int)
    if (usual := ordered[places[0]]) == ordered[places[-1]]:  # so what counts is having another value
        places = np.array([ordered.searchsorted(usual) - 1, places[0], ordered.searchsorted(usual, "right")])
        places = places[(places >= 0) & (places < len(ordered))]
    values, starts = ordered[places], (places - size // 2).clip(0, len(ordered) - size)
    is_shared = ordered.searchsorted(values, "right") - ordered.searchsorted(values) >= size
    return np.unique(
        np.where(is_shared, values, (ordered[starts[:, None] + np.arange(size)] / size).sum(axis=1))
    )
