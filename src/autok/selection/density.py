"""Spanning trees that break at gaps and at valleys in density."""

from typing import NamedTuple

import numpy as np

from autok.arrays import Floats, Ints
from autok.jit import kernel
from autok.selection.graph import Graph, numbered_roots, root_of


class DensityTree(NamedTuple):
    """A spanning tree's edges, most significant first: cutting the first K - 1 leaves K clusters."""

    ends: Ints  # 2 x edges
    strengths: Floats

    def cut(self, k: int) -> Ints:
        return _components(self.ends, k - 1)


def sparseness(graph: Graph, rank: int) -> Floats:
    """The log distance to a row's `rank`-th neighbour, averaged over the rows near it."""
    indices, distances = graph.neighbours
    radii = np.log(distances[:, min(rank, 1 + len(distances) // 10, distances.shape[1]) - 1])
    return np.asarray((radii + radii[indices[:, :rank]].sum(axis=1)) / (1 + indices[:, :rank].shape[1]))


def density_trees(graph: Graph) -> list[DensityTree]:
    """By gaps alone, favouring any cut and then even ones; by valleys in a fine and in a smooth density."""
    log_lengths = np.log(graph.lengths)
    trees = _ranked_trees(graph, log_lengths, sparseness(graph, 2) - 0.3, (0.15, 0.5))
    for rank, powers in ((5, (0.35,)), (16, (0.25,))):
        levels = sparseness(graph, rank)
        passes = np.maximum(levels[graph.ends].max(axis=0), log_lengths) + 0.01 * log_lengths
        trees += _ranked_trees(graph, passes, levels + 0.01 * levels, powers)
    return trees


def _ranked_trees(
    graph: Graph, passes: Floats, levels: Floats, powers: tuple[float, ...]
) -> list[DensityTree]:
    """An edge is as strong as its weaker side: that side's depth under the pass, times a power of its size."""
    order = np.argsort(passes)
    edges, sizes, depths = _merges(graph.ends, order, passes.astype(np.float64), levels.astype(np.float64))
    fewest = np.clip(len(levels) // 40, 2, 5)
    trees = []
    for power in powers:
        strengths = (np.maximum(depths, 0) * (sizes**power - 1) * (sizes >= fewest)).min(axis=0)
        ranked = np.argsort(-strengths)
        ends = np.ascontiguousarray(graph.ends[:, edges[ranked]])
        trees.append(DensityTree(ends, strengths[ranked] * graph.dimension))
    return trees


@kernel
def _merges(ends: Ints, order: Ints, passes: Floats, levels: Floats) -> tuple[Ints, Floats, Floats]:
    """Kruskal's tree, with the size of each edge's two sides and their mean depth under it."""
    n_rows = len(levels)
    parents, counts, totals = np.empty(n_rows, np.int64), np.empty(n_rows), levels.copy()
    for row in range(n_rows):
        parents[row], counts[row] = row, 1
    edges, sizes, depths = (
        np.zeros(n_rows - 1, np.int64),
        np.zeros((2, n_rows - 1)),
        np.zeros((2, n_rows - 1)),
    )
    found = 0
    for edge in order:
        one, other = root_of(parents, np.int64(ends[0, edge])), root_of(parents, np.int64(ends[1, edge]))
        if one != other:
            edges[found], sizes[0, found], sizes[1, found] = edge, counts[one], counts[other]
            depths[0, found] = passes[edge] - totals[one] / counts[one]
            depths[1, found] = passes[edge] - totals[other] / counts[other]
            parents[other] = one
            counts[one] += counts[other]
            totals[one] += totals[other]
            found += 1
    return edges, sizes, depths


@kernel
def _components(ends: Ints, skipped: int) -> Ints:
    parents = np.empty(ends.shape[1] + 1, np.int64)
    for row in range(len(parents)):
        parents[row] = row
    for edge in range(skipped, ends.shape[1]):
        parents[root_of(parents, np.int64(ends[0, edge]))] = root_of(parents, np.int64(ends[1, edge]))
    return numbered_roots(parents)
