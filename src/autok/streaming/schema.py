"""The columns that all files of a source share, each with one type."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import polars as pl

from autok.errors import InputError
from autok.numeric.packing import as_bytes
from autok.tables.infer.numbers import read_numbers
from autok.tables.table import Origin, Table, listed, quoted
from autok.tables.write.typed_cells import written_types

_TEXTS = (pl.String, pl.Categorical, pl.Enum)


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

    @classmethod
    def of(cls, table: Table) -> Self:
        parsed = [table.column(position).dtype for position in range(len(table.names))]
        if not _is_untyped(table.origin):
            return cls(table.names, table.origin, parsed, parsed)
        written, commas = written_types(table), table.has_parsed_commas
        read = [
            pl.String() if kept == pl.String or (commas and own == pl.Float64) else own
            for own, kept in zip(parsed, written, strict=True)
        ]
        return cls(table.names, table.origin, read, written)

    def joined(self, other: Self) -> Self:
        """Raises an `InputError` that says how the columns of `other` differ."""
        places = self._places(other.names)
        is_untyped = _is_untyped(self.origin) or _is_untyped(other.origin)
        read, written = [], []
        for name, place, own, kept in zip(self.names, places, self.read, self.written, strict=True):
            if (common := _common_type(own, other.read[place])) is None and not is_untyped:
                raise InputError(f"its column {quoted(name)} is of the type {other.read[place]}, not {own}")
            read.append(common or pl.String())
            written.append(_common_type(kept, other.written[place]) or pl.String())
        return replace(
            self, origin=self.origin.model_copy(update={"first_line": None}), read=read, written=written
        )

    def conform(self, table: Table, first_row: int) -> Table:
        wanted = dict(zip(self._places(table.names), self.read, strict=True))
        columns = {place: table.column(place) for place in wanted}
        if source := table.source:  # numbers that must be text are taken as they were typed
            parsed = [
                at for at, kind in enumerate(source.kinds) if kind != "t" and wanted.get(at) == pl.String
            ]
            columns.update(zip(parsed, source.as_typed(parsed, table.n_rows) if parsed else [], strict=True))
        cells = [
            columns[at] if columns[at].dtype == dtype else columns[at].cast(dtype)
            for at, dtype in wanted.items()
        ]
        return Table(self.names, cells, self.origin, positions=first_row)

    def to_write(self, table: Table) -> Table:
        """A conformed table, with the numbers that it holds as text made numbers."""
        columns = list(table.cells)
        pairs = enumerate(zip(self.read, self.written, strict=True))
        texts = {at: kept for at, (own, kept) in pairs if own == pl.String and kept.is_numeric()}
        fractions = read_numbers(table, [at for at, kept in texts.items() if kept.is_float()])
        for at, kept in texts.items():
            cells = pl.Series(fractions[at].values, nan_to_null=True) if at in fractions else columns[at]
            columns[at] = cells.cast(kept, strict=False)
        return replace(table, cells=columns)

    def _places(self, names: list[str]) -> list[int]:
        """Where each column is among `names`, whose order may differ."""
        found = {name: place for place, name in enumerate(names)}
        if lacking := [name for name in self.names if name not in found]:
            raise InputError(f"it lacks the column{'s' * (len(lacking) > 1)} {listed(lacking)}")
        if extra := sorted(set(names).difference(self.names)):
            raise InputError(f"it also has the column{'s' * (len(extra) > 1)} {listed(extra)}")
        return [found[name] for name in self.names]


def _is_untyped(origin: Origin) -> bool:
    return bool(origin.options.delimiter or origin.options.sheet)


def _common_type(first: pl.DataType, second: pl.DataType) -> pl.DataType | None:
    if first == second or second == pl.Null:
        return first
    if first == pl.Null:
        return second
    if isinstance(first, _TEXTS) and isinstance(second, _TEXTS):
        return pl.String()
    are_moments = isinstance(first, pl.Datetime) and isinstance(second, pl.Datetime)
    if (first.is_numeric() and second.is_numeric()) or (are_moments and first.time_zone == second.time_zone):  # type: ignore[attr-defined]
        frames = [pl.DataFrame(schema={"cells": dtype}) for dtype in (first, second)]
        return pl.concat(frames, how="vertical_relaxed").dtypes[0]
    return None
