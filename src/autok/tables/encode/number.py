"""A column of numbers is one feature."""

from collections.abc import Iterator, Mapping
from typing import Literal, Self

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.read_options import DecimalMark
from autok.tables.encode.base import ColumnEncoding
from autok.tables.infer.column import Column
from autok.tables.infer.missing_codes import without_codes
from autok.tables.infer.numbers import Numbers, refuse_ambiguous
from autok.tables.table import FEW_LISTED, Table, listed, quoted


class NumberEncoding(ColumnEncoding, frozen=True):
    kind: Literal["number"] = "number"
    positions: tuple[int]
    decimal: DecimalMark = "."
    missing_codes: tuple[float, ...] = ()  # such as -999
    fill_bound: float | None = None  # a value of this magnitude or more is a fill value, and so missing

    @classmethod
    def fit(cls, table: Table, columns: Mapping[int, Column]) -> Iterator[Self]:
        for position, column in columns.items():
            if column.numbers:
                yield cls(
                    positions=(position,),
                    decimal=column.numbers.decimal,
                    missing_codes=column.codes.codes,
                    fill_bound=column.codes.fill_bound,
                )

    def refreshed(self, columns: Mapping[int, Column]) -> Self:
        found = columns[self.positions[0]].codes
        codes = tuple(dict.fromkeys(self.missing_codes + found.codes))
        bound = min(filter(None, (self.fill_bound, found.fill_bound)), default=None)
        return self.model_copy(update={"missing_codes": codes, "fill_bound": bound})

    @property
    def is_identity(self) -> bool:
        return not self.missing_codes and self.fill_bound is None

    def decimal_marks(self) -> dict[int, DecimalMark]:
        return {self.positions[0]: self.decimal}

    def encode(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> list[Floats]:
        refuse_ambiguous(table, sources[0], numbers[sources[0]])
        return [without_codes(numbers[sources[0]].values, self.missing_codes, self.fill_bound)]

    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        name, column = table.names[self.positions[0]], columns[0]
        if column.codes:
            message = (
                f"{quoted(name)} has {column.codes} far outside its other values, which is read as missing."
            )
            yield Note(code="missing_code", message=message, column=name)
        if column.numbers and len(rows := column.numbers.word_rows):
            cells = table.column(self.positions[0])
            words = listed(rows, FEW_LISTED, lambda row: f"{quoted(cells[int(row)])} in {table.place(row)}")
            message = f"Text among the numbers of {quoted(name)} counts as missing: {words}."
            yield Note(code="stray_text", message=message, column=name)
        if missing:
            count = f"{missing:,} missing value{'s' * (missing > 1)}"
            message = f"{quoted(name)} has {count}; such rows go by the values that they have."
            yield Note(code="missing_imputed", message=message, column=name)
