"""The coordinates in which a row can be far out. No level, flag or ordered answer is far from another."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.packing import Packed
from autok.numeric.parallel import map_blocks
from autok.preprocess.layout import Layout
from autok.preprocess.scaling import Space
from autok.profile.columns import Columns


@dataclass(frozen=True)
class Amounts:
    """The other columns that the clustering used, as it scaled them, with NaN for gaps."""

    layout: Layout
    space: Space
    chosen: Packed  # for each column
    are_clustered_points: bool  # whether the rows' own points will serve, which saves a copy of the table

    @classmethod
    def of(cls, columns: Columns) -> Self:
        """A text has none."""
        labelling, layout = columns.labelling, columns.layout
        features = labelling.problem.features
        values, chosen = (
            features.values,
            columns.used & ~columns.is_category & (not features.marked_as_vectors),
        )
        chosen[columns.ordered] = False
        flags = np.flatnonzero(chosen & _are_flags(values[labelling.sample]))
        if len(flags):
            blocks = map_blocks(lambda rows: _are_flags(values[rows].take(flags, axis=1)), *values.shape)
            chosen[flags[np.all(blocks, axis=0)]] = False
        places = np.array(layout.sphere, int)
        chosen[places] = columns.used[places]
        is_plain = features.incomplete is None and not layout.sphere and not columns.is_category.any()
        return cls(layout, labelling.partition.space, chosen, is_plain and bool(chosen[columns.used].all()))

    @cached_property
    def sources(self) -> Ints:
        """The column that each coordinate comes from."""
        return np.compress(self.chosen[self._narrow.columns], self._narrow.columns)

    def points(self, values: Floats, clustered_points: Floats) -> Floats:
        if self.are_clustered_points:
            return clustered_points
        points = np.empty((len(values), len(self.sources)))
        map_blocks(lambda rows: np.copyto(points[rows], self.coordinates(values[rows])), *values.shape)
        return points

    def coordinates(self, values: Floats) -> Floats:
        """Before any projection."""
        cells = self._narrow.expand(values).compress(self.chosen[self._narrow.columns], axis=1)
        return self.space.select(np.flatnonzero(self.chosen[self.layout.columns])).rescale(cells)

    @cached_property
    def _narrow(self) -> Layout:
        """The layout in which a category stays one cell."""
        return replace(self.layout, levels=(0,) * len(self.layout.levels))


def _are_flags(values: Floats) -> Mask:
    return np.asarray(((values == 0) | (values == 1) | np.isnan(values)).all(axis=0))
