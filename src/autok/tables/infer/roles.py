"""Decide what each column is, from its name and values but never from the order of the rows."""

from __future__ import annotations

from collections.abc import Container, Mapping
from dataclasses import replace

import numpy as np

from autok.numeric.parallel import map_columns
from autok.read_options import DecimalMark
from autok.spec import StatedRole
from autok.tables.infer.column import CATEGORICAL, Column
from autok.tables.infer.extremes import extremes, stated_extremes
from autok.tables.infer.identifiers import Inference, Range, infer_number_role
from autok.tables.infer.missing_codes import find_codes, without_codes
from autok.tables.infer.numbers import Numbers, read_numbers
from autok.tables.infer.numerals import LETTERED
from autok.tables.infer.scales import NUMBERED
from autok.tables.infer.stated_roles import with_stated_role
from autok.tables.infer.text_roles import DATES, is_declared_text, text_column
from autok.tables.lazy import pl
from autok.tables.table import Table, added_columns

_FEW_WORDS = 10  # different ones among numbers, such as "unknown" and "refused"
_NUMBERS_TO_A_WORD = 4  # with so many, any words among them are taken for mistakes
_MANY_ROWS, _SAMPLED_ROWS = 20_000, 1000  # from so many rows, trying a sample first saves time
# So many words, and such a share of the sample's values: far above the half that a number column may have.
_SAMPLED_WORDS, _WORD_SHARE = 100, 0.9


def infer_roles(
    table: Table,
    decimal: DecimalMark | None = None,
    stated: Mapping[int, StatedRole] | None = None,
    literal: Container[int] = (),
) -> list[Column]:
    """The role of every column, unless it is `stated`. No number in a `literal` one means "missing"."""
    stated = stated or {}
    columns, ranges = _by_type(table, decimal, {p for p, role in stated.items() if role == "number"})
    for position, (low, high) in ranges.items():
        if position not in literal:
            ranges[position] = _take_out_codes(table.names[position], columns[position], low, high)
    guesses = {} if table.origin.matrix else _examine_numbers(table, columns, ranges, stated)
    for position, role in stated.items():
        columns[position] = with_stated_role(table, position, columns[position], role)
        guesses.pop(position, None)
    others = [column for position, column in enumerate(columns) if position not in guesses]
    if any(column.role in ("number", *CATEGORICAL) or column.is_prose for column in others):
        for position, inferred in guesses.items():
            _apply(inferred, columns[position])
    return columns


def _take_out_codes(name: str, column: Column, low: float, high: float) -> Range:
    """Make a column's codes for "missing" into gaps, and give the range of what is left."""
    assert column.numbers is not None
    if not (found := find_codes(name, column.numbers.values, low, high)):
        return low, high
    values = without_codes(column.numbers.values, found.codes, found.fill_bound)
    column.numbers, column.codes = replace(column.numbers, values=values), found
    column.missing = int(np.count_nonzero(np.isnan(values)))
    column.reason += f", among which {found} must mean missing"
    return stated_extremes(values)


def _examine_numbers(
    table: Table, columns: list[Column], ranges: dict[int, Range], stated: Container[int]
) -> dict[int, Inference]:
    """Give their roles to the number columns that are surely no measurements, and return the guesses."""
    fullest = table.n_rows - min((columns[position].missing for position in ranges), default=0)
    guesses = {}
    for position, (low, high) in ranges.items():
        if position in stated:
            continue
        column = columns[position]
        assert column.numbers is not None
        inferred = infer_number_role(table, position, column.numbers.values, ranges)
        if low == high and np.isfinite(low):
            inferred = Inference("constant", "it has one value throughout")
        elif inferred is None and 2 * (table.n_rows - column.missing) < fullest:
            inferred = Inference("sparse", "most of its values are missing", certain=False)
        if inferred and inferred.certain:
            _apply(inferred, column)
        elif inferred:
            guesses[position] = inferred
    if own := len(columns) - len(added_columns(table.names)):
        for position in range(own, len(columns)):
            guesses[position] = Inference("result", "it is the result of an earlier clustering")
    return guesses


def _apply(inferred: Inference, column: Column) -> None:
    column.role, column.reason = inferred.role, inferred.reason
    if inferred.role == "category":
        column.numbers = None


