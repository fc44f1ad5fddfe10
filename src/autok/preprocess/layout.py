"""A table's values are kept one cell to a column, and expanded into coordinates a few rows at a time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.numeric.arrays import Floats, Ints


@dataclass(frozen=True)
class Layout:
    """A category's code becomes a 0/1 indicator for each level; any later code is 0 in all of them.

    Latitude and longitude become a point on the unit sphere. Two of its coordinates take their places and the
    third comes last, so that the coordinates line up with the features, which users know by name.
    """

    levels: tuple[int, ...]  # for each column; 0 for a number
    sphere: tuple[tuple[int, int], ...] = ()  # for each place: its latitude and longitude columns, in degrees

    @cached_property
    def starts(self) -> Ints:
        """Each column's first feature, then the number of features."""
        return np.append(0, np.maximum(self.levels, 1).cumsum())

    @cached_property
    def columns(self) -> Ints:
        """For each coordinate, the column that it comes from."""
        columns = np.repeat(np.arange(len(self.levels)), np.diff(self.starts))
        return np.append(columns, [latitude for latitude, _ in self.sphere]) if self.sphere else columns

    @cached_property
    def groups(self) -> Ints:
        """For each coordinate: the column that it indicates a level of, or -1."""
        return np.where(np.array(self.levels)[self.columns] > 0, self.columns, -1)

    @cached_property
    def on_sphere(self) -> Ints:
        """The three coordinates of every place."""
        return np.flatnonzero(np.isin(self.columns, self.sphere))

    @property
    def width(self) -> int:
        return len(self.columns)

    def features(self, values: Floats) -> Floats:
        """`values` with indicators in place of codes. A missing category is NaN in all of its own."""
        if not any(self.levels):
            return values
        from autok.preprocess.indicators import indicate  # reading a table does not wait for numba

        return indicate(values, np.array(self.levels), self.starts)

    def expand(self, values: Floats) -> Floats:
        """The coordinates of `values`, with NaN where they are missing."""
        cells = self.features(values)
        for place in self.sphere:
            latitude, longitude = np.radians(values[:, place]).T
            cells = np.column_stack([cells, np.where(np.isnan(longitude), np.nan, np.sin(latitude))])
            cells[:, self.starts[place[0]]] = np.cos(latitude) * np.cos(longitude)
            cells[:, self.starts[place[1]]] = np.cos(latitude) * np.sin(longitude)
        return cells
