"""Decide what each column is, from its name and values but never from the order of the rows."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from autok.read_options import DecimalMark
from autok.tables.export import ADDED_COLUMNS
from autok.tables.identifiers import Range, Role, Verdict, number_verdict
from autok.tables.numbers import Numbers, read_numbers
from autok.tables.table import Table

if TYPE_CHECKING:
    import polars as pl

_FEW_WORDS = 10


@dataclass(slots=True)
class Column:
    """What one column is, and why."""

    role: Role
    reason: str
    missing: int
    numbers: Numbers | None = None  # unless clustering it means taking it as a category


def survey(table: Table, decimal: DecimalMark | None = None) -> list[Column]:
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
        verdict = number_verdict(table, position, column.numbers.values, ranges)
        if low == high and np.isfinite(low):
            verdict = Verdict("constant", "it has one value throughout")
        elif verdict is None and 2 * (table.n_rows - column.missing) < fullest:
            verdict = Verdict("sparse", "most of its values are missing", certain=False)
        if verdict and verdict.certain:
            _apply(verdict, column)
        elif verdict:
            guesses[position] = verdict
    if table.names[-2:] == ADDED_COLUMNS and len(columns) > 2:
        for position in (len(columns) - 2, len(columns) - 1):
            guesses[position] = Verdict("result", "it is the result of an earlier clustering")
    if any(column.role in ("number", "category") and p not in guesses for p, column in enumerate(columns)):
        for position, verdict in guesses.items():
            _apply(verdict, columns[position])
    return columns


def _apply(verdict: Verdict, column: Column) -> None:
    column.role, column.reason = verdict.role, verdict.reason
    if verdict.role == "category":
        column.numbers = None


def _by_type(table: Table, decimal: DecimalMark | None) -> tuple[list[Column], dict[int, Range]]:
    """Every column by what it holds, and the range of each that holds numbers."""
    columns, ranges = [], {}
    found = read_numbers(table, range(len(table.names)), decimal)
    extremes = _extremes(table, found)
    for position in range(len(table.names)):
        numbers, (low, high), missing = found[position], extremes[position], 0
        if np.isnan(low):
            low, high = np.fmin.reduce(numbers.values), np.fmax.reduce(numbers.values)
            missing = int(np.count_nonzero(np.isnan(numbers.values)))
        if not isinstance(table.cells, np.ndarray) and (
            column := _as_text(table, position, numbers, missing)
        ):
            columns.append(column)
        elif missing == table.n_rows:
            columns.append(Column("empty", "it has no values", missing, numbers))
        else:
            doubt = "" if numbers.doubtful_row is None else ", but decimal must say what their mark is"
            columns.append(Column("number", f"it holds numbers{doubt}", missing, numbers))
            ranges[position] = float(low), float(high)
    return columns, ranges


def _extremes(table: Table, found: dict[int, Numbers]) -> list[Range]:
    """NaN for a column with gaps."""
    if isinstance(table.cells, np.ndarray):  # its columns are strided, and slow to take one by one
        return list(zip(table.cells.min(axis=0).tolist(), table.cells.max(axis=0).tolist(), strict=True))
    return [(found[position].values.min(), found[position].values.max()) for position in range(len(found))]


def _as_text(table: Table, position: int, numbers: Numbers, missing: int) -> Column | None:
    from autok.tables.text_roles import DATES, is_declared_text, text_verdict

    cells, count = table.column(position), table.n_rows - missing
    if cells.dtype.is_temporal():
        return Column(DATES.role, DATES.reason, cells.null_count())
    if not (is_declared_text(cells) and count + len(numbers.word_rows)) and _words_are_strays(
        cells, numbers, count
    ):
        return None
    verdict, missing = text_verdict(table.names[position], cells)
    return Column(verdict.role, verdict.reason, missing)


def _words_are_strays(cells: "pl.Series", numbers: Numbers, count: int) -> bool:
    """Whether a column with `count` numbers is one of measurements, rather than of codes or sizes."""
    words = len(numbers.word_rows)
    if 4 * words <= count or (words <= count and (numbers.values > np.floor(numbers.values)).any()):
        return True
    # A word such as "unknown" may fill most of a column, if the numbers beside it are varied.
    varied = words <= count or (count > 0 and len(np.unique(numbers.values)) > 2 * _FEW_WORDS)
    return varied and cells.gather(numbers.word_rows).n_unique() <= _FEW_WORDS
