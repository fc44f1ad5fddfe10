"""Read polars columns as numbers, many at a time, so that wide tables cost no more than long ones."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from autok.parallel import parallel_map
from autok.read_options import DecimalMark
from autok.tables.numbers import Numbers
from autok.tables.numerals import Numerals, read_numerals

_BATCH_CELLS = 2**18
# Files with these delimiters are written in both conventions; all others have a decimal point by default.
_OPEN_DELIMITERS = (";", "tab")


def read_columns(
    columns: Mapping[int, pl.Series],
    decimal: DecimalMark | None,
    usual: Mapping[int, DecimalMark],
    delimiter: str | None,
) -> dict[int, Numbers]:
    numbers, texts = {}, {}
    for position, column in columns.items():
        dtype = column.dtype
        if dtype.is_integer() or dtype.is_float() or dtype == pl.Boolean:
            numbers[position] = Numbers(column.to_numpy().astype(np.float64, copy=False))
        else:
            texts[position] = column if dtype == pl.String else column.cast(pl.String)
    if not texts:
        return numbers
    numerals = dict(zip(texts, _read_all(list(texts.values())), strict=True))
    shown = {position: _mark_shown(column) for position, column in numerals.items()}
    marks = set(shown.values()) - {None}
    of_table = marks.pop() if len(marks) == 1 else None
    for position, column in numerals.items():
        mark = decimal or shown[position] or of_table or usual.get(position)
        doubtful = None
        if mark is None and delimiter in _OPEN_DELIMITERS:
            rows = np.flatnonzero(np.abs(column.with_point - column.with_comma) > 0)
            doubtful = int(rows[0]) if len(rows) else None
        values = column.with_comma if mark == "," else column.with_point
        numbers[position] = Numbers(values, np.flatnonzero(column.is_word), mark or ".", doubtful)
    return numbers


def _mark_shown(column: Numerals) -> DecimalMark | None:
    points, commas = np.count_nonzero(column.shows_point), np.count_nonzero(column.shows_comma)
    return None if points == commas else "." if points > commas else ","


def _read_all(texts: list[pl.Series]) -> Iterator[Numerals]:
    step = max(1, _BATCH_CELLS // len(texts[0]))
    batches = [texts[start : start + step] for start in range(0, len(texts), step)]
    for batch, cells in zip(
        batches, parallel_map(lambda b: read_numerals(pl.concat(b)), batches), strict=True
    ):
        yield from map(Numerals, *(part.reshape(len(batch), -1) for part in cells))
