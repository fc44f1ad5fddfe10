"""What every kind of column encoding provides."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Self

from pydantic import BaseModel

from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.read_options import DecimalMark
from autok.tables.infer.column import Column
from autok.tables.infer.numbers import Numbers
from autok.tables.table import Table


class Encoding(BaseModel, frozen=True):
    """How a column, or a few together, become features. A subclass has a `kind` and joins `AnyEncoding`."""

    positions: tuple[int, ...]  # in the training table

    def moved(self, places: Mapping[int, int]) -> Self:
        """The same encoding for a table in which `places` says where each position now is."""
        inner = {name: part.moved(places) for name, part in self if isinstance(part, Encoding)}
        return self.model_copy(update=inner | {"positions": tuple(places[p] for p in self.positions)})

    def refreshed(self, columns: Mapping[int, Column]) -> Self:
        """The same features, from a later table whose `columns` may have more codes for "missing"."""
        return self

    def feature_names(self, name: str) -> list[str]:
        """Those of one of its columns, which is called `name`."""
        return [name]

    @property
    def is_identity(self) -> bool:
        """Whether its one value is the column's number, so that an array needs no work."""
        return False

    @property
    def n_indicators(self) -> int:
        """If its value is a code, the levels that get a feature each."""
        return 0

    def decimal_marks(self) -> dict[int, DecimalMark]:
        """The positions that `encode` needs read as numbers, each with its mark in the training table."""
        return {}

    @abstractmethod
    def notes(self, table: Table, columns: list[Column], missing: int) -> Iterator[Note]:
        """What to tell the user, given its columns and how many rows have no value in them."""


class ColumnEncoding(Encoding, frozen=True):
    """It gives one value for each of its columns."""

    @classmethod
    @abstractmethod
    def fit(cls, table: Table, columns: Mapping[int, Column]) -> Iterator[Self]:
        """Encodings for those of `columns` that are of this kind. The rest go to the next kind."""

    @abstractmethod
    def encode(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> list[Floats]:
        """Values for each of `positions`, NaN where missing. `sources` says where those are in `table`."""