def _by_type(
    table: Table, decimal: DecimalMark | None, as_numbers: set[int]
) -> tuple[list[Column], dict[int, Range]]:
    """Every column by what it holds, and the range of each that holds numbers."""
    columns, ranges = [], {}
    positions = range(len(table.names))
    texts = map_columns(lambda p: None if p in as_numbers else _plain_text(table, p), positions, table.n_rows)
    found = read_numbers(table, [p for p in positions if texts[p] is None], decimal)
    ends = extremes(table, found)
    for position in positions:
        if position not in found:
            columns.append(texts[position] or _text_column(table, position))
            continue
        numbers, (low, high), missing = found[position], ends[position], 0
        if np.isnan(low):
            low, high = stated_extremes(numbers.values)
            missing = int(np.count_nonzero(np.isnan(numbers.values)))
        column = _as_text(table, position, numbers, missing)
        if column and not (position in as_numbers and missing < table.n_rows):
            columns.append(column)
        elif missing == table.n_rows and not table.origin.matrix:
            columns.append(Column("empty", "it has no values", missing, numbers))
        else:
            doubt = "" if numbers.ambiguous_row is None else ", but decimal must say what their mark is"
            columns.append(Column("number", f"it holds numbers{doubt}", missing, numbers))
            ranges[position] = low, high
    return columns, ranges


def _plain_text(table: Table, position: int) -> Column | None:
    """A long column that is so far from holding numbers that its cells need not all be tried as such."""
    if table.n_rows < _MANY_ROWS or isinstance(table.cells, np.ndarray):
        return None
    if (cells := table.column(position)).dtype.to_python() is not str:
        return None
    sample = cells.gather(np.random.default_rng(0).integers(0, len(cells), _SAMPLED_ROWS))
    read = _read_alone(table, sample)
    words, numbers = sample.gather(read.word_rows), np.count_nonzero(~np.isnan(read.values))
    if len(words) < max(_SAMPLED_WORDS, _WORD_SHARE * (len(words) + numbers)):
        return None
    column = _text_column(table, position)
    if words.n_unique() > _FEW_WORDS:
        return column
    counted = dict(column.levels.cells if column.levels else ())
    distinct = (
        pl.Series([*counted], dtype=cells.dtype) if sum(counted.values()) == len(cells) else cells.unique()
    )
    return column if np.isnan(_read_alone(table, distinct).values).all() else None


def _read_alone(table: Table, cells: pl.Series) -> Numbers:
    return read_numbers(Table(["cells"], [cells], table.origin), [0])[0]


def _as_text(table: Table, position: int, numbers: Numbers, missing: int) -> Column | None:
    """The column as dates or text, unless it holds measurements."""
    if isinstance(table.cells, np.ndarray):
        return None
    cells, count = table.column(position), table.n_rows - missing
    if cells.dtype.is_temporal():
        return Column(DATES.role, DATES.reason, cells.null_count())
    declared = is_declared_text(cells) and count + len(numbers.word_rows)
    if declared or not _holds_measurements(cells, numbers, count):
        return _text_column(table, position)
    # A rating may have words at its ends only, as in `1 - Poor`, `2`, `3`.
    words = cells.gather(numbers.word_rows).unique() if len(numbers.word_rows) else ()
    if len(words) <= _FEW_WORDS and any(NUMBERED.fullmatch(word.strip()) for word in words):
        column = _text_column(table, position)
        return column if column.scale else None
    return None


def _text_column(table: Table, position: int) -> Column:
    return text_column(table.names[position], table.column(position))


def _are_lettered_codes(cells: pl.Series, numbers: Numbers) -> bool:
    """Whether the likes of 12B are seats or sizes: other letters occur too, or there are few values."""
    others = cells.gather(numbers.word_rows).str.strip_chars().str.contains(LETTERED).sum()
    if _NUMBERS_TO_A_WORD * others > len(numbers.lettered_rows):
        return True
    are_most = 2 * len(numbers.lettered_rows) > np.count_nonzero(~np.isnan(numbers.values))
    return bool(are_most) and cells.n_unique() <= min(_FEW_WORDS, len(cells) / 2)


def _holds_measurements(cells: pl.Series, numbers: Numbers, count: int) -> bool:
    """Whether a column with `count` numbers is one of measurements, rather than of codes or sizes."""
    words, lettered = len(numbers.word_rows), len(numbers.lettered_rows)
    if lettered and _are_lettered_codes(cells, numbers):
        words, count = words + lettered, count - lettered
    if _NUMBERS_TO_A_WORD * words <= count or (
        words <= count and (numbers.values > np.floor(numbers.values)).any()
    ):
        return True
    # A word such as "unknown" may fill most of a column, if the numbers beside it are varied.
    varied = words <= count or (count > 0 and len(np.unique(numbers.values)) > 2 * _FEW_WORDS)
    return varied and cells.gather(numbers.word_rows).n_unique() <= _FEW_WORDS
