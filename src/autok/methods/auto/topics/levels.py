"""Candidate partitions from a few broad topics to many tight ones.

The rows are first cut into small pieces, and every level is a grouping of those. A row's products with the
pieces then give its topic at any level, without another pass over its columns.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from autok.algorithms.leiden import ladder
from autok.algorithms.linkage import ward_cuts
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, cluster_sizes, unit_length
from autok.numeric.jit import kernel
from autok.numeric.parallel import unlocked_property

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

    def products(self) -> Floats:
        """Of each mean with each."""
        return self.means @ self.means.T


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

    @unlocked_property
    def k(self) -> int:
        return len(self.sizes)

    @property
    def is_lopsided(self) -> bool:
        """Whether one topic is most of the rows. It then lies around the middle, where angles are noise."""
        return bool(self.sizes.max() > _DOMINANT * self.sizes.sum())

    @unlocked_property
    def means(self) -> Floats:
        return cluster_means(self.pieces.means, self.topics, self.k, self.pieces.sizes).astype(np.float32)

    @unlocked_property
    def centres(self) -> Floats:
        return unit_length(self.means)

    def label(self, units: Floats) -> Ints:
        return np.asarray((units @ self.centres.T).argmax(axis=1))

    def merged(self, counts: list[int]) -> list["Level"]:
        """By Ward's linkage to each of `counts`, and then by k-means steps that move whole pieces."""
        cuts, products = ward_cuts(self.means, self.sizes, counts), self.pieces.products()
        topics = (np.append(cut, -1).astype(np.int32)[self.topics] for cut in cuts)
        return [Level.of(self.pieces, _settled(each, self.pieces.sizes, products)) for each in topics]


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


def place(levels: list[Level], units: Floats) -> list[Placing]:
    """`levels` must share their pieces."""
    if not levels:
        return []
    pieces = levels[0].pieces
    with_rows, with_pieces = pieces.means @ units.T, pieces.products()
    return [Placing(*_place(level.topics, pieces.sizes, with_pieces, with_rows)) for level in levels]


def _settled(topics: Ints, sizes: Floats, with_pieces: Floats) -> Ints:
    """It stops short of a step that would empty a topic."""
    for _ in range(_STEPS):
        moved = _place(topics, sizes, with_pieces, with_pieces)[0]
        if (moved == topics).all() or np.count_nonzero(np.bincount(moved)) <= topics.max():
            break
        topics = moved
    return topics


@kernel
def _place(
    topics: Ints, sizes: Floats, with_pieces: Floats, with_rows: Floats
) -> tuple[Ints, Floats, Floats]:
    """A `Placing`, from the products of the pieces' means with each other and with the rows."""
    count = with_rows.shape[1]
    labels, total = np.zeros(count, np.int32), np.zeros(count, np.float32)
    best = np.full(count, -np.inf, np.float32)
    inside, outside = np.full(count, -1, np.float32), np.full(count, -1, np.float32)
    members = np.empty(len(topics), np.uintp)
    for topic in range(topics.max() + 1):
        found, size, square = 0, 0.0, 0.0  # `square` is that of the length of the topic's sum
        for piece in range(len(topics)):
            if topics[piece] != topic:
                continue
            weight, crossed = np.float32(sizes[piece]), 0.0
            for earlier in members[:found]:
                crossed += sizes[earlier] * with_pieces[piece, earlier]
            square += weight * (2 * crossed + weight * with_pieces[piece, piece])
            members[found], found, size = piece, found + 1, size + sizes[piece]
            for row in range(count):
                total[row] += weight * with_rows[piece, row]
        share, scale = np.float32(1 / size), np.float32(1 / np.sqrt(max(square, 1e-18)))
        for row in range(count):
            mean, cosine, before, leader = total[row] * share, total[row] * scale, inside[row], labels[row]
            wins = cosine > best[row]
            outside[row] = max(outside[row], before if wins else mean)
            inside[row], labels[row] = mean if wins else before, np.int32(topic) if wins else leader
            best[row], total[row] = max(best[row], cosine), 0
    return labels, inside, outside
