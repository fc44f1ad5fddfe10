"""A column of numbers is one feature."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, Literal, Self

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.read_options import DecimalMark
from autok.tables.encode.base import Encoding
from autok.tables.infer.numbers import Numbers, refuse_ambiguous
from autok.tables.infer.roles import Column
from autok.tables.table import FEW_LISTED, Table, listed, quoted


class NumberEncoding(Encoding, frozen=True):
    is_identity: ClassVar[bool] = True

    kind: Literal["number"] = "number"
    positions: tuple[int]
    decimal: DecimalMark = "."

    @classmethod
    def fit(cls, table: Table, columns: Mapping[int, Column]) -> Iterator[Self]:
        return (cls(positions=(p,), decimal=c.numbers.decimal) for p, c in columns.items() if c.numbers)

    def feature_names(self, names: list[str]) -> list[str]:
        return [names[self.positions[0]]]

    def decimal_marks(self) -> dict[int, DecimalMark]:
        return {self.positions[0]: self.decimal}

    def encode(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> list[Floats]:
        refuse_ambiguous(table, sources[0], numbers[sources[0]])
        return [numbers[sources[0]].values]

    def notes(self, table: Table, column: Column, missing: int) -> Iterator[Note]:
        name = table.names[self.positions[0]]
        if column.numbers and len(rows := column.numbers.word_rows):
            cells = table.column(self.positions[0])
            words = listed(rows, FEW_LISTED, lambda row: f"{quoted(cells[int(row)])} in {table.place(row)}")
            message = f"Text among the numbers of {quoted(name)} counts as missing: {words}."
            yield Note(code="stray_text", message=message, column=name)
        if missing:
            count = f"{missing:,} missing value{'s' * (missing > 1)}"
            message = f"{quoted(name)} has {count}; such rows go by the values that they have."
            yield Note(code="missing_imputed", message=message, column=name)
