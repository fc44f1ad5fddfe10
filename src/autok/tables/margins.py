"""Take off what spreadsheets leave round a table: empty columns to its right and a row of totals below."""

import re
from dataclasses import replace

import numpy as np

from autok.notes import Note
from autok.tables.numbers import read_numbers
from autok.tables.table import Table, made_up_name

_TOTAL = re.compile(r"(?i)\s*(grand )?(totals?|totale|sum|summe|gesamt|somme|totaal|итого|合計|合计):?\s*")


def without_margins(table: Table) -> Table:
    width = len(table.names)
    while width > 1 and table.names[width - 1] == made_up_name(width - 1) and _is_empty(table, width - 1):
        width -= 1
    # A headerless row or two may just lack their last values.
    if width < len(table.names) and (table.origin.named or table.n_rows > 2):
        table = _cut(table, table.n_rows, width)
    if not _ends_in_totals(table):
        return table
    note = Note(code="totals_skipped", message=f"The totals in {table.place(table.n_rows - 1)} were skipped.")
    return replace(_cut(table, table.n_rows - 1, len(table.names)), notes=[*table.notes, note])


def _is_empty(table: Table, position: int) -> bool:
    return table.column(position).null_count() == table.n_rows


def _cut(table: Table, n_rows: int, width: int) -> Table:
    columns = [table.column(position).head(n_rows) for position in range(width)]
    return replace(table, names=table.names[:width], cells=columns)


def _ends_in_totals(table: Table) -> bool:
    """The last row says so, and some column bears it out."""
    labels = [table.column(position)[-1] for position in range(min(3, len(table.names)))]
    if table.n_rows < 3 or not any(_TOTAL.fullmatch(str(label)) for label in labels):
        return False
    columns = [numbers.values for numbers in read_numbers(table, range(len(table.names))).values()]
    with np.errstate(all="ignore"):
        return any(
            values[-1] and np.isclose(np.nansum(values[:-1]), values[-1], rtol=0.005) for values in columns
        )
