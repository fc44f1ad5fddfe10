"""Candidate partitions from a few broad topics to many tight ones.

The rows are first cut into small pieces, and every level is a grouping of those. A row's products with the
pieces then give its topic at any level, without another pass over its columns.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from autok.algorithms.leiden import ladder
from autok.algorithms.linkage import ward_cuts
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, cluster_sizes, unit_length
from autok.numeric.jit import kernel

FEWEST_ROWS = 5  # that a topic's centre stands for, so that the model holds no one's row
_BROAD = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19)  # numbers of topics that are also reached by merging
_MERGED_FROM = 30  # the fewest communities to merge, so that few of them straddle two broad topics
_DOMINANT = 2 / 3  # of the rows
_STEPS = 5  # of k-means on the pieces, after a merge


class Pieces(NamedTuple):
    means: Floats  # float32
    sizes: Floats

    @classmethod
    def of(cls, units: Floats, labels: Ints) -> "Pieces":
        count = int(labels.max()) + 1
        return cls(cluster_means(units, labels, count).astype(np.float32), cluster_sizes(labels, count))


class Placing(NamedTuple):
    """For each row: its topic, and its mean cosine with the rows of that topic and of the best other."""

    labels: Ints
    inside: Floats
    outside: Floats


@dataclass(frozen=True)
class Level:
    """A row belongs to the topic whose mean is at the least angle to it."""

    pieces: Pieces
    topics: Ints  # for each piece; -1 leaves it out
    sizes: Floats

    @classmethod
    def of(cls, pieces: Pieces, topics: Ints, least: float = 1) -> "Level":
        """Without the topics of under `least` rows, though never without the largest."""
        sizes = cluster_sizes(topics, int(topics.max()) + 1, pieces.sizes)
        kept = sizes >= min(least, sizes.max())
        numbers = np.append(np.where(kept, kept.cumsum() - 1, -1), -1).astype(np.int32)
        return cls(pieces, numbers[topics], sizes[kept])

    @cached_property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def is_lopsided(self) -> bool:
        """Whether one topic is most of the rows. It then lies around the middle, where angles are noise."""
        return bool(self.sizes.max() > _DOMINANT * self.sizes.sum())

    @cached_property
    def means(self) -> Floats:
        return cluster_means(self.pieces.means, self.topics, self.k, self.pieces.sizes).astype(np.float32)

    @cached_property
    def centres(self) -> Floats:
        return unit_length(self.means)

    def label(self, units: Floats) -> Ints:
        return np.asarray((units @ self.centres.T).argmax(axis=1))

    def place(self, products: Floats) -> Placing:
        """From the products of the pieces' means with some rows, one row to a column."""
        shares = (self.pieces.sizes / self.sizes[self.topics]).astype(np.float32)
        order = np.argsort(self.topics, kind="stable")[np.count_nonzero(self.topics < 0) :]
        lengths = np.sqrt(np.einsum("ij,ij->i", self.means, self.means)).clip(1e-9)
        return Placing(*_place(products, order, self.topics, shares, lengths))

    def merged(self, counts: list[int]) -> list["Level"]:
        """By Ward's linkage to each of `counts`, and then by k-means steps that move whole pieces."""
        cuts = ward_cuts(self.means, self.sizes, counts)
        return [Level.of(self.pieces, np.append(cut, -1)[self.topics])._settled(_STEPS) for cut in cuts]

    def _settled(self, steps: int) -> "Level":
        moved = Level.of(self.pieces, self.label(self.pieces.means))
        if not steps or moved.k < self.k or np.array_equal(moved.topics, self.topics):
            return self
        return moved._settled(steps - 1)


def find_levels(units: Floats, graph: sparse.csr_array, least: float, seed: int) -> list[Level]:
    """Leiden's ladder, and broad topics by merging. Each topic has `least` rows or more.

    A low resolution joins what is linked, however thinly, where merging joins what is alike.
    """
    labels, rungs = ladder(graph, seed)
    pieces = Pieces.of(units, labels)
    levels = [Level.of(pieces, rung, least) for rung in rungs]
    start = Level.of(pieces, next((rung for rung in rungs[::-1] if rung.max() >= _MERGED_FROM), rungs[0]))
    if counts := [k for k in _BROAD if k < start.k]:
        levels += [Level.of(pieces, level.topics, least) for level in start.merged(counts)]
    return [level for level in levels if level.k > 1]


@kernel
def _place(
    products: Floats, order: Ints, topics: Ints, shares: Floats, lengths: Floats
) -> tuple[Ints, Floats, Floats]:
    """`order` lists the pieces topic by topic."""
    count = products.shape[1]
    labels, total = np.zeros(count, np.int32), np.zeros(count, np.float32)
    best = np.full(count, -np.inf, np.float32)
    inside, outside = np.full(count, -1, np.float32), np.full(count, -1, np.float32)
    for place, piece in enumerate(order):
        topic, share = topics[piece], shares[piece]
        for row in range(count):
            total[row] += share * products[piece, row]
        if place + 1 < len(order) and topics[order[place + 1]] == topic:
            continue
        scale = np.float32(1) / lengths[topic]
        for row in range(count):
            mean, before, leader = total[row], inside[row], labels[row]
            wins = mean * scale > best[row]
            outside[row] = max(outside[row], before if wins else mean)
            inside[row], labels[row] = mean if wins else before, topic if wins else leader
            best[row], total[row] = max(best[row], mean * scale), 0
    return labels, inside, outside
