"""The user's table, with its values as they were typed."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from autok.core.positions import Positions, positions_at
from autok.errors import EmptyTableError, InputError
from autok.notes import Note
from autok.numeric.arrays import Ints
from autok.read_options import DETECT, DecimalMark, ReadOptions
from autok.tables.lazy import pl

ADDED_COLUMNS = ["cluster", "distance"]  # what an export adds to the user's columns
SCORED_COLUMNS = [*ADDED_COLUMNS, "confidence"]  # and what one of predicted rows adds
FEW_LISTED = 5  # rows or cells named in one message, which is enough to find the cause
_LONGEST_QUOTE = 60  # characters, so that a message stays about one line long


class Origin(BaseModel, frozen=True):
    """Where a table came from, as far as that bears on reading its values."""

    named: bool = True  # false when the column names are made up
    matrix: bool = False  # a plain array: every column is a measurement
    options: ReadOptions = DETECT  # the user's, with the delimiter, encoding and sheet that were found
    first_line: int | None = None  # of the first row, when each row is the next line of a file
    mixed: tuple[str, ...] = ()  # the columns of a sheet that are text because their cells' types differ


_IN_MEMORY = Origin()


class TrainingLayout(NamedTuple):
    """How the training file was laid out, for reading a file of new rows."""

    names: list[str]
    origin: Origin


UNTRAINED = TrainingLayout([], _IN_MEMORY)


@dataclass(frozen=True)
class SourceText:
    """Delimited text with as many cells in every row, kept so that they can be had again as typed."""

    text: bytes = field(repr=False)
    separator: str
    skipped_lines: int
    kinds: str  # a letter for each column: i for whole numbers, f for other numbers, t for text
    decimal: DecimalMark = "."  # in the columns of kind f
    has_line_breaks: bool = False  # inside cells

    def parse(self, positions: Sequence[int] | None = None, n_rows: int | None = None) -> list[pl.Series]:
        dtypes = {"i": pl.Int64, "f": pl.Float64, "t": pl.String}
        frame = pl.read_csv(
            self.text,
            has_header=False,
            separator=self.separator,
            skip_lines=self.skipped_lines,
            schema={str(position): dtypes[kind] for position, kind in enumerate(self.kinds)},
            columns=positions,
            n_rows=n_rows,
            decimal_comma=self.decimal == ",",
            ignore_errors=True,
            truncate_ragged_lines=False,
        )
        return frame.rechunk().get_columns()  # on all cores here, rather than column by column later

    def as_typed(self, positions: Sequence[int] | None = None, n_rows: int | None = None) -> list[pl.Series]:
        return replace(self, kinds="t" * len(self.kinds)).parse(positions, n_rows)


@dataclass(frozen=True, eq=False)
class Table:
    """Columns with distinct names, held as one array of numbers or as a polars Series each."""

    names: list[str]
    cells: NDArray[Any] | Sequence[pl.Series] = field(repr=False)
    origin: Origin
    notes: list[Note] = field(default_factory=list)
    source: SourceText | None = None  # the text that `cells` were parsed from
    sheets: Sequence[str] = ()  # those of its workbook that are visible
    positions: Positions = 0  # if it is a batch or a sample of a larger table
    sampled_share: float = 1  # of that table's rows, if it is a sample

    def __post_init__(self) -> None:
        if not self.names:
            raise InputError("the table has no columns", field="data")
        if not self.n_rows:
            raise EmptyTableError

    @property
    def n_rows(self) -> int:
        return len(self.cells if isinstance(self.cells, np.ndarray) else self.cells[0])

    def column(self, position: int) -> pl.Series:
        if not isinstance(self.cells, np.ndarray):
            return self.cells[position]
        return pl.Series(self.cells[:, position], nan_to_null=True)

    def take(self, rows: slice | Ints) -> Table:
        """Some rows, which remember their positions. A slice must have a start and no step."""
        if isinstance(rows, slice):
            positions = (
                self.positions + rows.start if isinstance(self.positions, int) else self.positions[rows]
            )
        else:
            positions = positions_at(self.positions, rows)
        if isinstance(self.cells, np.ndarray):
            cells: Any = self.cells[rows] if isinstance(rows, slice) else self.cells.take(rows, axis=0)
        else:
            cells = [column.rename("") for column in self.numbered_frame()[rows]]
        some = replace(self, cells=cells, source=None, positions=positions)
        return some.with_decimal("," if self.has_parsed_commas else None)

    def batches(self, n_rows: int) -> Iterator[Table]:
        if self.n_rows <= n_rows:
            return iter([self])
        return (self.take(slice(start, start + n_rows)) for start in range(0, self.n_rows, n_rows))

    @property
    def has_parsed_commas(self) -> bool:
        """Whether its text has decimal commas, of which its parsed numbers show nothing."""
        return self.source is not None and self.source.decimal == "," and "f" in self.source.kinds

    def as_typed(self, n_rows: int | None = None) -> Table:
        """The table, or its first `n_rows` at least, with a text file's numbers as they were typed."""
        if self.source is None:
            return self
        cells = self.source.as_typed(n_rows=min(n_rows or self.n_rows, self.n_rows))
        return replace(self, cells=cells[: len(self.names)], source=None)

    def with_decimal(self, decimal: DecimalMark | None) -> Table:
        """The table, remembering the decimal mark that the user gave for its numbers in text."""
        if decimal is None:
            return self
        options = self.origin.options.model_copy(update={"decimal": decimal})
        return replace(self, origin=self.origin.model_copy(update={"options": options}))

    def frame(self) -> pl.DataFrame:
        frame = self.numbered_frame()
        frame.columns = self.names
        return frame

    def numbered_frame(self, n_rows: int | None = None) -> pl.DataFrame:
        """A frame that is safe to query: polars would take a name such as * for a pattern."""
        names = list(map(str, range(len(self.names))))
        if isinstance(self.cells, np.ndarray):
            return pl.DataFrame(self.cells[:n_rows], schema=names, orient="row", nan_to_null=True)
        return pl.DataFrame(dict(zip(names, self.cells, strict=True))).slice(0, n_rows)

    @property
    def span(self) -> slice:
        """Where a batch lies in the whole table."""
        return slice(self.position(0), self.position(0) + self.n_rows)

    def position(self, row: int) -> int:
        """In the whole table."""
        return int(positions_at(self.positions, np.array(row)))

    def place(self, row: int) -> str:
        """How to tell the user where to find a row, given from 0."""
        row, first_line = self.position(row), self.origin.first_line
        return f"row {row + 1}" + ("" if first_line is None else f" (line {first_line + row})")

    def cell_error(self, row: int, position: int, reason: str, field: str | None = None) -> InputError:
        """The error for one cell."""
        name = self.names[position]
        message = f"{self.place(row)}, column {quoted(name)}: {reason}"
        return InputError(message, field=field, row=self.position(row) + 1, column=name)


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of tables whose columns have the same types, with their positions."""
    first = tables[0]
    positions = np.concatenate([positions_at(each.positions, np.arange(each.n_rows)) for each in tables])
    if isinstance(first.cells, np.ndarray):
        return replace(first, cells=np.concatenate([each.cells for each in tables]), positions=positions)
    columns = zip(*(each.cells for each in tables), strict=True)
    return replace(
        first, cells=[pl.concat(c, rechunk=False) for c in columns], source=None, positions=positions
    )


def quoted(text: object) -> str:
    """A user's text, short enough for a message."""
    text = str(text)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 1] + "…")


