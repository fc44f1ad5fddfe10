"""Read polars columns as numbers, many at a time, so that wide tables cost no more than long ones."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from autok.numeric.parallel import parallel_map
from autok.read_options import DecimalMark
from autok.tables.infer.numbers import Numbers
from autok.tables.infer.numerals import UNITS, Numerals, read_numerals

_BATCH_CELLS = 2**18
_OPEN_DELIMITERS = (";", "tab")  # files with these are written in both conventions
_WITH_UNIT = re.compile(rf"[-+]?[0-9.,]+ ?({UNITS})")
_PLAIN_TYPES = {pl.Float64, pl.Float32, pl.Int64, pl.Int32, pl.Int16, pl.Int8, pl.Boolean}


def read_columns(
    cells: Sequence[pl.Series],
    positions: list[int],
    decimal: DecimalMark | None,
    usual: Mapping[int, DecimalMark],
    delimiter: str | None,
    parsed_with: DecimalMark | None,
) -> dict[int, Numbers]:
    """`parsed_with` is the decimal mark of the columns that were numbers already, if they came from text."""
    numbers, texts = {}, {}
    for position in positions:
        column = cells[position]
        if type(dtype := column.dtype) in _PLAIN_TYPES:
            numbers[position] = Numbers(column.to_numpy().astype(np.float64, copy=False))
        elif dtype.is_numeric():
            numbers[position] = Numbers(column.cast(pl.Float64).to_numpy())
        elif dtype.is_temporal():
            numbers[position] = Numbers(np.full(len(column), np.nan))
        else:
            texts[position] = _without_unit(column if dtype == pl.String else column.cast(pl.String))
    if not texts:
        return numbers
    numerals = dict(zip(texts, _read_all(list(texts.values())), strict=True))
    shown = {position: _mark_shown(column) for position, column in numerals.items()}
    marks = {*shown.values(), parsed_with} - {None}
    of_table = marks.pop() if len(marks) == 1 else None
    unsettled = {}
    for position, read in numerals.items():
        mark = decimal or shown[position] or usual.get(position) or of_table
        values = read.with_comma if mark == "," else read.with_point
        numbers[position] = Numbers(values, np.flatnonzero(read.is_word), mark or ".")
        if mark is None and (either_way := read.with_point != read.with_comma).any():
            unsettled[position] = either_way & ~np.isnan(values)
    all_read = len(numerals) == len(numbers)
    if delimiter == "tab" and all_read and len(unsettled) > 1 and _all_like_1_point_234(numerals):
        return numbers
    if delimiter in _OPEN_DELIMITERS or (all_read and _all_like_1_comma_234(numerals)):
        for position, either_way in unsettled.items():
            if either_way.any():
                numbers[position] = replace(numbers[position], doubtful_row=int(either_way.argmax()))
    return numbers


def _all_like_1_comma_234(numerals: Mapping[int, Numerals]) -> bool:
    """Where the point is the custom, 1,234 is over a thousand, unless the table holds nothing else."""
    return not any(
        (np.abs(column.with_point) <= np.abs(column.with_comma)).any() for column in numerals.values()
    )


def _all_like_1_point_234(numerals: Mapping[int, Numerals]) -> bool:
    """As a program prints with three decimals. Counts in thousands would have other numbers beside them."""
    return not any(
        (np.abs(column.with_point) >= np.abs(column.with_comma)).any() for column in numerals.values()
    )


def _without_unit(column: pl.Series) -> pl.Series:
    """Take off a unit that most cells end in. A cell with any other unit stays a word."""
    for row in range(0, len(column), 1 + len(column) // 5):
        if found := _WITH_UNIT.fullmatch(column[row] or ""):
            suffix = rf"([0-9]) ?{re.escape(found[1])}$".replace(r"\ ", " ")
            if 2 * column.str.contains(suffix).sum() > column.str.contains("[0-9]").sum():
                return column.str.replace(suffix, "${1}")
    return column


def _mark_shown(column: Numerals) -> DecimalMark | None:
    points, commas = np.count_nonzero(column.shows_point), np.count_nonzero(column.shows_comma)
    return None if points == commas else "." if points > commas else ","


def _read_all(texts: list[pl.Series]) -> Iterator[Numerals]:
    step = max(1, _BATCH_CELLS // len(texts[0]))
    batches = [pl.concat(texts[start : start + step], rechunk=True) for start in range(0, len(texts), step)]
    for cells in parallel_map(read_numerals, batches):
        yield from map(Numerals, *(part.reshape(-1, len(texts[0])) for part in cells))
