"""What each column is like: skewed, informative, or neither."""

from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints, Mask

_SKEWED = 1.6  # how much longer the upper tail is than the lower
_WEAK_CORRELATION = 0.3
_BINS = 24


class Usefulness(NamedTuple):
    allowed: Mask  # all but codes that are unrelated to every other column
    informative: Mask  # related to another column, or with several peaks of its own


def log_knees(values: Floats, coded: Mask) -> tuple[Ints, Floats]:
    """The columns that look like amounts, and for each the knee that leaves it most symmetric."""
    ordered = np.sort(values.T.copy(), axis=1)
    lowest, low, lower, middle, upper, high, highest = ordered[
        :, (np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99]) * (len(values) - 1)).astype(int)
    ].T
    amounts = (lowest >= 0) & (high - middle > _SKEWED * (middle - low)) & (high > 2 * low)
    signed_amounts = (highest - lowest > 10 * (upper - lower)) & (np.abs(middle) < upper - lower)
    columns = np.flatnonzero((amounts | signed_amounts) & ~coded)
    knees = np.empty(len(columns))
    for place, column in enumerate(columns):
        sparse = ordered[column, :: 1 + len(values) // 200]
        magnitudes = np.sort(np.abs(ordered[column, ordered[column] != 0]))
        choices = magnitudes[[len(magnitudes) // 50, len(magnitudes) // 5, len(magnitudes) // 2]] * [
            0.3,
            1,
            1,
        ]
        if lowest[column] <= 0:  # a sharp knee would tear the zeros away from the rest
            knees[place] = choices[-1]
            continue
        logs = np.arcsinh(sparse / choices[:, None])
        logs -= logs.mean(axis=1, keepdims=True)
        skews = (logs**3).mean(axis=1) / ((logs**2).mean(axis=1) + 1e-300) ** 1.5
        knees[place] = choices[(np.abs(skews) + np.array([0, 0.3, 0.3])).argmin()]
    return columns, knees


def usefulness(standard: Floats, coded: Mask) -> Usefulness:
    """Judge standardised columns by their correlations, in value and in spread, and by their histograms."""
    n_rows, width = standard.shape
    clipped = standard.clip(-3, 3).astype(np.float32)
    traits = np.hstack([clipped, np.abs(clipped)])
    traits -= traits.mean(axis=0)
    traits /= np.linalg.norm(traits, axis=0) + 1e-9
    correlations = np.abs(traits.T @ traits).reshape(2, width, 2, width).max(axis=(0, 2))
    np.fill_diagonal(correlations, 0)
    strongest = correlations.max(axis=1)
    related = strongest > min(0.6, np.sqrt(2 * np.log(400 * width) / n_rows))
    informative = np.where(coded, related & (strongest > _WEAK_CORRELATION), related | _has_valley(clipped))
    return Usefulness(related | ~coded, informative)


def _has_valley(clipped: Floats) -> Mask:
    width = clipped.shape[1]
    low, high = clipped.min(axis=0), clipped.max(axis=0)
    bins = ((clipped - low) / (high - low + 1e-6) * (_BINS - 0.01)).astype(np.int64) + _BINS * np.arange(
        width
    )
    counts = np.bincount(bins.ravel(), minlength=_BINS * width).reshape(width, _BINS)
    counts = counts[:, 1:] + counts[:, :-1]
    from_right = np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1]
    rim = np.minimum(np.maximum.accumulate(counts, axis=1), from_right)
    return np.asarray((rim - counts > 3.2 * np.sqrt(rim + counts)).any(axis=1))