def made_up_name(position: int) -> str:
    return f"column_{position}"


def make_table(
    headers: Sequence[str | None] | None,
    cells: NDArray[Any] | Sequence[pl.Series],
    origin: Origin = _IN_MEMORY,
    notes: Sequence[Note] = (),
) -> Table:
    """A table whose blank and repeated headers are replaced by distinct names."""
    if headers is None or all(header == made_up_name(at) for at, header in enumerate(headers)):
        width = cells.shape[1] if isinstance(cells, np.ndarray) else len(cells)
        origin = origin.model_copy(update={"named": False})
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


def added_columns(names: list[str]) -> list[str]:
    """Those that an export put at the end of `names`, if it is one's header."""
    return next((added for added in (ADDED_COLUMNS, SCORED_COLUMNS) if names[-len(added) :] == added), [])


def exported_name(name: str, names: list[str], added: list[str]) -> str:
    """A column's name in an export, where the user's own has to make way for one that is `added`."""
    if name in added:
        while name in names:
            name += "_original"
    return name


def clean_name(header: str) -> str:
    return unicodedata.normalize("NFC", " ".join(header.split()))


def folded(name: str) -> str:
    """What is left of a name when case, spaces and underscores are ignored."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def listed(names: Sequence[Any] | Ints, most: int = 8, show: Callable[[Any], str] = quoted) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(show, names[:most])) + more
