"""The merges of hierarchical clustering, from a float32 distance matrix. O(n²) time."""

from collections.abc import Iterable

import numpy as np

from autok.algorithms.dendrogram import Dendrogram
from autok.numeric.arrays import Floats, Ints
from autok.numeric.distances import distance_matrix
from autok.numeric.jit import kernel


def ward_cuts(points: Floats, weights: Floats, counts: Iterable[int]) -> list[Ints]:
    """The labels of two or more weighted points once Ward's linkage has merged them to each of `counts`."""
    tree = Dendrogram(*agglomerate(distance_matrix(points), weights.astype(np.float64), True))
    return [tree.cut(np.arange(len(points) - count, len(points) - 1)) for count in counts]


@kernel
def agglomerate(distances: Floats, weights: Floats, ward: bool) -> tuple[Ints, Floats]:
    """Ward's or average linkage of weighted points, by nearest-neighbour chains; overwrites both arrays.

    Returns a point from each side of every merge, and its height. SciPy's linkage takes no weights.
    """
    count = len(weights)
    pairs, heights = np.empty((count - 1, 2), np.intp), np.empty(count - 1)
    alive, chain, formed_at = np.arange(count), np.empty(count, np.intp), np.zeros(count)
    for a in range(count if ward else 0):
        for b in range(count):
            distances[a, b] *= np.sqrt(2 * weights[a] * weights[b] / (weights[a] + weights[b]))
    chained, length = np.zeros(count, np.bool_), 0
    for merge in range(count - 1):
        left = count - merge
        if length == 0:
            chain[0], chained[alive[0]], length = alive[0], True, 1
        while True:
            a = chain[length - 1]
            b = chain[length - 2] if length > 1 else alive[1] if alive[0] == a else alive[0]
            least = distances[a, b]
            for position in range(left):
                other = np.uintp(alive[position])
                if distances[a, other] < least and alive[position] != a:
                    least, b = distances[a, other], alive[position]
            if chained[b]:  # the previous link, unless rounding has closed a longer loop
                break
            chain[length], chained[b], length = b, True, length + 1
        while chained[b]:
            length -= 1
            chained[chain[length]] = False
        pairs[merge, 0], pairs[merge, 1] = a, b
        heights[merge] = formed_at[b] = max(np.float64(least), formed_at[a], formed_at[b])
        kept = 0
        for position in range(left):
            c = alive[position]
            if c != a:
                alive[kept], kept = c, kept + 1
                to_a, to_b = np.float64(distances[a, c]), np.float64(distances[b, c])
                if ward:
                    square = (weights[a] + weights[c]) * to_a**2 + (weights[b] + weights[c]) * to_b**2
                    square -= weights[c] * np.float64(least) ** 2
                    joined = np.sqrt(max(square, 0.0) / (weights[a] + weights[b] + weights[c]))
                else:
                    joined = (weights[a] * to_a + weights[b] * to_b) / (weights[a] + weights[b])
                distances[b, c] = distances[c, b] = joined
        weights[b] += weights[a]
    return pairs, heights
