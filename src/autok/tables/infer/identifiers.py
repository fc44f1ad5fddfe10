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
_LONG_ID = 1000
_LONGER_THAN_MEASURED = 1e11
_SHORTEST_COUNTER = 10
_SHORTEST_OFFSET_COUNTER = 30
_MOST_CODES = 50


Role = Literal["number", "category", "id", "date", "text", "constant", "empty", "sparse", "result"]
Range = tuple[float, float]


class Verdict(NamedTuple):
    """Why a column is no measurement. One that is not certain is clustered if nothing else is left."""

    role: Role
    reason: str
    certain: bool = True


def number_verdict(
    table: Table, position: int, values: Floats, ranges: Mapping[int, Range]
) -> Verdict | None:
    """Why a column of numbers is no measurement, if it is none. `ranges` covers every number column."""
    low, high = ranges[position]
    if low < 0:
        return None
    name = table.names[position]
    words = "" if name == made_up_name(position) else names.words_of(name)
    for pattern, spans in _DATE_RANGES.items():
        if any(first <= low and high < last for first, last in spans) and pattern.fullmatch(words):
            return Verdict("date", "its name and its range say that it holds dates")
    if not (low.is_integer() and high.is_integer()):
        return None
    values = values[~np.isnan(values)]
    if (values != np.floor(values)).any():
        return None
    return _by_name(words, values, low, high) or (
        None if names.MEASURE.search(words) else _by_values(table, position, words, values, ranges)
    )


def _by_name(words: str, values: Floats, low: float, high: float) -> Verdict | None:
    if names.ID.fullmatch(words) or (low >= _LONG_ID and names.LONG_ID.fullmatch(words)):
        return Verdict("id", "its name says that it is an id")
    if names.PHONE.fullmatch(words) and high >= 1e6:
        return Verdict("id", "it holds phone numbers")
    if names.CODE.fullmatch(words) and " of " not in words:
        few = _count_distinct(values) <= min(_MOST_CODES, len(values) / 2)
        return Verdict("category" if few else "id", "its name says that its numbers are codes")
    return None


def _by_values(
    table: Table, position: int, words: str, values: Floats, ranges: Mapping[int, Range]
) -> Verdict | None:
    low, high = ranges[position]
    if _CALENDAR[0] <= low and high < _CALENDAR[1] and _are_days(values):
        return Verdict("date", "its numbers spell dates", certain=False)
    if words == "unnamed 0" or (position == 0 and _only_first_is_unnamed(table)):
        return Verdict("id", "it is the unnamed index that a data frame is saved with", certain=False)
    if high - low + 1 < 0.9 * len(values) or (distinct := _count_distinct(values)) < 0.9 * len(values):
        return None
    if names.NUMBERING.fullmatch(words):
        return Verdict("id", "its name and its distinct whole numbers say that it is an id")
    if distinct == table.n_rows and _counts_rows(distinct, low, high):
        return Verdict("id", "it counts the rows", certain=False)
    if _has_prefix(table, position):
        return Verdict("id", "its distinct numbers start with zeros or a plus", certain=False)
    if low >= _LONGER_THAN_MEASURED and high < 10 * low and _are_unrounded(values):
        return Verdict("id", "its long, distinct whole numbers look like ids", certain=False)
    if position == 0 and not words and _look_like_serials(values, ranges):
        return Verdict("id", "its long, distinct whole numbers look like ids", certain=False)
    return None


def _only_first_is_unnamed(table: Table) -> bool:
    first, *others = table.names[:2]
    return first == made_up_name(0) and any(not name.startswith(made_up_name(1)) for name in others)


def _count_distinct(values: Floats) -> int:
    ordered = np.sort(values)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _are_days(values: Floats) -> bool:
    month, day = values // 100 % 100, values % 100
    return len(values) >= _SHORTEST_COUNTER and bool(
        ((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all()
    )


def _has_prefix(table: Table, position: int) -> bool:
    if isinstance(table.cells, np.ndarray) or (cells := table.cells[position]).dtype.is_numeric():
        return False
    return 2 * cells.str.contains(r"^(?:0[0-9]{3,}|\+[0-9]{9,})$").sum() > len(cells)


def _counts_rows(count: int, low: float, high: float) -> bool:
    """Distinct whole numbers that fill their range, as no measurement does by chance. Some may be deleted."""
    span = high - low + 1
    if count >= _SHORTEST_OFFSET_COUNTER:
        return count >= 0.8 * span
    return count >= _SHORTEST_COUNTER and count == span and low % 100 <= 1


def _look_like_serials(values: Floats, ranges: Mapping[int, Range]) -> bool:
    """Unrounded numbers, mostly of one length, that dwarf every other column."""
    others = [max(-low, high) for position, (low, high) in ranges.items() if position]
    typical = np.median(values)
    if typical < max(1e6, 1e4 * max(others, default=np.inf)) or not _are_unrounded(values):
        return False
    lengths = np.bincount(np.log10(values + 1).astype(np.int64))
    return bool(lengths.max() > len(values) / 2)


def _are_unrounded(values: Floats) -> bool:
    return len(values) >= _SHORTEST_OFFSET_COUNTER and bool(np.mean(values % 10 == 0) < 0.5)
