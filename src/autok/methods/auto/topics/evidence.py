"""What speaks for each level: it recurs in each half of the rows, keeps neighbours together, and is compact.

No one of these will do. Recurrence alone favours the first split in two, and the silhouette favours every
tight handful of rows within a broad topic.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.methods.auto.stability import overlaps
from autok.methods.auto.topics.levels import Level, find_levels
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
from autok.numeric.nearest.neighbours import nearest_neighbours
from autok.numeric.parallel import parallel_map

_NEIGHBOURS, _NEIGHBOURS_IN_A_HALF = 15, 10
_LISTED = 28  # neighbours; nearly every row then has enough of them in its own half
_FEWEST_IN_A_HALF = 3  # rows of a topic
_SCORED_ROWS = 3000
_NEAREST = 4  # the neighbours that should share a row's topic; the smallest topic has no more


@dataclass(frozen=True)
class Candidate:
    level: Level
    recurrence: float  # the adjusted Rand index with the most similar level of each half, averaged
    together: float  # the share of a row's nearest neighbours that are in its topic
    by_chance: float  # the share of all rows that are
    silhouette: float
    matches: list[Level]  # those levels of the halves

    @property
    def k(self) -> int:
        return self.level.k

    @property
    def score(self) -> float:
        """From 0 to 1."""
        # Between modularity, which a few topics cannot raise far, and kappa, which two raise most easily.
        cohesion = max(self.together - self.by_chance, 0) / max(1 - self.by_chance, 1e-9) ** 0.5
        # A root, since the silhouettes of broad topics are low however real they are.
        return float(max(self.recurrence, 0) * cohesion * max(self.silhouette, 1e-4) ** 0.25)


class Evidence:
    """The levels of all rows, and those that each half gives alone."""

    def __init__(self, units: Floats, least: float, seed: int) -> None:
        self.units, self._neighbours = units, nearest_neighbours(units, _LISTED)
        self._middle = middle = len(units) // 2

        def search(part: tuple[slice, int, float]) -> list[Level]:
            kept = np.zeros(len(units), np.bool_)
            kept[part[0]] = True
            return find_levels(units[part[0]], self._neighbours.among(kept), *part[1:], seed)

        in_half = _NEIGHBOURS_IN_A_HALF, _FEWEST_IN_A_HALF
        parts = [
            (slice(None), _NEIGHBOURS, least),
            (slice(middle), *in_half),
            (slice(middle, None), *in_half),
        ]
        self.levels, *self.halves = parallel_map(search, parts)
        self._scored = np.arange(min(len(units), _SCORED_ROWS)) * len(units) // min(len(units), _SCORED_ROWS)

    def weigh(self, levels: list[Level]) -> list[Candidate]:
        _ = self._labels_by_halves
        return parallel_map(self._weigh, levels)

    def _weigh(self, level: Level) -> Candidate:
        labels = level.label(self.units)
        own = labels[self._scored]
        together = (labels[self._neighbours.indices[:, :_NEAREST]] == labels[:, None]).mean()
        by_chance = ((np.bincount(labels) / len(labels)) ** 2).sum()
        rands, matches = [], []
        for half, labellings in zip(self.halves, self._labels_by_halves, strict=True):
            if half:
                each = [_rand(own, other) for other in labellings]
                rands.append(max(each))
                matches.append(half[int(np.argmax(each))])
        silhouette = _silhouette(self._scored_units @ level.means.T, own, level.sizes)
        return Candidate(level, sum(rands) / 2, float(together), float(by_chance), silhouette, matches)

    def stability(self, labels: Ints, k: int, candidate: Candidate) -> Floats:
        """Each topic's Jaccard overlap with its best match among those of each half, averaged."""
        found = [overlaps(labels, k, match.label(self.units)) for match in candidate.matches]
        return sum(found, np.zeros(k)) / 2

    @cached_property
    def _scored_units(self) -> Floats:
        return self.units[self._scored]

    @cached_property
    def _labels_by_halves(self) -> list[list[Ints]]:
        return parallel_map(lambda half: [level.label(self._scored_units) for level in half], self.halves)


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


def _silhouette(products: Floats, labels: Ints, sizes: Floats) -> float:
    """By cosine distance, whose mean over a topic is one less the product with the topic's mean."""
    rows, size = np.arange(len(labels)), sizes[labels]
    inside = (1 - products[rows, labels]) * size / np.maximum(size - 1, 1)
    products[rows, labels] = -1
    outside = 1 - products.max(axis=1)
    return float(np.mean((outside - inside) / np.maximum(np.maximum(inside, outside), 1e-6)))
