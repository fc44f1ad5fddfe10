"""Read a table's columns as numbers, settling what its decimal mark is."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.parallel import parallel_map
from autok.read_options import DecimalMark
from autok.tables.infer.numerals import WITH_UNIT, Numerals, read_numerals
from autok.tables.lazy import pl
from autok.tables.table import Table, quoted

_NO_ROWS: Ints = np.empty(0, np.int64)
_BATCH_CELLS = 2**18  # columns are read many at a time, so that wide tables cost no more than long ones
_UNIT_PROBES = 5  # a unit that most cells have shows in one of so many
_OPEN_DELIMITERS = (";", "tab")  # files with these are written with either decimal mark


@dataclass(slots=True)
class Numbers:
    """One column read as numbers."""

    values: Floats  # NaN where a cell is missing or a word
    word_rows: Ints = field(default_factory=lambda: _NO_ROWS)
    decimal: DecimalMark = "."
    ambiguous_row: int | None = None  # a cell such as 1.234 that nothing in the table settles
    lettered_rows: Ints = field(default_factory=lambda: _NO_ROWS)  # such as 12B, read as numbers


def read_numbers(
    table: Table,
    positions: Sequence[int],
    decimal: DecimalMark | None = None,
    usual: Mapping[int, DecimalMark] | None = None,
) -> dict[int, Numbers]:
    """The columns at `positions`. `decimal` overrules the cells; `usual` decides where they cannot."""
    if isinstance(table.cells, np.ndarray):
        cells = table.cells if table.cells.dtype.kind == "f" else table.cells.astype(np.float64)
        return {position: Numbers(cells[:, position]) for position in positions}
    numbers, texts = {}, {}
    for position in positions:
        column = table.cells[position]
        if (dtype := column.dtype).is_numeric() or dtype == pl.Boolean:
            numbers[position] = Numbers(column.cast(pl.Float64).to_numpy())
        elif dtype.is_temporal():
            numbers[position] = Numbers(np.full(len(column), np.nan))
        else:
            texts[position] = _without_unit(column if dtype == pl.String else column.cast(pl.String))
    numerals = dict(zip(texts, _read_all(list(texts.values()), table.n_rows), strict=True))
    shown = {position: _mark_shown(column) for position, column in numerals.items()}
    parsed_with = table.source.decimal if table.source and "f" in table.source.kinds else None
    marks = {*shown.values(), parsed_with} - {None}
    decimal, delimiter = table.origin.options.decimal or decimal, table.origin.options.delimiter
    of_table = marks.pop() if len(marks) == 1 else None
    if table.source and of_table:  # new rows are read with the mark that these columns were parsed with
        for parsed in numbers.values():
            parsed.decimal = of_table
    unsettled = {}
    for position, read in numerals.items():
        mark = decimal or shown[position] or (usual or {}).get(position) or of_table
        values = read.with_comma if mark == "," else read.with_point
        numbers[position] = Numbers(
            values, np.flatnonzero(read.is_word), mark or ".", None, np.flatnonzero(read.is_lettered)
        )
        if mark is None and (differs := read.with_point != read.with_comma).any():
            unsettled[position] = differs & ~np.isnan(values)
    all_read = len(numerals) == len(numbers)
    # Programs print every number with three decimals; counts in thousands have other numbers beside them.
    if delimiter == "tab" and all_read and len(unsettled) > 1 and _all_ambiguous(numerals, "."):
        return numbers
    # In other files 1,234 is over a thousand, unless the table holds nothing else.
    if delimiter in _OPEN_DELIMITERS or (all_read and _all_ambiguous(numerals, ",")):
        for position, ambiguous in unsettled.items():
            if ambiguous.any():
                numbers[position].ambiguous_row = int(ambiguous.argmax())
    return numbers


def refuse_ambiguous(table: Table, position: int, numbers: Numbers) -> None:
    if (row := numbers.ambiguous_row) is not None:
        cell = quoted(table.column(position)[row])
        reason = f"{cell} could have a decimal mark or a thousands separator; set decimal to '.' or ','"
        raise table.cell_error(row, position, reason, "decimal")


def _all_ambiguous(numerals: Mapping[int, Numerals], mark: DecimalMark) -> bool:
    """Whether every number is like 1.234, with `mark` for the point."""
    differs = np.greater_equal if mark == "." else np.less_equal
    return not any(differs(abs(read.with_point), abs(read.with_comma)).any() for read in numerals.values())


def _without_unit(column: pl.Series) -> pl.Series:
    """Take off a unit that most cells end in. A cell with any other unit stays a word."""
    for row in range(0, len(column), 1 + len(column) // _UNIT_PROBES):
        if found := WITH_UNIT.fullmatch(column[row] or ""):
            suffix = rf"([0-9]) ?{re.escape(found[1])}$".replace(r"\ ", " ")
            if 2 * column.str.contains(suffix).sum() > column.str.contains("[0-9]").sum():
                # Beside another unit, s is seconds and not a flag.
                return column.str.replace(suffix, "${1}").str.replace(" s$", " sec")
    return column


def _mark_shown(column: Numerals) -> DecimalMark | None:
    points, commas = np.count_nonzero(column.shows_point), np.count_nonzero(column.shows_comma)
    return None if points == commas else "." if points > commas else ","


def _read_all(texts: list[pl.Series], n_rows: int) -> Iterator[Numerals]:
    step = max(1, _BATCH_CELLS // n_rows)
    batches = [pl.concat(texts[start : start + step], rechunk=True) for start in range(0, len(texts), step)]
    for cells in parallel_map(read_numerals, batches):
        yield from map(Numerals, *(part.reshape(-1, n_rows) for part in cells))
