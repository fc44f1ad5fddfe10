"""A category is one-hot encoded: a 0/1 feature for each of its commonest levels."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, Literal, Self

import numpy as np

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.tables.encode.base import Encoding
from autok.tables.infer.categories import count_levels, level_codes
from autok.tables.infer.numbers import Numbers
from autok.tables.infer.roles import Column
from autok.tables.table import Table, quoted

_MOST_LEVELS = 50  # of one category; rarer ones add width and hardly move a cluster
_MOST_CELLS = 2**26  # for all categories together, which is 512 MiB


class CategoryEncoding(Encoding, frozen=True):
    """Any level but those in `levels` is 0 in every feature."""

    is_category: ClassVar[bool] = True

    kind: Literal["category"] = "category"
    positions: tuple[int]
    levels: list[str]
    n_levels: int = 0  # in the training table, if known

    @classmethod
    def fit(cls, table: Table, columns: Mapping[int, Column]) -> Iterator[Self]:
        for position in columns:
            most = int(np.clip(_MOST_CELLS // (table.n_rows * len(columns)), 2, _MOST_LEVELS))
            counts, distinct, _ = count_levels(table.column(position))
            commonest = sorted(sorted(counts), key=counts.__getitem__, reverse=True)[:most]
            yield cls(positions=(position,), levels=sorted(commonest), n_levels=distinct)

    def feature_names(self, names: list[str]) -> list[str]:
        return [f"{names[self.positions[0]]}={level}" for level in self.levels]

    def encode(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> list[Floats]:
        codes = level_codes(table.column(sources[0]), self.levels)
        absent = np.where(codes < 0, np.float32("nan"), np.float32(0))
        return [absent + (codes == code) for code in range(len(self.levels))]

    def notes(self, table: Table, column: Column, missing: int, fill: float) -> Iterator[Note]:
        name = table.names[self.positions[0]]
        message = f"{quoted(name)} is clustered as a category, with the weight of one number column."
        if self.n_levels > (kept := len(self.levels)):
            message += f" All but the commonest {kept} of its {self.n_levels:,} values count as one."
        yield Note(code="category_encoded", message=message, column=name)
