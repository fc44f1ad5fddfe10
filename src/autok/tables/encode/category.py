"""A category is a code for each row, and a 0/1 feature for each of its commonest levels."""

from collections.abc import Iterator, Mapping
from typing import Literal, Self

import numpy as np
from pydantic import Field

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.tables.encode.base import ColumnEncoding
from autok.tables.infer.categories import MOST_FEATURE_LEVELS, count_levels, level_of, map_cells
from autok.tables.infer.column import Column
from autok.tables.infer.numbers import Numbers
from autok.tables.infer.text_roles import FEW_LEVELS
from autok.tables.table import Table, quoted

_NO_LEVEL = "(rare)"  # stands in where every value is one row's own, since a category needs a feature


class CategoryEncoding(ColumnEncoding, frozen=True):
    """Any level but those in `levels` is 0 in every feature."""

    kind: Literal["category"] = "category"
    positions: tuple[int]
    levels: list[str] = Field(min_length=1)
    n_levels: int = 0  # in the training table, if known

    @classmethod
    def fit(cls, table: Table, columns: Mapping[int, Column]) -> Iterator[Self]:
        for position, column in columns.items():
            counts, distinct, *_ = column.levels or count_levels(table.column(position))
            # Among many values, one that only one row has may be a name, which a model must not hold.
            shared = [level for level, count in counts.items() if count > 1 or distinct <= FEW_LEVELS]
            commonest = sorted(sorted(shared), key=counts.__getitem__, reverse=True)[:MOST_FEATURE_LEVELS]
            yield cls(positions=(position,), levels=sorted(commonest) or [_NO_LEVEL], n_levels=distinct)

    @property
    def n_indicators(self) -> int:
        return len(self.levels)

    def feature_names(self, name: str) -> list[str]:
        return [f"{name}={level}" for level in self.levels]

    def encode(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> list[Floats]:
        codes = {None: np.nan} | {level: float(code) for code, level in enumerate(self.levels)}
        return [map_cells(table.column(sources[0]), lambda cell: codes.get(level_of(cell), len(self.levels)))]

    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        name = table.names[self.positions[0]]
        message = f"{quoted(name)} is read as a category, in which two rows either match or differ."
        if self.n_levels > (kept := len(self.levels)):
            which = "All" if self.levels == [_NO_LEVEL] else f"All but the commonest {kept}"
            message += f" {which} of its {self.n_levels:,} values count as one."
        yield Note(code="category_encoded", message=message, column=name)
