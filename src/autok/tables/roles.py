"""Decide what each column is, from its name and values but never from the order of the rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from autok.read_options import DecimalMark
from autok.tables.identifiers import number_identifier
from autok.tables.numbers import Numbers, read_numbers
from autok.tables.table import Table

Role = Literal["number", "category", "id", "date", "text", "constant", "empty", "sparse"]

_STRAY_WORDS = 10  # a number column may hold more different words than this only in a tenth of its cells


@dataclass(slots=True)
class Column:
    """What one column is, and why."""

    role: Role
    reason: str
    missing: int
    numbers: Numbers | None = None  # if it can be read as numbers


def survey(table: Table, decimal: DecimalMark | None = None) -> list[Column]:
    """The role of every column."""
    numbers = read_numbers(table, range(len(table.names)), decimal)
    columns = [_by_type(table, position, numbers.pop(position)) for position in range(len(table.names))]
    if not table.origin.matrix:
        _demote_numbers(table, columns)
    return columns


def _by_type(table: Table, position: int, numbers: Numbers) -> Column:
    missing = int(np.count_nonzero(np.isnan(numbers.values)))
    if isinstance(table.cells, list):
        from autok.tables.text_roles import declared_role, text_role

        cells = table.cells[position]
        if declared := declared_role(cells):
            return Column(*declared, cells.null_count())
        if not _words_are_strays(table, position, numbers, table.n_rows - missing):
            return Column(*text_role(table.names[position], cells))
    if missing == table.n_rows:
        return Column("empty", "it has no values", missing, numbers)
    return Column("number", "it holds numbers", missing, numbers)


def _words_are_strays(table: Table, position: int, numbers: Numbers, count: int) -> bool:
    words = len(numbers.word_rows)
    if words * 9 <= count:
        return True
    if count == 0 or table.column(position).gather(numbers.word_rows).n_unique() > _STRAY_WORDS:
        return False
    # Many different numbers beside a few words, however often repeated, are measurements with gaps.
    return count >= words or len(np.unique(numbers.values)) > 2 * _STRAY_WORDS


def _demote_numbers(table: Table, columns: list[Column]) -> None:
    """Find the columns of numbers that measure nothing."""
    values = {p: c.numbers.values for p, c in enumerate(columns) if c.role == "number" and c.numbers}
    ranges = {
        position: (np.fmin.reduce(column), np.fmax.reduce(column)) for position, column in values.items()
    }
    guesses: dict[int, tuple[Role, str]] = {}
    fullest = max((table.n_rows - columns[position].missing for position in values), default=0)
    for position, (low, high) in ranges.items():
        column = columns[position]
        if low == high and np.isfinite(low):
            column.role, column.reason = "constant", "it has one value throughout"
        elif found := number_identifier(table, position, values[position], ranges):
            if found.certain:
                column.role, column.reason = found.role, found.reason
            else:
                guesses[position] = found.role, found.reason
        elif 2 * (table.n_rows - column.missing) < fullest:
            guesses[position] = "sparse", "most of its values are missing"
    if sum(column.role == "number" for column in columns) > len(guesses) or any(
        column.role == "category" for column in columns
    ):
        for position, (role, reason) in guesses.items():
            columns[position].role, columns[position].reason = role, reason
