"""The clustered columns as the user knows them: a category is one column, however many features it has."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints, Mask
from autok.preprocess.layout import Layout


@dataclass(frozen=True)
class Columns:
    """Indexed as the columns of `Features.values`."""

    labelling: Labelling

    @property
    def layout(self) -> Layout:
        return self.labelling.problem.features.layout

    @cached_property
    def is_category(self) -> Mask:
        return np.array(self.layout.levels) > 0

    @cached_property
    def used(self) -> Mask:
        """Whether the clustering gave the column any weight. If it weighed none, all count."""
        weighed = self.labelling.partition.space.factor != 0
        used = np.bincount(self.layout.columns, weighed) > 0
        for place in self.layout.sphere:
            used[list(place)] = used[list(place)].any()
        return used | ~used.any()

    @property
    def names(self) -> list[str]:
        return self.labelling.problem.features.column_names

    def features(self, column: int) -> slice:
        return slice(*self.layout.starts[column : column + 2].tolist())

    def levels(self, column: int) -> list[str]:
        """A category's levels, in the order of their codes."""
        features = self.labelling.problem.features.names[self.features(column)]
        return [feature[len(self.names[column]) + 1 :] for feature in features]

    def scale(self, column: int) -> list[str] | None:
        """An ordered answer's words, from that of value 1."""
        return self.labelling.problem.features.scales.get(int(self.layout.starts[column]))

    @cached_property
    def ordered(self) -> Ints:
        """The columns that have a `scale`."""
        return self.layout.columns[list(self.labelling.problem.features.scales)]


def wrapped(degrees: Floats, start: float = -180.0) -> Floats:
    """The same angles, within the turn from `start`. Those that already lie in it keep every digit."""
    return np.asarray(degrees - 360 * np.floor((degrees - start) / 360))


def first_meridian(longitudes: Floats) -> float:
    """Where the user's longitudes begin: some tables count them from 0 to 360."""
    return 0.0 if (longitudes > 180).any() else -180.0


def unwrapped(longitudes: Floats) -> Floats:
    """Longitudes that run on without a jump, since the globe is cut where they leave the widest gap."""
    stated = np.sort(wrapped(longitudes[~np.isnan(longitudes)]))
    if not len(stated):
        return longitudes
    gaps = np.diff(stated, prepend=stated[-1] - 360)
    return wrapped(longitudes, stated[gaps.argmax()] - gaps.max() / 2)
