"""Candidate partitions from a few broad topics to many tight ones. Each is a set of centres."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.algorithms.knn_graph import shared_neighbour_graph
from autok.algorithms.leiden import ladder
from autok.algorithms.linkage import ward_cuts
from autok.methods.auto.topics.directions import unit_length
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, cluster_sizes
from autok.numeric.nearest.neighbours import Neighbours

_ROWS_A_NEIGHBOUR = 10  # in a small sample, more neighbours would reach across topics
_BROAD = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19)  # numbers of topics that are also reached by merging
_MERGED_FROM = 30  # the fewest communities to merge, so that few of them straddle two broad topics
_STEPS = 5  # of k-means on the pieces, after a merge


@dataclass(frozen=True)
class Level:
    """A row belongs to the topic whose mean is at the least angle to it."""

    means: Floats  # float32
    sizes: Floats  # the rows that each is the mean of

    @classmethod
    def of(cls, points: Floats, labels: Ints, weights: Floats | None = None) -> "Level":
        """The topics of weighted points. One that has no point is left out."""
        k = int(labels.max()) + 1
        sizes = cluster_sizes(labels, k, weights)
        return cls(cluster_means(points, labels, k, weights)[sizes > 0].astype(np.float32), sizes[sizes > 0])

    @property
    def k(self) -> int:
        return len(self.sizes)

    @cached_property
    def centres(self) -> Floats:
        return unit_length(self.means)

    def label(self, units: Floats) -> Ints:
        return np.asarray((units @ self.centres.T).argmax(axis=1))

    def grouped(self, labels: Ints) -> "Level":
        """The level in which the topics of each label are one."""
        return Level.of(self.means, labels, self.sizes)

    def merged(self, counts: list[int]) -> list["Level"]:
        """By Ward's linkage, to each of `counts`."""
        return [self.grouped(labels) for labels in ward_cuts(self.means, self.sizes, counts)]

    def without_under(self, least: float) -> "Level":
        """Less its topics of under `least` rows, though never the largest."""
        kept = self.sizes >= min(least, self.sizes.max())
        return Level(self.means[kept], self.sizes[kept])


def find_levels(units: Floats, neighbours: Neighbours, count: int, least: float, seed: int) -> list[Level]:
    """Leiden's ladder on `count` neighbours, and broad topics by merging. Each has `least` rows or more.

    A low resolution joins what is linked, however thinly, where merging joins what is alike.
    """
    count = min(count, max(3, len(units) // _ROWS_A_NEIGHBOUR))
    labels, rungs = ladder(shared_neighbour_graph(neighbours, count), seed)
    pieces = Level.of(units, labels)
    levels = [pieces.grouped(rung).without_under(least) for rung in rungs]
    start = min((level for level in levels if level.k >= _MERGED_FROM), key=lambda it: it.k, default=pieces)
    if counts := [k for k in _BROAD if k < start.k]:
        levels += [settled(level, pieces).without_under(least) for level in start.merged(counts)]
    return [level for level in levels if level.k > 1]


def settled(level: Level, pieces: Level) -> Level:
    """`level` after k-means steps that move whole pieces."""
    labels = None
    for _ in range(_STEPS):
        if np.array_equal(labels, labels := level.label(pieces.means)):  # type: ignore[arg-type]
            break
        level = pieces.grouped(labels)
    return level
