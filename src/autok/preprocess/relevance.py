"""Which columns can say something of groups: those related to another column, or with several peaks."""

import numpy as np

from autok.numeric.arrays import Floats, Ints, Mask

_CLIP = 3  # standard deviations; a few far rows must not make a correlation
_FALSE_ALARMS = 400  # about one unrelated column in this many passes for related
_SURE_CORRELATION = 0.6  # in a handful of rows nothing is significant, so this much always counts
_PARTNERS = 512  # coordinates that each is compared with, which keeps the time linear in the columns
_FEWEST_OF_A_LEVEL = 5  # rows; chi-squared does not hold for rarer levels
_ALL_PARTNERS_Z = 4.0  # for many faint relations together
_BINS = 24
_VALLEY_Z = 3.2  # how many standard errors a valley lies under the lower of the peaks beside it


def correlations(standard: Floats) -> tuple[Floats, float]:
    """Each number column's strongest correlation with another, in value or in spread; and what chance gives.

    The columns are standardised, with NaN for gaps.
    """
    n_rows, width = standard.shape
    clipped = standard.clip(-_CLIP, _CLIP).astype(np.float32)
    both = np.hstack([_centred(clipped), _centred(np.abs(clipped))])
    both /= np.sqrt(np.einsum("ij,ij->j", both, both)) + 1e-9
    # A matrix times its own transpose takes half the work.
    partners = both if width <= _PARTNERS else both[:, np.arange(2 * width) % width < _PARTNERS]
    strengths = np.abs(both.T @ partners).reshape(2, width, 2, -1).max(axis=(0, 2))
    np.fill_diagonal(strengths, 0)
    return strengths.max(axis=1), min(_SURE_CORRELATION, _chance_z(width) / np.sqrt(n_rows))


def associations(cells: Floats, columns: Ints, groups: Ints) -> Floats:
    """For each coordinate, its column's association with a category, or as one; over 1 is beyond chance.

    `cells` has standardised numbers and 0/1 indicators, with NaN for gaps. The test is Pearson's chi-squared.
    """
    is_level, stated = groups >= 0, ~np.isnan(cells)
    centred = _centred(cells.clip(-_CLIP, _CLIP).astype(np.float32))
    counts = np.nansum(cells, axis=0)
    common = is_level & (counts >= _FEWEST_OF_A_LEVEL)
    squares = np.where(is_level, np.where(common, counts, np.inf), (centred * centred).sum(axis=0) + 1e-9)
    centred /= np.sqrt(squares).astype(np.float32)
    starts = np.flatnonzero(
        np.diff(np.where(is_level, columns, -1 - np.arange(len(columns))), prepend=np.inf)
    )
    freedom = np.add.reduceat((centred * centred).sum(axis=0), starts).clip(1e-3)
    partners = starts[starts < _PARTNERS]
    products = centred.T @ centred[:, : np.append(starts, len(columns))[len(partners)]]
    sums = np.add.reduceat(np.add.reduceat(products * products, starts), partners, axis=1)
    present = stated[:, starts].astype(np.float32)
    shared = present.T @ present[:, : len(partners)]  # rows that state both
    statistic = sums * np.outer(present.sum(axis=0), present[:, : len(partners)].sum(axis=0)) / shared.clip(1)
    tested = is_level[starts, None] | is_level[partners]
    np.fill_diagonal(tested, False)
    statistic, expected = statistic * tested, np.outer(freedom, freedom[: len(partners)]) * tested
    one = _chi_squared_z(statistic, expected).max(axis=1) / _chance_z(len(starts))
    every = _chi_squared_z(statistic.sum(axis=1), expected.sum(axis=1)) / _ALL_PARTNERS_Z
    return np.repeat(np.maximum(one, every), np.diff(starts, append=len(columns)))


def has_valley(standard: Floats) -> Mask:
    """Whether each standardised column's histogram dips between two peaks."""
    clipped, width = standard.clip(-_CLIP, _CLIP).astype(np.float32), standard.shape[1]
    low, high = clipped.min(axis=0), clipped.max(axis=0)
    bins = ((clipped - low) / (high - low + 1e-6) * (_BINS - 0.01)).astype(np.int64)
    counts = np.bincount((bins + _BINS * np.arange(width)).ravel(), minlength=_BINS * width).reshape(
        -1, _BINS
    )
    counts = counts[:, 1:] + counts[:, :-1]
    from_right = np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1]
    rim = np.minimum(np.maximum.accumulate(counts, axis=1), from_right)
    return np.asarray((rim - counts > _VALLEY_Z * np.sqrt(rim + counts)).any(axis=1))


def _centred(cells: Floats) -> Floats:
    """With 0 in the gaps."""
    stated = ~np.isnan(cells)
    if stated.all():
        return np.asarray(cells - cells.mean(axis=0))
    means = np.nansum(cells, axis=0) / stated.sum(axis=0, dtype=np.float32).clip(1)
    return np.where(stated, cells - means, np.float32(0))


def _chance_z(partners: int) -> float:
    return float(np.sqrt(2 * np.log(_FALSE_ALARMS * partners)))


def _chi_squared_z(statistic: Floats, freedom: Floats) -> Floats:
    """As a normal score (Wilson and Hilferty 1931)."""
    freedom = freedom.clip(1)
    return np.asarray((np.cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom)))
