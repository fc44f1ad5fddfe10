"""The clustered columns as a user finds them in the table, which is where they will apply a rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.core.features import Features
from autok.numeric.arrays import Floats, Ints
from autok.tables import Encoder, Table
from autok.tables.encode.category import CategoryEncoding
from autok.tables.encode.number import NumberEncoding
from autok.tables.encode.ordered import OrderedEncoding
from autok.tables.readings import Reading, column_readings


@dataclass(frozen=True)
class RuleColumns:
    """Indexed as the columns of `Features.values`, from which they differ only in numbers that were changed.

    A missing code such as -999, a latitude that lacks its longitude and a rating all keep their own value.
    """

    table: Table
    encoder: Encoder
    features: Features

    def name(self, column: int) -> str:
        return self.features.column_names[column]

    def levels(self, column: int) -> list[str] | None:
        reading = self._readings[column]
        return reading.levels if isinstance(reading, CategoryEncoding) else None

    def scale(self, column: int) -> list[str] | None:
        """An ordered answer's words, from that of value 1."""
        reading = self._readings[column]
        return reading.scale.words if isinstance(reading, OrderedEncoding) else None

    def values(self, rows: Ints | slice) -> Floats:
        """Of `rows` among the usable ones."""
        values = self.features.values[rows]
        if self._changed:
            values = values.copy()
            values[:, self._changed] = self._numbers[self._usable[rows]]
        return values

    def unusable_values(self) -> Floats:
        """Of the rows that were not clustered, and yet have a number that may meet a rule."""
        numbers = self._numbers[~self.features.usable] if self._changed else np.empty((0, 0))
        numbers = numbers[~np.isnan(numbers).all(axis=1)]
        values = np.full((len(numbers), self.features.values.shape[1]), np.nan)
        values[:, self._changed] = numbers
        return values

    @cached_property
    def _readings(self) -> list[Reading]:
        return column_readings(self.encoder)

    @cached_property
    def _usable(self) -> Ints:
        return np.flatnonzero(self.features.usable)

    @cached_property
    def _changed(self) -> list[int]:
        pairs = enumerate(zip(self.encoder.encodings.values(), self._readings, strict=True))
        return [at for at, (e, reading) in pairs if not e.is_identity and isinstance(reading, NumberEncoding)]

    @cached_property
    def _numbers(self) -> Floats:
        """Of the changed columns, for every row of the table."""
        encoder, no_codes = self.encoder, {"missing_codes": (), "fill_bound": None}
        readings = [self._readings[at].model_copy(update=no_codes) for at in self._changed]
        places = encoder.locate(self.table)
        sources = {encoder.positions[at]: places[at] for at in self._changed}
        return Encoder(names=encoder.names, origin=encoder.origin, columns=readings).gather(
            self.table, sources
        )
