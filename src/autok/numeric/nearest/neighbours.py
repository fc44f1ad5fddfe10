"""Each row's nearest rows."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.special import digamma

from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel
from autok.numeric.parallel import parallel_map
from autok.numeric.simd import LANES, below, load, lowest_bit, repeat, subtract

_TREE_COLUMNS = 4  # in more columns a k-d tree prunes too little to beat matrix products
_BLOCK_ROWS = 256  # so that a block of products stays in the cache
_TREE_BLOCK_ROWS = 1000  # a millisecond or two, which is worth a thread
_ROWS_A_NEIGHBOUR, _LOCAL = 8, (3, 12)  # a neighbourhood must stay a small part of a small table
_DIMENSIONS = (1, 16)  # a dozen neighbours cannot tell higher dimensions apart


class Neighbours(NamedTuple):
    """Nearest first, and never the row itself."""

    indices: Ints  # int32
    distances: Floats  # float32

    @classmethod
    def of(cls, indices: Ints, distances: Floats) -> "Neighbours":
        floor = 1e-3 * np.median(distances[:, -1]) + 1e-9  # keeps logarithms finite
        return cls(indices.astype(np.int32), np.maximum(distances, floor).astype(np.float32))

    @property
    def local_count(self) -> int:
        return min(int(np.clip(len(self.indices) // _ROWS_A_NEIGHBOUR, *_LOCAL)), self.indices.shape[1])

    @property
    def dimension(self) -> float:
        """How many dimensions the rows fill locally, from how fast the distance to neighbours grows."""
        far = self.local_count
        near = 1 + (far - 1) // 3
        growth = np.log(self.distances[:, far - 1] / self.distances[:, near - 1]).mean()
        return float(np.clip((digamma(far) - digamma(near)) / max(growth, 1e-3), *_DIMENSIONS))

    def sparseness(self, rank: int) -> Floats:
        """The log distance to a row's `rank`-th neighbour, averaged over the rows near it."""
        radii = np.log(self.distances[:, min(rank, 1 + len(self.indices) // 10) - 1].astype(np.float64))
        around = radii[self.indices[:, :rank]]
        return np.asarray((radii + around.sum(axis=1)) / (1 + around.shape[1]))

    def among(self, kept: Mask) -> "Neighbours":
        """The lists of the kept rows alone, renumbered. A list that runs short repeats its last entry."""
        return Neighbours(*_restrict(self.indices, self.distances, np.where(kept, kept.cumsum() - 1, -1)))


def nearest_neighbours(points: Floats, count: int) -> Neighbours:
    """Exact, and quadratic in the rows beyond a few columns: for samples only."""
    count = min(count, len(points) - 1)
    if points.shape[1] <= _TREE_COLUMNS:
        tree, ranks = KDTree(points), np.arange(2, count + 2)
        # In the tree's own order, one query walks much the same nodes as the last.
        parts = np.array_split(tree.indices, 1 + len(points) // _TREE_BLOCK_ROWS)
        found = parallel_map(lambda rows: tree.query(points[rows], ranks), parts)
        distances, indices = (np.vstack(each)[np.argsort(tree.indices)] for each in zip(*found, strict=True))
    else:
        points = points.astype(np.float32, copy=False)
        halves, everyone = np.einsum("ij,ij->i", points, points) / 2, np.arange(len(points), dtype=np.int32)
        indices = np.zeros((len(points), count), np.int32)
        gaps = np.full(indices.shape, np.inf, np.float32)

        def search(start: int) -> None:
            rows = slice(start, start + _BLOCK_ROWS)
            keep_closest(points[rows] @ points.T, everyone[rows], everyone, halves, indices, gaps)

        parallel_map(search, range(0, len(points), _BLOCK_ROWS))
        distances = np.sqrt(2 * np.maximum(gaps + halves[:, None], 0))
    return Neighbours.of(indices, distances)


@kernel
def keep_closest(
    products: Floats, rows: Ints, others: Ints, halves: Floats, indices: Ints, gaps: Floats
) -> None:
    """Put into the sorted lists of `rows` those of `others` that are closer, by their `products`.

    `halves` are half the others' squared lengths. A gap is that less the product, which ranks as distance.
    Both are C-contiguous float32.
    """
    last, count, lengths = indices.shape[1] - 1, len(halves), halves[None]
    for position, row in enumerate(rows):
        found, kept, own = indices[row], gaps[row], products[position]
        for start in range(0, count, LANES):
            if start + LANES <= count:  # most blocks hold none that is closer
                block = subtract(load(lengths, 0, start), load(products, position, start))
                closer = below(block, repeat(kept[last]))
            else:
                closer = (1 << (count - start)) - 1
            while closer:
                other, closer = start + lowest_bit(closer), closer & (closer - 1)
                gap = halves[other] - own[other]
                if gap < kept[last] and others[other] != row:
                    place, one = np.uintp(last), np.uintp(1)  # unsigned, so never checked for being negative
                    while place and kept[place - one] > gap:
                        kept[place], found[place] = kept[place - one], found[place - one]
                        place -= one
                    kept[place], found[place] = gap, others[other]


@kernel
def _restrict(indices: Ints, distances: Floats, numbers: Ints) -> tuple[Ints, Floats]:
    n_kept, count = 0, indices.shape[1]
    for number in numbers:
        n_kept += number >= 0
    kept_indices, kept_distances = np.empty((n_kept, count), np.int32), np.empty((n_kept, count), np.float32)
    for row in range(len(numbers)):
        new, filled = numbers[row], 0
        if new < 0:
            continue
        last = new  # a row that has lost every neighbour points to itself
        for place in range(count):
            if numbers[indices[row, place]] >= 0:
                last = numbers[indices[row, place]]
                kept_indices[new, filled], kept_distances[new, filled] = last, distances[row, place]
                filled += 1
        for place in range(filled, count):
            kept_indices[new, place], kept_distances[new, place] = last, distances[row, count - 1]
    return kept_indices, kept_distances
