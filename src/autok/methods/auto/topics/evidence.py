"""What speaks for each level: it recurs in each half of the rows, keeps neighbours together, and is compact.

No one of these will do. Recurrence alone favours the first split in two, and the silhouette favours every
tight handful of rows within a broad topic.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from autok.algorithms.knn_graph import shared_neighbour_graph
from autok.methods.auto.stability import overlaps
from autok.methods.auto.topics.levels import FEWEST_ROWS, Level, Placing, find_levels
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel
from autok.numeric.nearest.by_angle import neighbours_by_angle
from autok.numeric.nearest.neighbours import Neighbours
from autok.numeric.parallel import parallel_map

_NEIGHBOURS, _NEIGHBOURS_IN_A_HALF = 15, 10
_LISTED = 28  # neighbours; nearly every row then has enough of them in its own half
_FEWEST_IN_A_HALF = 3  # rows of a topic
_ROWS_A_NEIGHBOUR = 10  # in a small sample, more neighbours would reach across topics
_ANCHORS = 1200  # enough to know each measure to about 0.01
_NEAREST = 4  # the neighbours that should share a row's topic; the smallest topic has no more


@dataclass(frozen=True)
class Candidate:
    level: Level
    recurrence: float  # the adjusted Rand index with the most similar level of each half, averaged
    together: float  # the share of a row's nearest neighbours that are in its topic
    by_chance: float  # the share of all rows that are
    silhouette: float
    matches: list[Level]  # those levels of the halves

    @cached_property
    def k(self) -> int:
        return self.level.k

    @cached_property
    def score(self) -> float:
        """From 0 to 1."""
        # Between modularity, which a few topics cannot raise far, and kappa, which two raise most easily.
        cohesion = max(self.together - self.by_chance, 0) / max(1 - self.by_chance, 1e-9) ** 0.5
        # A root, since the silhouettes of broad topics are low however real they are.
        return float(self.recurrence * cohesion * max(self.silhouette, 1e-4) ** 0.25)

    def stability(self, units: Floats, labels: Ints, k: int) -> Floats:
        """For each topic in `labels`, its Jaccard overlap with its best match in each half, averaged."""
        found = parallel_map(lambda it: overlaps(labels, k, it.label(units)), self.matches)
        return sum(found, np.zeros(k)) / 2


class Evidence:
    """The neighbour graph and its levels, and the levels that each half of the rows gives alone."""

    def __init__(self, units: Floats, seed: int) -> None:
        neighbours = neighbours_by_angle(units, _LISTED)
        in_first = np.arange(len(units)) < len(units) // 2
        self.graph = _graph(neighbours, _NEIGHBOURS)

        def search(half: Mask | None) -> list[Level]:
            if half is None:
                return find_levels(units, self.graph, FEWEST_ROWS, seed)
            graph = _graph(neighbours.among(half), _NEIGHBOURS_IN_A_HALF)
            return find_levels(units[half], graph, _FEWEST_IN_A_HALF, seed)

        self.levels, *self.halves = parallel_map(search, [None, in_first, ~in_first])
        # Levels are scored on some rows and their nearest neighbours.
        anchors = np.arange(0, len(units), 1 + len(units) // _ANCHORS)
        links = np.column_stack([anchors, neighbours.indices[anchors, :_NEAREST]])
        scored, places = np.unique(links, return_inverse=True)
        self._scored, self._links = units[scored], places.reshape(links.shape)
        self._placed_by_halves = parallel_map(self._place, self.halves)

    def weigh(self, levels: list[Level]) -> list[Candidate]:
        """`levels` must share their pieces."""
        return [self._weigh(*each) for each in zip(levels, self._place(levels), strict=True)]

    def _place(self, levels: list[Level]) -> list[Placing]:
        if not levels:
            return []
        products = levels[0].pieces.means @ self._scored.T
        return [level.place(products) for level in levels]

    def _weigh(self, level: Level, placing: Placing) -> Candidate:
        labels, anchors = placing.labels, self._links[:, 0]
        together = (labels[self._links[:, 1:]] == labels[anchors, None]).mean()
        by_chance = ((np.bincount(labels) / len(labels)) ** 2).sum()
        recurrence, matches = 0.0, []
        for half, placings in zip(self.halves, self._placed_by_halves, strict=True):
            if rands := [_rand(labels, other.labels) for other in placings]:
                recurrence += max(*rands, 0) / 2
                matches.append(half[int(np.argmax(rands))])
        silhouette = _silhouettes(placing, level.sizes)[anchors].mean()
        return Candidate(level, recurrence, float(together), float(by_chance), float(silhouette), matches)


def _graph(neighbours: Neighbours, count: int) -> sparse.csr_array:
    return shared_neighbour_graph(
        neighbours, min(count, max(3, len(neighbours.indices) // _ROWS_A_NEIGHBOUR))
    )


@kernel
def _rand(one: Ints, other: Ints) -> float:
    """The adjusted Rand index."""
    table = np.zeros((one.max() + 1, other.max() + 1), np.int32)
    rows, columns = np.zeros(table.shape[0], np.int32), np.zeros(table.shape[1], np.int32)
    in_both = in_one = in_other = 0
    for place in range(len(one)):
        row, column = one[place], other[place]
        in_both, in_one, in_other = (
            in_both + table[row, column],
            in_one + rows[row],
            in_other + columns[column],
        )
        table[row, column] += 1
        rows[row] += 1
        columns[column] += 1
    expected = in_one / (len(one) * (len(one) - 1) / 2) * in_other
    return (in_both - expected) / max((in_one + in_other) / 2 - expected, 1e-9)


def _silhouettes(placing: Placing, sizes: Floats) -> Floats:
    """By cosine distance. A row is not compared with itself."""
    size = sizes[placing.labels]
    within, between = (1 - placing.inside) * size / np.maximum(size - 1, 1), 1 - placing.outside
    return np.asarray((between - within) / np.maximum(within, between).clip(1e-6))
