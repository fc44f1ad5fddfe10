"""Find the numbers that stand for "missing": codes such as -999, and fill values such as 1e20."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autok.numeric.arrays import Floats
from autok.tables.infer import names

_NINES = [10.0**digits - 1 for digits in range(2, 16)]
_WITH_DECIMALS = [round(nines + part, 2) for nines in _NINES[:5] for part in (0.9, 0.99)]
_INTEGER_LIMITS = [2.0**15 - 1, 2.0**16 - 1, 2.0**31 - 1, 2.0**32 - 1]
_POSITIVE = [*_NINES, *_WITH_DECIMALS[2:], *_INTEGER_LIMITS]  # 99.9 is too often a percentage
_NEGATIVE = [-code for code in (*_NINES, *_WITH_DECIMALS, 999.25, 2.0**15 - 1, 2.0**15, 2.0**31 - 1, 2.0**31)]
# Surveys put "refused" and "don't know" beside their nines, as 998, 888 or 777.
_BESIDE_NINES = [code for n in _NINES[:7] for code in (n - 1, n // 9 * 8, n // 9 * 7)] + [997.0, 9997.0]

_FEWEST_OTHERS = 10  # fewer values do not show what is usual in a column
_SPANS_ABOVE = 2  # a positive code lies so many ranges of the other values above them,
_TIMES_ABOVE = 4  # and is so many times the largest: 999 among heights in cm, 9999 among years
_TIMES_ABOVE_PRICES = 100  # real prices end in nines
_SPANS_BELOW, _TIMES_BELOW = 0.5, 2  # few real values are negative nines, so less is asked of those
_SMALLEST_LONE = 999  # among amounts that are never negative, one -99 may yet be real
_SMALLEST_FILL = 1e15  # real amounts reach trillions
_FILL_RATIO = 1e6  # to the largest other value; no long tail has such a gap
_MOST_FILLS = 3  # different ones; more are a real group, far away


def spellings(codes: list[float]) -> frozenset[float]:
    """A fraction that has been through 32 bits is another number. If that is a whole one, it is no code."""
    return frozenset(codes) | {rounded for code in codes if (rounded := float(np.float32(code))) % 1}


_CODES = spellings(_POSITIVE + _NEGATIVE)
_CODE_LIKE = np.array([*_CODES, *_BESIDE_NINES, *(-code for code in _BESIDE_NINES)])


class FoundCodes(NamedTuple):
    """The values in one column that stand for "missing"."""

    codes: tuple[float, ...] = ()
    fills: tuple[float, ...] = ()

    @property
    def fill_bound(self) -> float | None:
        """A round magnitude just under the fills, which a model can keep in place of anyone's value."""
        return float(10 ** (np.floor(np.log10(np.abs(self.fills).min())) - 1)) if self.fills else None

    def __bool__(self) -> bool:
        return bool(self.codes or self.fills)

    def __str__(self) -> str:
        return " and ".join([*(f"{code:.15g}" for code in self.codes), *map("{:g}".format, self.fills)])


NO_CODES = FoundCodes()


def without_codes(values: Floats, codes: tuple[float, ...], fill_bound: float | None) -> Floats:
    """`values` with NaN for the codes, and for finite values from `fill_bound` up in magnitude."""
    if not codes and fill_bound is None:
        return values
    coded = np.isin(values, list(spellings(list(codes))))
    if fill_bound is not None:
        coded |= (np.abs(values) >= fill_bound) & np.isfinite(values)
    return np.where(coded, np.nan, values)


def is_suspect(end: float) -> bool:
    """Whether a column's lowest or highest value might stand for "missing"."""
    return end in _CODES or abs(end) >= _SMALLEST_FILL


def find_codes(name: str, values: Floats, low: float, high: float) -> FoundCodes:
    """`low` and `high` are the extremes of `values`. Unless one of them is suspect, no value is read."""
    if not any(is_suspect(end) and np.isfinite(end) for end in (low, high)):
        return NO_CODES
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    rest = np.abs(distinct) < _smallest_fill(np.unique(np.abs(distinct)))
    codes = _codes(name, distinct[rest], counts[rest])
    if counts[rest & ~np.isin(distinct, codes)].sum() < _FEWEST_OTHERS:
        return NO_CODES
    return FoundCodes(tuple(sorted({round(code, 2) for code in codes})), tuple(distinct[~rest].tolist()))


def _smallest_fill(magnitudes: Floats) -> float:
    top = magnitudes[-_MOST_FILLS - 1 :]
    if len(top) > 2:  # every value is far from 0, so that says something only of a single one
        top = top[top > 0]
    wild = (top[1:] >= _SMALLEST_FILL) & (top[1:] / _FILL_RATIO >= top[:-1])
    return float(top[1:][wild].min(initial=np.inf))


def _codes(name: str, distinct: Floats, counts: NDArray[np.intp]) -> list[float]:
    """Walk outwards from the ordinary values. A code-like value that is not far from them joins them."""
    ordinary = distinct[~np.isin(distinct, _CODE_LIKE)]
    if not len(ordinary):
        return []
    low, high = float(ordinary[0]), float(ordinary[-1])
    are_prices = _are_prices(name, ordinary)
    times = _TIMES_ABOVE_PRICES if are_prices else _TIMES_ABOVE
    above, below = [], []
    for value in distinct[distinct > high].tolist():
        # Beside one other value, as in a column of 0 or 999, nothing shows that it is far.
        is_far = high > low and value >= max(times * high, high + _SPANS_ABOVE * (high - low))
        if is_far and value > 0 and distinct[-1] in _CODES:
            above.append(value)
        else:
            high = value
    for at in np.flatnonzero(distinct < low)[::-1] if distinct[0] in _CODES else []:
        value = float(distinct[at])
        is_far = value <= min(_TIMES_BELOW * low, low - _SPANS_BELOW * (high - low))
        has_wrong_sign = low >= 0 and (counts[at] > 1 or -value >= _SMALLEST_LONE)
        is_refund = -value <= high and -value in distinct and are_prices
        if value < 0 and (is_far or has_wrong_sign) and not is_refund:
            below.append(value)
        else:
            low = value
    return above + below


def _are_prices(name: str, ordinary: Floats) -> bool:
    cents = np.round(ordinary % 10 * 100)
    end_in_nine = (cents == 900) | np.isin(cents % 100, (95, 99))
    return bool(names.PRICE.search(names.words_of(name)) or 2 * end_in_nine.sum() >= len(ordinary))
