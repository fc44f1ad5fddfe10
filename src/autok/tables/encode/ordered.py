"""An ordered answer is one feature: its position on its scale, from 1."""

from collections.abc import Iterator, Mapping
from typing import Literal, Self

import numpy as np

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.read_options import DecimalMark
from autok.tables.encode.base import ColumnEncoding
from autok.tables.encode.number import NumberEncoding
from autok.tables.infer.categories import map_cells
from autok.tables.infer.column import Column
from autok.tables.infer.numbers import Numbers
from autok.tables.infer.scales import AnswerScale
from autok.tables.table import Table, listed, quoted

_ANSWERS_LISTED = 11  # a whole scale from 0 to 10


class OrderedEncoding(ColumnEncoding, frozen=True):
    """An answer that has no place on the scale, such as "don't know", is missing."""

    kind: Literal["ordered"] = "ordered"
    positions: tuple[int]
    scale: AnswerScale
    number: NumberEncoding | None = None  # how to read the answers, if they are plain numbers

    @classmethod
    def fit(cls, table: Table, columns: Mapping[int, Column]) -> Iterator[Self]:
        for position, column in columns.items():
            if column.scale:
                number = next(NumberEncoding.fit(table, {position: column}), None)
                yield cls(positions=(position,), scale=column.scale, number=number)

    def decimal_marks(self) -> dict[int, DecimalMark]:
        return self.number.decimal_marks() if self.number else {}

    def encode(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> list[Floats]:
        if self.number is None:
            return [map_cells(table.column(sources[0]), self.scale.position)]
        values, ranks = self.number.encode(table, sources, numbers)[0], self.scale.ranks
        return [np.where(np.isnan(values), np.nan, np.interp(values, ranks, range(1, len(ranks) + 1)))]

    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        name, words = table.names[self.positions[0]], listed(self.scale.words, _ANSWERS_LISTED)
        message = f"{quoted(name)} is read as ordered answers, numbered from 1: {words}."
        message += " Any other answer counts as missing." * bool(missing)
        yield Note(code="ordered_encoded", message=message, column=name)
        if self.number:
            yield from self.number.notes(table, columns, 0)
