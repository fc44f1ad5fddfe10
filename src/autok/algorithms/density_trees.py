"""Spanning trees that break at gaps and at valleys in density."""

from typing import NamedTuple

import numpy as np

from autok.algorithms.disjoint_set import find, set_labels
from autok.algorithms.knn_graph import Graph
from autok.algorithms.mst import kruskal, node_totals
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
    edges, children = kruskal(graph.ends, np.argsort(passes), len(levels))
    sides = np.ascontiguousarray(children.T)
    sizes = node_totals(children, np.ones(len(levels)))[sides]
    depths = passes[edges] - node_totals(children, levels.astype(np.float64))[sides] / sizes
    large = sizes >= np.clip(len(levels) // 40, 2, 5)
    strengths = (np.maximum(depths, 0) * (sizes**power - 1) * large).min(axis=0)
    ranked = np.argsort(-strengths)
    ends = np.ascontiguousarray(graph.ends[:, edges[ranked]])
    return DensityTree(ends, strengths[ranked] * graph.dimension)


@kernel
def _components(ends: Ints, skipped: int) -> Ints:
    parents = np.arange(ends.shape[1] + 1)
    for edge in range(skipped, ends.shape[1]):
        parents[find(parents, np.int64(ends[0, edge]))] = find(parents, np.int64(ends[1, edge]))
    return set_labels(parents)
