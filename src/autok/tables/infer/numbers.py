"""Read a table's columns as numbers, settling what its decimal mark is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.read_options import DecimalMark
from autok.tables.python_columns import PythonColumns
from autok.tables.table import Table, quoted

_NO_ROWS: Ints = np.empty(0, np.int64)


@dataclass(slots=True)
class Numbers:
    """One column read as numbers."""

    values: Floats  # NaN where a cell is missing or a word
    word_rows: Ints = field(default_factory=lambda: _NO_ROWS)
    decimal: DecimalMark = "."
    doubtful_row: int | None = None  # a cell such as 1.234 that nothing in the table settles


def read_numbers(
    table: Table,
    positions: Sequence[int],
    decimal: DecimalMark | None = None,
    usual: Mapping[int, DecimalMark] | None = None,
) -> dict[int, Numbers]:
    """The columns at `positions`. `decimal` overrules what the cells show; `usual` only settles doubt."""
    if isinstance(table.cells, np.ndarray):
        cells = table.cells if table.cells.dtype.kind == "f" else table.cells.astype(np.float64)
        return {position: Numbers(cells[:, position]) for position in positions}
    if isinstance(table.cells, PythonColumns) and (plain := table.cells.numbers(positions)) is not None:
        return dict(zip(positions, map(Numbers, plain), strict=True))
    from autok.tables.infer.text_numbers import read_columns

    options, grid = table.origin.options, table.source
    parsed_with = grid.decimal if grid and "f" in grid.kinds else None
    return read_columns(
        table.cells, list(positions), options.decimal or decimal, usual or {}, options.delimiter, parsed_with
    )


def refuse_doubt(table: Table, position: int, numbers: Numbers) -> None:
    if (row := numbers.doubtful_row) is not None:
        cell = quoted(table.column(position)[row])
        reason = f"{cell} could have a decimal mark or a thousands separator; set decimal to '.' or ','"
        raise table.refusal(row, position, reason, "decimal")
