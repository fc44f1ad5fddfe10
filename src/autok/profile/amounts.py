"""The coordinates in which a row can be far out. No level, flag or ordered answer is far from another."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.parallel import map_blocks
from autok.preprocess.layout import Layout
from autok.profile.columns import Columns


@dataclass(frozen=True)
class Amounts:
    """The other columns that the clustering used, as it scaled them, with NaN for gaps."""

    columns: Columns

    @cached_property
    def chosen(self) -> Mask:
        """One for each column."""
        labelling = self.columns.labelling
        values, chosen = labelling.problem.features.values, self.columns.used & ~self.columns.is_category
        chosen[self.columns.ordered] = False
        flags = np.flatnonzero(chosen & _are_flags(values[labelling.sample]))
        if len(flags):
            blocks = map_blocks(lambda rows: _are_flags(values[rows].take(flags, axis=1)), *values.shape)
            chosen[flags[np.all(blocks, axis=0)]] = False
        places = np.array(self.columns.layout.sphere, int)
        chosen[places] = self.columns.used[places]
        return chosen

    @cached_property
    def sources(self) -> Ints:
        """The column that each coordinate comes from."""
        return self._narrow.columns[self.chosen[self._narrow.columns]]

    @cached_property
    def are_clustered_points(self) -> bool:
        """Whether the rows' own points will serve, which saves a copy of the table."""
        features = self.columns.labelling.problem.features
        plain = features.incomplete is None and not features.layout.sphere
        return plain and bool(self.chosen[self.columns.used].all()) and not self.columns.is_category.any()

    @cached_property
    def points(self) -> Floats:
        labelling = self.columns.labelling
        if self.are_clustered_points:
            return labelling.points
        values = labelling.problem.features.values
        points = np.empty((len(values), len(self.sources)))
        map_blocks(lambda rows: np.copyto(points[rows], self.coordinates(values[rows])), *values.shape)
        return points

    def coordinates(self, values: Floats) -> Floats:
        """Before any projection."""
        narrow, layout = self._narrow, self.columns.layout
        cells = narrow.expand(values).compress(self.chosen[narrow.columns], axis=1)
        space = self.columns.labelling.partition.space.select(np.flatnonzero(self.chosen[layout.columns]))
        return space.rescale(cells)

    @cached_property
    def _narrow(self) -> Layout:
        """The layout in which a category stays one cell."""
        return replace(self.columns.layout, levels=(0,) * len(self.columns.layout.levels))


def _are_flags(values: Floats) -> Mask:
    return np.asarray(((values == 0) | (values == 1) | np.isnan(values)).all(axis=0))
