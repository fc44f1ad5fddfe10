"""What speaks for each level: it recurs in each half of the rows, keeps neighbours together, and is compact.

No one of these will do. Recurrence alone favours the first split in two, and the silhouette favours every
tight handful of rows within a broad topic.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from autok.algorithms.knn_graph import shared_neighbour_graph
from autok.methods.auto.stability import overlaps
from autok.methods.auto.topics.levels import FEWEST_ROWS, Level, Placing, find_levels, place
from autok.methods.auto.topics.neighbours import neighbours_by_angle
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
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
        return float(self.recurrence * cohesion * max(self.silhouette, 1e-4) ** 0.5)

    def stability(self, units: Floats, labels: Ints, k: int) -> Floats:
        """For each topic in `labels`, its Jaccard overlap with its best match in each half, averaged."""
        found = parallel_map(lambda it: overlaps(labels, k, it.label(units)), self.matches)
        return sum(found, np.zeros(k)) / 2


class _Placed(NamedTuple):
    """A level, and where it puts the rows that are scored."""

    level: Level
    placing: Placing
    pairs: float  # the share of pairs of those rows that have one topic


class Evidence:
    """The neighbour graph and its levels, and the levels that each half of the rows gives alone."""

    def __init__(self, units: Floats, seed: int) -> None:
        neighbours, middle = neighbours_by_angle(units, _LISTED), len(units) // 2
        self.graph = _graph(neighbours, _NEIGHBOURS)
        # Levels are scored on some rows and their nearest neighbours.
        anchors = np.arange(0, len(units), 1 + len(units) // _ANCHORS)
        links = np.column_stack([anchors, neighbours.indices[anchors, :_NEAREST]])
        scored, places = np.unique(links, return_inverse=True)
        self._scored, self._links = units[scored], places.reshape(links.shape)

        def search(half: slice | None) -> list[_Placed]:
            if half is None:
                return self._place(find_levels(units, self.graph, FEWEST_ROWS, seed))
            is_inside = np.zeros(len(units), np.bool_)
            is_inside[half] = True
            graph = _graph(neighbours.among(is_inside), _NEIGHBOURS_IN_A_HALF)
            return self._place(find_levels(units[half], graph, _FEWEST_IN_A_HALF, seed))

        whole, *self._halves = parallel_map(search, [None, slice(middle), slice(middle, None)])
        self.levels, *self.halves = ([each.level for each in part] for part in (whole, *self._halves))
        self.candidates = list(map(self._weigh, whole))

    def weigh(self, levels: list[Level]) -> list[Candidate]:
        """`levels` must share their pieces."""
        return list(map(self._weigh, self._place(levels)))

    def _place(self, levels: list[Level]) -> list[_Placed]:
        placed = []
        for level, placing in zip(levels, place(levels, self._scored), strict=True):
            sizes, count = np.bincount(placing.labels), len(placing.labels)
            placed.append(_Placed(level, placing, float(sizes @ sizes - count) / (count * (count - 1))))
        return placed

    def _weigh(self, placed: _Placed) -> Candidate:
        level, placing, pairs = placed
        linked = placing.labels[self._links]
        together = np.count_nonzero(linked[:, 1:] == linked[:, :1]) / linked[:, 1:].size
        matches = [_best_match(placed, half) for half in self._halves if half]
        silhouette = _silhouettes(placing, level.sizes)[self._links[:, 0]].mean()
        recurrence = sum(max(rand, 0) for rand, _ in matches) / 2
        return Candidate(level, recurrence, together, pairs, float(silhouette), [each for _, each in matches])


def _best_match(one: _Placed, others: list[_Placed]) -> tuple[float, Level]:
    """The highest adjusted Rand index with any of `others`. Sizes alone rule out most of them."""
    bounds = [_rand(one.pairs, other.pairs, min(one.pairs, other.pairs)) for other in others]
    best, match = -np.inf, others[0]
    for bound, other in sorted(zip(bounds, others, strict=True), key=lambda each: -each[0]):
        if bound <= best:
            break
        in_both = _pairs_in_both(one.placing.labels, other.placing.labels)
        if (rand := _rand(one.pairs, other.pairs, in_both)) > best:
            best, match = rand, other
    return best, match.level


def _graph(neighbours: Neighbours, count: int) -> sparse.csr_array:
    return shared_neighbour_graph(
        neighbours, min(count, max(3, len(neighbours.indices) // _ROWS_A_NEIGHBOUR))
    )


def _rand(in_one: float, in_other: float, in_both: float) -> float:
    """The adjusted Rand index, from the shares of pairs that are together."""
    expected = in_one * in_other
    return (in_both - expected) / max((in_one + in_other) / 2 - expected, 1e-12)


@kernel
def _pairs_in_both(one: Ints, other: Ints) -> float:
    table, pairs = np.zeros((one.max() + 1, other.max() + 1), np.int32), 0
    for row in range(len(one)):
        pairs += table[one[row], other[row]]
        table[one[row], other[row]] += 1
    return pairs / (len(one) * (len(one) - 1) / 2)


def _silhouettes(placing: Placing, sizes: Floats) -> Floats:
    """By cosine distance. A row is not compared with itself."""
    size = sizes[placing.labels]
    within, between = (1 - placing.inside) * size / np.maximum(size - 1, 1), 1 - placing.outside
    return np.asarray((between - within) / np.maximum(within, between).clip(1e-6))
