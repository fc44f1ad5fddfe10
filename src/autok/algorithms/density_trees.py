"""Spanning trees that break at gaps and at valleys in density."""

from typing import NamedTuple

import numpy as np

from autok.algorithms.knn_graph import Graph, numbered_roots, root_of
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel


class DensityTree(NamedTuple):
    """A spanning tree's edges, most significant first: cutting the first K - 1 leaves K clusters."""

    ends: Ints  # 2 x edges
    strengths: Floats

    def cut(self, k: int) -> Ints:
        return _components(self.ends, k - 1)


def density_trees(graph: Graph) -> list[DensityTree]:
    """One by gaps alone, then one for each of a fine, a middling and a smooth estimate of density."""
    log_lengths, distances = np.log(graph.lengths), graph.neighbours.distances
    trees = [_ranked_tree(graph, log_lengths, np.log(distances[:, 0]), 0.35)]
    for rank in (3, 8, 16):
        levels = np.log(distances[:, min(rank, 1 + len(distances) * rank // 160, distances.shape[1]) - 1])
        # Mutual reachability, with its many ties settled by length.
        passes = np.maximum(levels[graph.ends].max(axis=0), log_lengths) + 0.01 * log_lengths
        trees.append(_ranked_tree(graph, passes, 1.01 * levels, 0.2))
    return trees


def _ranked_tree(graph: Graph, passes: Floats, levels: Floats, power: float) -> DensityTree:
    """An edge is as strong as its weaker side: its depth under the pass, times a power of its size."""
    order = np.argsort(passes)
    edges, sizes, depths = _merges(graph.ends, order, passes.astype(np.float64), levels.astype(np.float64))
    large = sizes >= np.clip(len(levels) // 40, 2, 5)
    strengths = (np.maximum(depths, 0) * (sizes**power - 1) * large).min(axis=0)
    ranked = np.argsort(-strengths)
    ends = np.ascontiguousarray(graph.ends[:, edges[ranked]])
    return DensityTree(ends, strengths[ranked] * graph.dimension)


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
