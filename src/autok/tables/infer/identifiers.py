"""Tell ids, row counters, codes and dates from measurements."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from autok.numeric.arrays import Floats
from autok.tables.infer import names
from autok.tables.table import Table, made_up_name

_CALENDAR = (19000101, 21000101)
_MOMENTS = [_CALENDAR, *((5e8 * unit, 4e9 * unit) for unit in (1, 1e3, 1e6, 1e9))]  # Unix time, in any unit
_DATE_RANGES: "dict[re.Pattern[str], Sequence[Range]]" = {
    names.DAY: [*_MOMENTS, (20_000, 55_000)],  # a spreadsheet's day count
    names.MOMENT: _MOMENTS,
    names.MONTH: [(190001, 210001)],
}
_LONG_ID = 1000  # a smaller "order number" may count one customer's orders
_LONG_SERIAL = 1e6  # seven digits, as the shortest phone numbers have
_LONG_CODE, _LONGER_THAN_MEASURED = 1e11, 1e15  # money reaches twelve digits, but hardly sixteen
_SHARED_START = 1.1  # the highest of codes with one prefix, such as a country's, over the lowest
# Random ids are spread evenly. These pass 99 samples in 100: Kolmogorov's bound, and one on the widest gap.
_UNEVENNESS, _WIDEST_GAP = 1.8, 5.5
_SERIAL_RATIO = 1e4  # by which an unnamed id exceeds every other column; units seldom differ by more
_FEW_VALUES, _ENOUGH_VALUES = 10, 30  # from which an exact pattern, and a rough one, is not chance
_COUNTER_FILL = 0.8  # of its range, as rows get deleted; random draws fill about 0.63
_MOST_CODES = 50  # more would not describe a cluster
DISTINCT_SHARE = 0.9  # of an id's values; the rest allows for repeated rows

Role = Literal["number", "category", "ordered", "id", "date", "text", "constant", "empty", "sparse", "result"]
Range = tuple[float, float]


class Inference(NamedTuple):
    """A column's role and the reason. If it is not certain, the column is clustered when no other is left."""

    role: Role
    reason: str
    certain: bool = True


def infer_number_role(
    table: Table, position: int, values: Floats, ranges: Mapping[int, Range]
) -> Inference | None:
    """Why a column of numbers is no measurement, if it is none. `ranges` covers every number column."""
    low, high = ranges[position]
    if low < 0:
        return None
    name = table.names[position]
    words = "" if name == made_up_name(position) else names.words_of(name)
    for pattern, spans in _DATE_RANGES.items():
        if any(first <= low and high < last for first, last in spans) and pattern.fullmatch(words):
            return Inference("date", "its name and its range say that it holds dates")
    if not (low.is_integer() and high.is_integer()):
        return None
    values = values[~np.isnan(values)]
    if (values != np.floor(values)).any():
        return None
    if names.ID.fullmatch(words) or (low >= _LONG_ID and names.LONG_ID.fullmatch(words)):
        return Inference("id", "its name says that it is an id")
    if names.PHONE.fullmatch(words) and high >= _LONG_SERIAL:
        return Inference("id", "it holds phone numbers")
    if names.CODE.fullmatch(words) and " of " not in words:
        few = _count_distinct(values) <= min(_MOST_CODES, len(values) / 2)
        return Inference("category" if few else "id", "its name says that its numbers are codes")
    return None if names.MEASURE.search(words) else _by_values(table, position, words, values, ranges)


def _by_values(
    table: Table, position: int, words: str, values: Floats, ranges: Mapping[int, Range]
) -> Inference | None:
    low, high = ranges[position]
    if _CALENDAR[0] <= low and high < _CALENDAR[1] and _are_days(values):
        return Inference("date", "its numbers spell dates", certain=False)
    if words == "unnamed 0" or (position == 0 and _only_first_is_unnamed(table)):
        return Inference("id", "it is the unnamed index that a data frame is saved with", certain=False)
    fewest = DISTINCT_SHARE * len(values)
    if high - low + 1 < fewest or (distinct := _count_distinct(values)) < fewest:
        return None
    if names.NUMBERING.fullmatch(words):
        return Inference("id", "its name and its distinct whole numbers say that it is an id")
    if distinct == table.n_rows and _counts_rows(round(distinct / table.sampled_share), low, high):
        return Inference("id", "it counts the rows", certain=False)
    if _has_prefix(table, position):
        return Inference("id", "its distinct numbers start with zeros or a plus", certain=False)
    if _look_like_long_codes(values, low, high) or (
        position == 0 and not words and _look_like_serials(values, ranges)
    ):
        return Inference("id", "its long, distinct whole numbers look like ids", certain=False)
    return None


def _only_first_is_unnamed(table: Table) -> bool:
    first, *others = table.names[:2]
    return first == made_up_name(0) and any(not name.startswith(made_up_name(1)) for name in others)


def _count_distinct(values: Floats) -> int:
    ordered = np.sort(values)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _are_days(values: Floats) -> bool:
    month, day = values // 100 % 100, values % 100
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return len(values) >= _FEW_VALUES and bool(valid.all())


def _has_prefix(table: Table, position: int) -> bool:
    if isinstance(table.cells, np.ndarray) or (cells := table.cells[position]).dtype.is_numeric():
        return False
    return 2 * cells.str.contains(r"^(?:0[0-9]{3,}|\+[0-9]{9,})$").sum() > len(cells)


def _counts_rows(count: int, low: float, high: float) -> bool:
    """Distinct whole numbers that fill their range, as no measurement does by chance. Some may be deleted."""
    span = high - low + 1
    if count >= _ENOUGH_VALUES:
        return count >= _COUNTER_FILL * span
    return count >= _FEW_VALUES and count == span and low % 100 <= 1


def _look_like_long_codes(values: Floats, low: float, high: float) -> bool:
    """Long numbers of one length that share their start or are spread evenly. Amounts bunch together."""
    if low < _LONG_CODE or high >= 10 * low or not _are_unrounded(values):
        return False
    if low >= _LONGER_THAN_MEASURED or high < _SHARED_START * low:
        return True
    shares, count = (np.sort(values) - low) / (high - low), len(values)
    unevenness = np.abs(shares - np.linspace(0, 1, count)).max() * np.sqrt(count)
    return bool(unevenness < _UNEVENNESS and np.diff(shares).max() * count < np.log(count) + _WIDEST_GAP)


def _look_like_serials(values: Floats, ranges: Mapping[int, Range]) -> bool:
    """Unrounded numbers, mostly of one length, that dwarf every other column."""
    others = [max(-low, high) for position, (low, high) in ranges.items() if position]
    typical = np.median(values)
    if typical < max(_LONG_SERIAL, _SERIAL_RATIO * max(others, default=np.inf)) or not _are_unrounded(values):
        return False
    lengths = np.bincount(np.log10(values + 1).astype(np.int64))
    return bool(lengths.max() > len(values) / 2)


def _are_unrounded(values: Floats) -> bool:
    return len(values) >= _ENOUGH_VALUES and bool(np.mean(values % 10 == 0) < 0.5)
