"""The columns that all files of a source share, each with one type."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Self

import polars as pl

from autok.errors import InputError
from autok.numeric.packing import as_bytes
from autok.read_options import DecimalMark
from autok.tables.infer.numbers import read_numbers
from autok.tables.table import Origin, Table, listed, made_up_name, quoted
from autok.tables.write.typed_cells import written_types

_TEXTS = (pl.String, pl.Categorical, pl.Enum)
_TIME_UNITS = ["ms", "us", "ns"]

Constants = Mapping[str, int | str | None]
"""The columns that the names of a file's folders give, as in year=2026."""


def _write_types(types: list[pl.DataType]) -> bytes:
    return pl.DataFrame(schema={str(at): dtype for at, dtype in enumerate(types)}).write_ipc(None).getvalue()


Types = Annotated[list[pl.DataType], as_bytes(_write_types, lambda stored: pl.read_ipc(stored).dtypes)]


@dataclass(frozen=True)
class Schema:
    """A text file has no types, so a column is read as text unless every block has plain numbers in it."""

    names: list[str]
    origin: Origin
    read: Types
    written: Types
    commas: list[str]  # the columns that show a decimal comma somewhere, as a batch might not

    @classmethod
    def of(cls, table: Table, constants: Constants) -> Self:
        read = written = [table.column(position).dtype for position in range(len(table.names))]
        commas = []
        if _is_untyped(table.origin):
            written = written_types(table.with_decimal("," if table.has_parsed_commas else None))
            read = [
                pl.String() if kept == pl.String or (table.has_parsed_commas and own == pl.Float64) else own
                for own, kept in zip(read, written, strict=True)
            ]
            fractions = read_numbers(table, [at for at, kept in enumerate(written) if kept.is_float()])
            commas = [table.names[at] for at, each in fractions.items() if each.decimal == ","]
        implied = _implied_columns(table, constants)
        types = [column.dtype for column in implied.values()]
        return cls([*table.names, *implied], table.origin, read + types, written + types, commas)

    def joined(self, other: Self) -> Self:
        """Raises an `InputError` that says how the columns of `other` differ."""
        self._check_names(other.names)
        places = {name: place for place, name in enumerate(other.names)}
        is_untyped = _is_untyped(self.origin) or _is_untyped(other.origin)
        read, written = [], []
        for name, own, kept in zip(self.names, self.read, self.written, strict=True):
            theirs = other.read[places[name]]
            if (common := _common_type(own, theirs)) is None and not is_untyped:
                raise InputError(f"its column {quoted(name)} is of the type {theirs}, not {own}")
            read.append(common or pl.String())
            written.append(_common_type(kept, other.written[places[name]]) or pl.String())
        origin = self.origin.model_copy(update={"first_line": None})
        return type(self)(self.names, origin, read, written, sorted({*self.commas, *other.commas}))

    def without_empty_columns(self) -> Self:
        """Less those that every block has left out, as an upload would."""
        if not _is_untyped(self.origin):
            return self
        kept = [
            at for at, name in enumerate(self.names) if name != made_up_name(at) or self.read[at] != pl.Null
        ]
        names, read, written = ([each[at] for at in kept] for each in (self.names, self.read, self.written))
        return replace(self, names=names, read=read, written=written)  # type: ignore[arg-type]

    def conform(self, table: Table, constants: Constants, first_row: int) -> Table:
        wanted = dict(zip(self.names, self.read, strict=True))
        columns = {name: table.column(at) for at, name in enumerate(table.names)}
        if source := table.source:  # numbers that must be text are taken as they were typed
            parsed = {
                name: at
                for at, name in enumerate(table.names)
                if source.kinds[at] != "t" and wanted.get(name) == pl.String
            }
            typed = source.as_typed(list(parsed.values()), table.n_rows) if parsed else []
            columns.update(zip(parsed, typed, strict=True))
        for name, cell in _implied_columns(table, constants).items():
            if name in wanted:
                columns[name] = cell.new_from_index(0, table.n_rows)
        self._check_names(columns)
        cells = [_cast(name, columns[name], dtype) for name, dtype in wanted.items()]
        return Table(self.names, cells, self.origin, positions=first_row)

    def to_write(self, table: Table) -> Table:
        """A conformed table, with the numbers that it holds as text made numbers."""
        columns = list(table.cells)
        pairs = enumerate(zip(self.read, self.written, strict=True))
        texts = {at: kept for at, (own, kept) in pairs if own == pl.String and kept.is_numeric()}
        usual: dict[int, DecimalMark] = {at: "," if self.names[at] in self.commas else "." for at in texts}
        fractions = read_numbers(table, [at for at, kept in texts.items() if kept.is_float()], usual=usual)
        for at, kept in texts.items():
            cells = pl.Series(fractions[at].values, nan_to_null=True) if at in fractions else columns[at]
            columns[at] = cells.cast(kept, strict=False)
        return replace(table, cells=columns)

    def _check_names(self, names: Collection[str]) -> None:
        """Their order may differ."""
        found = set(names)
        if lacking := [name for name in self.names if name not in found]:
            raise InputError(f"it lacks the column{'s' * (len(lacking) > 1)} {listed(lacking)}")
        if extra := sorted(found.difference(self.names)):
            raise InputError(f"it also has the column{'s' * (len(extra) > 1)} {listed(extra)}")


def _is_untyped(origin: Origin) -> bool:
    return bool(origin.options.delimiter or origin.options.sheet)


def _implied_columns(table: Table, constants: Constants) -> dict[str, pl.Series]:
    """One cell of each: the last columns of a text, if they were left out as empty, and the `constants`."""
    empty = range(len(table.names), len(table.source.kinds) if table.source else 0)
    values = {**dict.fromkeys(map(made_up_name, empty)), **constants}
    return {name: pl.Series([value]) for name, value in values.items() if name not in table.names}


def _common_type(first: pl.DataType, second: pl.DataType) -> pl.DataType | None:
    if first == second or second == pl.Null:
        return first
    if first == pl.Null:
        return second
    if isinstance(first, _TEXTS) and isinstance(second, _TEXTS):
        return pl.String()
    if isinstance(first, pl.Datetime) and isinstance(second, pl.Datetime):
        finer = max(first, second, key=lambda each: _TIME_UNITS.index(each.time_unit))
        return finer if first.time_zone == second.time_zone else None
    if first.is_numeric() and second.is_numeric():
        frames = [pl.DataFrame(schema={"cells": dtype}) for dtype in (first, second)]
        common = pl.concat(frames, how="vertical_relaxed").dtypes[0]
        return pl.Decimal(20, 0) if common == pl.Int128 else common  # Arrow has no such integers
    return None


def _cast(name: str, column: pl.Series, dtype: pl.DataType) -> pl.Series:
    """Refused if it would change a value, as it would a long id that other files hold as a float."""
    if column.dtype == dtype:
        return column
    cast = column.cast(dtype, strict=False)
    is_lost = cast.is_null() & column.is_not_null()
    if column.dtype.is_integer() and dtype.is_float():
        is_lost = cast.cast(column.dtype, strict=False).ne_missing(column)
    if is_lost.any():
        value = quoted(column.filter(is_lost)[0])
        raise InputError(f"its column {quoted(name)} holds {value}, which does not fit their type, {dtype}")
    return cast
