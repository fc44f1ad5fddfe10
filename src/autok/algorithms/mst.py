"""Minimum spanning trees: Prim's of a distance matrix, and Kruskal's of a graph."""

import numpy as np

from autok.algorithms.disjoint_set import find
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel


@kernel
def prim(distances: Floats, floors: Floats) -> tuple[Ints, Floats]:
    """The tree's edges and their lengths, where none is shorter than the floor of either end. O(n²) time."""
    count = len(floors)
    pairs, heights = np.empty((count - 1, 2), np.intp), np.empty(count - 1)
    outside, sources, gaps = np.arange(count), np.zeros(count, np.intp), np.full(count, np.inf)
    newest = count - 1
    for left in range(count - 1, 0, -1):
        best = 0
        for position in range(left):
            other = np.uintp(outside[position])
            gap = max(distances[newest, other], floors[newest], floors[other])
            if gap < gaps[position]:
                gaps[position], sources[position] = gap, newest
            if gaps[position] < gaps[best]:
                best = position
        newest, last = outside[best], left - 1
        pairs[last, 0], pairs[last, 1], heights[last] = sources[best], newest, gaps[best]
        outside[best], sources[best], gaps[best] = outside[last], sources[last], gaps[last]
    return pairs, heights


@kernel
def kruskal(ends: Ints, order: Ints, count: int) -> tuple[Ints, Ints]:
    """The tree's edges in `order`, and the two nodes that each joins. `ends` is 2 x edges, in int32.

    Nodes below `count` are the points of the connected graph; node `count + i` is what the i-th edge makes.
    """
    parents, found = np.arange(2 * count - 1), 0
    edges, children = np.zeros(count - 1, np.int64), np.zeros((count - 1, 2), np.int64)
    for edge in order:
        one, other = find(parents, np.int64(ends[0, edge])), find(parents, np.int64(ends[1, edge]))
        if one != other:
            edges[found], children[found, 0], children[found, 1] = edge, one, other
            parents[one] = parents[other] = count + found
            found += 1
    return edges, children


@kernel
def node_totals(children: Ints, by_point: Floats) -> Floats:
    """For each node of `kruskal`'s hierarchy, the sum over its points."""
    totals = np.empty(len(by_point) + len(children))
    for point in range(len(by_point)):
        totals[point] = by_point[point]
    for merge in range(len(children)):
        totals[len(by_point) + merge] = totals[children[merge, 0]] + totals[children[merge, 1]]
    return totals
