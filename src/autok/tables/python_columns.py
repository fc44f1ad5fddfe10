"""Columns of Python values that become polars Series only when asked for.

Labelling a row or two of JSON needs only their numbers, and is several times as quick without polars.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from autok.numeric.arrays import Floats

if TYPE_CHECKING:
    import polars as pl

_NUMBERS = {int, float, type(None)}
FLAT_TYPES = _NUMBERS | {str, bool}


class PythonColumns(Sequence["pl.Series"]):
    """Columns whose values are all of `FLAT_TYPES`."""

    def __init__(self, columns: Sequence[Sequence[Any]]) -> None:
        self.columns = columns
        self._series: dict[int, pl.Series] = {}

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, position: Any) -> Any:
        from autok.tables.read.nesting import series_of

        if position not in self._series:
            self._series[position] = series_of(self.columns[position])
        return self._series[position]

    def numbers(self, positions: Sequence[int]) -> Floats | None:
        """The columns at `positions`, one to a row, if they hold nothing but numbers and gaps."""
        columns = [self.columns[position] for position in positions]
        if _NUMBERS.issuperset(map(type, chain.from_iterable(columns))):
            with suppress(OverflowError):
                return np.array(columns, np.float64)
        return None
