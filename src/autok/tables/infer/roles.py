"""Decide what each column is, from its name and values but never from the order of the rows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from autok.read_options import DecimalMark
from autok.tables.infer.identifiers import Inference, Range, Role, infer_number_role
from autok.tables.infer.numbers import Numbers, read_numbers
from autok.tables.infer.text_roles import DATES, infer_text_role, is_declared_text
from autok.tables.lazy import pl
from autok.tables.table import ADDED_COLUMNS, Table

_FEW_WORDS = 10  # different ones among numbers, such as "unknown" and "refused"
_NUMBERS_TO_A_WORD = 4  # with so many, any words among them are taken for mistakes
_MANY_ROWS, _SAMPLED_ROWS = 20_000, 1000  # from so many rows, trying a sample first saves time
_WORD_SHARE = 0.9  # of the sample; far above the half that a number column may have, so chance cannot mislead


@dataclass(slots=True)
class Column:
    """What one column is, and why."""

    role: Role
    reason: str
    missing: int
    numbers: Numbers | None = None  # unless clustering it means taking it as a category


def infer_roles(table: Table, decimal: DecimalMark | None = None) -> list[Column]:
    """The role of every column. A plain array is taken as it is, unread."""
    if table.origin.matrix:
        numbers = read_numbers(table, range(len(table.names)))
        return [Column("number", "it holds numbers", 0, column) for column in numbers.values()]
    columns, ranges = _by_type(table, decimal)
    fullest = table.n_rows - min((columns[position].missing for position in ranges), default=0)
    guesses = {}
    for position, (low, high) in ranges.items():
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
    if table.names[-2:] == ADDED_COLUMNS and len(columns) > 2:
        for position in (len(columns) - 2, len(columns) - 1):
            guesses[position] = Inference("result", "it is the result of an earlier clustering")
    if any(column.role in ("number", "category") and p not in guesses for p, column in enumerate(columns)):
        for position, inferred in guesses.items():
            _apply(inferred, columns[position])
    return columns


def _apply(inferred: Inference, column: Column) -> None:
    column.role, column.reason = inferred.role, inferred.reason
    if inferred.role == "category":
        column.numbers = None


def _by_type(table: Table, decimal: DecimalMark | None) -> tuple[list[Column], dict[int, Range]]:
    """Every column by what it holds, and the range of each that holds numbers."""
    columns, ranges = [], {}
    positions = range(len(table.names))
    found = read_numbers(table, [p for p in positions if not _is_plainly_text(table, p)], decimal)
    extremes = _extremes(table, found)
    for position in positions:
        if position not in found:
            columns.append(_text_column(table, position))
            continue
        numbers, (low, high), missing = found[position], extremes[position], 0
        if np.isnan(low):
            low, high = np.fmin.reduce(numbers.values), np.fmax.reduce(numbers.values)
            missing = int(np.count_nonzero(np.isnan(numbers.values)))
        if column := _as_text(table, position, numbers, missing):
            columns.append(column)
        elif missing == table.n_rows:
            columns.append(Column("empty", "it has no values", missing, numbers))
        else:
            doubt = "" if numbers.ambiguous_row is None else ", but decimal must say what their mark is"
            columns.append(Column("number", f"it holds numbers{doubt}", missing, numbers))
            ranges[position] = float(low), float(high)
    return columns, ranges


def _extremes(table: Table, found: dict[int, Numbers]) -> dict[int, Range]:
    """NaN for a column with gaps."""
    if isinstance(table.cells, np.ndarray):  # its columns are strided, and slow to take one by one
        lows, highs = table.cells.min(axis=0).tolist(), table.cells.max(axis=0).tolist()
        return dict(enumerate(zip(lows, highs, strict=True)))
    return {position: (numbers.values.min(), numbers.values.max()) for position, numbers in found.items()}


def _is_plainly_text(table: Table, position: int) -> bool:
    """Whether a long column is so far from holding numbers that its cells need not all be tried as such."""
    if table.n_rows < _MANY_ROWS or isinstance(table.cells, np.ndarray):
        return False
    if (cells := table.column(position)).dtype.to_python() is not str:
        return False
    sample = cells.gather(np.random.default_rng(0).integers(0, len(cells), _SAMPLED_ROWS))
    words = sample.gather(_read_alone(table, sample).word_rows)
    if len(words) < _WORD_SHARE * _SAMPLED_ROWS:
        return False
    return words.n_unique() > _FEW_WORDS or bool(np.isnan(_read_alone(table, cells.unique()).values).all())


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
    return (
        _text_column(table, position) if declared or not _holds_measurements(cells, numbers, count) else None
    )


def _text_column(table: Table, position: int) -> Column:
    inferred, missing = infer_text_role(table.names[position], table.column(position))
    return Column(inferred.role, inferred.reason, missing)


def _holds_measurements(cells: pl.Series, numbers: Numbers, count: int) -> bool:
    """Whether a column with `count` numbers is one of measurements, rather than of codes or sizes."""
    words = len(numbers.word_rows)
    if _NUMBERS_TO_A_WORD * words <= count or (
        words <= count and (numbers.values > np.floor(numbers.values)).any()
    ):
        return True
    # A word such as "unknown" may fill most of a column, if the numbers beside it are varied.
    varied = words <= count or (count > 0 and len(np.unique(numbers.values)) > 2 * _FEW_WORDS)
    return varied and cells.gather(numbers.word_rows).n_unique() <= _FEW_WORDS
