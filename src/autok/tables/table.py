"""The user's table, with its values as they were typed."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from autok.errors import InputError
from autok.notes import Note
from autok.read_options import DETECT, DecimalMark, ReadOptions
from autok.tables.python_columns import PythonColumns

if TYPE_CHECKING:
    import polars as pl

    from autok.tables.read.csv.grid import Grid


class Origin(BaseModel, frozen=True):
    """Where a table came from, as far as that bears on reading its values."""

    named: bool = True  # false when the column names are made up
    matrix: bool = False  # a plain array: every column is a measurement
    options: ReadOptions = (
        DETECT  # as the user gave them, with the delimiter, encoding and sheet that were found
    )
    first_line: int | None = None  # of the first row, when each row is the next line of a file


_IN_MEMORY = Origin()
_UNNAMED = Origin(named=False)


class TrainingLayout(NamedTuple):
    """How the training file was laid out, for reading a file of new rows."""

    names: list[str]
    origin: Origin


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with distinct names, held as one array of numbers or as a polars Series each."""

    names: list[str]
    cells: "NDArray[Any] | Sequence[pl.Series]" = field(repr=False)
    origin: Origin
    notes: list[Note] = field(default_factory=list)
    source: "Grid | None" = None  # the text that `cells` were parsed from

    def __post_init__(self) -> None:
        if not self.names:
            raise InputError("the table has no columns", field="data")
        if not self.n_rows:
            raise InputError("the table has no rows", field="data")

    @property
    def n_rows(self) -> int:
        if isinstance(self.cells, PythonColumns):
            return len(self.cells.columns[0])
        return len(self.cells if isinstance(self.cells, np.ndarray) else self.cells[0])

    def column(self, position: int) -> "pl.Series":
        if not isinstance(self.cells, np.ndarray):
            return self.cells[position]
        import polars as pl

        return pl.Series(self.cells[:, position], nan_to_null=True)

    def as_typed(self, n_rows: int | None = None) -> "Table":
        """The table, or its first `n_rows` at least, with a text file's numbers as they were typed."""
        if self.source is None:
            return self
        cells = self.source.as_typed(n_rows=min(n_rows or self.n_rows, self.n_rows))
        return replace(self, cells=cells[: len(self.names)], source=None)

    def with_decimal(self, decimal: DecimalMark | None) -> "Table":
        """The table, remembering the decimal mark that the user gave for its numbers in text."""
        if decimal is None:
            return self
        options = self.origin.options.model_copy(update={"decimal": decimal})
        return replace(self, origin=self.origin.model_copy(update={"options": options}))

    def frame(self) -> "pl.DataFrame":
        frame = self.numbered_frame()
        frame.columns = self.names
        return frame

    def numbered_frame(self, n_rows: int | None = None) -> "pl.DataFrame":
        """A frame that is safe to query: polars would take a name such as * for a pattern."""
        import polars as pl

        names = list(map(str, range(len(self.names))))
        if isinstance(self.cells, np.ndarray):
            return pl.DataFrame(self.cells[:n_rows], schema=names, orient="row", nan_to_null=True)
        return pl.DataFrame(dict(zip(names, self.cells, strict=True))).slice(0, n_rows)

    def place(self, row: int) -> str:
        """How to tell the user where to find a row, given from 0."""
        first_line = self.origin.first_line
        return f"row {row + 1}" + ("" if first_line is None else f" (line {first_line + row})")

    def refusal(self, row: int, position: int, reason: str, field: str | None = None) -> InputError:
        """The error for one cell."""
        name = self.names[position]
        message = f"{self.place(row)}, column {quoted(name)}: {reason}"
        return InputError(message, field=field, row=row + 1, column=name)


def quoted(text: object) -> str:
    """A user's text, short enough for a message."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:59] + "…")


def made_up_name(position: int) -> str:
    return f"column_{position}"


def make_table(
    headers: Sequence[str | None] | None,
    cells: "NDArray[Any] | Sequence[pl.Series]",
    origin: Origin = _IN_MEMORY,
    notes: Sequence[Note] = (),
) -> Table:
    """A table whose blank and repeated headers are replaced by distinct names."""
    if headers is None or all(header == made_up_name(at) for at, header in enumerate(headers)):
        width = cells.shape[1] if isinstance(cells, np.ndarray) else len(cells)
        origin = _UNNAMED if origin is _IN_MEMORY else origin.model_copy(update={"named": False})
        return Table(list(map(made_up_name, range(width))), cells, origin, list(notes))
    names = [clean_name(header or "") or made_up_name(position) for position, header in enumerate(headers)]
    if len(set(names)) == len(names):
        return Table(names, cells, origin, list(notes))
    taken, copies, renamed = set(names), dict.fromkeys(names, 0), []
    for position, name in enumerate(names):
        copies[name] += 1
        if copies[name] > 1:
            while f"{name}_{copies[name]}" in taken:
                copies[name] += 1
            names[position] = f"{name}_{copies[name]}"
            taken.add(names[position])
            renamed.append(names[position])
    note = Note(
        code="columns_renamed", message=f"Columns that repeat a name were numbered: {listed(renamed)}."
    )
    return Table(names, cells, origin, [*notes, note])


def clean_name(header: str) -> str:
    return unicodedata.normalize("NFC", " ".join(header.split()))


def folded(name: str) -> str:
    """What is left of a name when case, spaces and underscores are ignored."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def listed(names: Sequence[str], most: int = 8) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, names[:most])) + more
