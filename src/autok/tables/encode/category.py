"""A category is a code for each row, and a 0/1 feature for each of its commonest levels."""

from collections.abc import Iterator, Mapping
from typing import Literal, Self

import numpy as np
from pydantic import Field

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.tables.encode.base import Encoding
from autok.tables.infer.categories import count_levels, level_codes
from autok.tables.infer.numbers import Numbers
from autok.tables.infer.roles import Column
from autok.tables.table import Table, quoted

_MOST_LEVELS = 50  # of one category; rarer ones add width and hardly move a cluster


class CategoryEncoding(Encoding, frozen=True):
    """Any level but those in `levels` is 0 in every feature."""

    kind: Literal["category"] = "category"
    positions: tuple[int]
    levels: list[str] = Field(min_length=1)
    n_levels: int = 0  # in the training table, if known

    @classmethod
    def fit(cls, table: Table, columns: Mapping[int, Column]) -> Iterator[Self]:
        for position in columns:
            counts, distinct, _ = count_levels(table.column(position))
            commonest = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:_MOST_LEVELS]
            yield cls(positions=(position,), levels=sorted(commonest), n_levels=distinct)

    @property
    def n_indicators(self) -> int:
        return len(self.levels)

    def feature_names(self, names: list[str]) -> list[str]:
        return [f"{names[self.positions[0]]}={level}" for level in self.levels]

    def encode(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> list[Floats]:
        codes = level_codes(table.column(sources[0]), self.levels)
        return [np.where(codes < 0, np.nan, codes)]

    def notes(self, table: Table, column: Column, missing: int) -> Iterator[Note]:
        name = table.names[self.positions[0]]
        message = f"{quoted(name)} is clustered as a category, with the weight of one number column."
        if self.n_levels > (kept := len(self.levels)):
            message += f" All but the commonest {kept} of its {self.n_levels:,} values count as one."
        yield Note(code="category_encoded", message=message, column=name)
