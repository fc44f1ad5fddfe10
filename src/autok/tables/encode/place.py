"""A latitude and a longitude are one place, which `Layout` puts on the sphere."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.read_options import DecimalMark
from autok.tables.encode.base import ColumnEncoding
from autok.tables.encode.number import NumberEncoding
from autok.tables.infer import names
from autok.tables.infer.column import Column
from autok.tables.infer.numbers import Numbers
from autok.tables.table import Table, quoted

LATITUDES, LONGITUDES = (-90, 90), (-180, 360)  # longitudes run from -180 to 180, or from 0 to 360
_STRAY_SHARE = 0.01  # of the values may be mistyped; more out of range, and they are not degrees


class PlaceEncoding(ColumnEncoding, frozen=True):
    """Both features stay in degrees. A row that lacks either, or has one out of range, has neither."""

    kind: Literal["place"] = "place"
    positions: tuple[int, int]  # latitude, longitude
    degrees: tuple[NumberEncoding, NumberEncoding]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.positions != tuple(part.positions[0] for part in self.degrees):
            raise ValueError("the degrees must be those of the positions")
        return self

    @classmethod
    def fit(cls, table: Table, columns: Mapping[int, Column]) -> Iterator[Self]:
        if not table.origin.named:
            return
        latitudes = _in_degrees(table, columns, names.LATITUDE, LATITUDES)
        longitudes = _in_degrees(table, columns, names.LONGITUDE, LONGITUDES) if latitudes else {}
        for place, latitude in latitudes.items():
            if (longitude := longitudes.get(place)) is not None:
                north, east = NumberEncoding.fit(table, {p: columns[p] for p in (latitude, longitude)})
                yield cls(positions=(latitude, longitude), degrees=(north, east))

    def moved(self, places: Mapping[int, int]) -> Self:
        degrees = tuple(part.moved(places) for part in self.degrees)
        return super().moved(places).model_copy(update={"degrees": degrees})

    def decimal_marks(self) -> dict[int, DecimalMark]:
        return self.degrees[0].decimal_marks() | self.degrees[1].decimal_marks()

    def encode(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> list[Floats]:
        north, east = (p.encode(table, [at], numbers)[0] for p, at in zip(self.degrees, sources, strict=True))
        placed = np.clip(north, *LATITUDES) == north
        placed &= np.clip(east, *LONGITUDES) == east
        return [np.where(placed | np.isinf(values), values, np.nan) for values in (north, east)]

    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        latitude, longitude = (table.names[position] for position in self.positions)
        message = f"{quoted(latitude)} and {quoted(longitude)} are read as one place on the globe."
        if missing:
            rows = "1 row lacks" if missing == 1 else f"{missing:,} rows lack"
            message += f" {rows} a valid value for one of them, and so a place."
        yield Note(code="place_encoded", message=message, column=latitude)
        for part, column in zip(self.degrees, columns, strict=True):
            yield from part.notes(table, [column], 0)


def _in_degrees(
    table: Table, columns: Mapping[int, Column], pattern: re.Pattern[str], bounds: tuple[int, int]
) -> dict[str, int]:
    """The columns of one coordinate, by the rest of their names: `pickup` for `pickup_lat`."""
    found = {}
    for position, column in columns.items():
        rest, matches = pattern.subn("", names.words_of(table.names[position]))
        if matches and column.numbers and not column.is_stated and not names.NO_PLACE.search(rest):
            values = column.numbers.values
            outside = np.count_nonzero((values < bounds[0]) | (values > bounds[1]))
            if outside <= _STRAY_SHARE * (len(values) - column.missing):
                found[" ".join(names.COMPASS.sub("", rest).split())] = position
    return found
