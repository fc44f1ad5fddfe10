"""Spanning trees that break at gaps and at valleys in density."""

from typing import NamedTuple

import numpy as np

from autok.algorithms.disjoint_set import find, set_labels
from autok.algorithms.knn_graph import Graph
from autok.algorithms.mst import kruskal, node_totals
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel

_DENSITY_RANKS = (3, 8, 16)  # the neighbour whose distance gives a fine, a middling and a smooth density
_RANKS_FULL_FROM = 160  # fewer rows get lower ranks, or a neighbourhood would span whole clusters
_GAP_POWER, _VALLEY_POWER = 0.35, 0.2  # how much size counts: more for gaps, as any outlier has a wide one
_TIE_BREAK = 0.01  # mutual reachability has many ties, which this share of an edge's length settles
_ROWS_A_SIDE_ROW, _SMALLEST_SIDE = 40, (2, 5)  # a side of under 2 to 5 rows is outliers, not a cluster


class DensityTree(NamedTuple):
    """A spanning tree's edges, most significant first: cutting the first K - 1 leaves K clusters."""

    ends: Ints  # 2 x edges
    strengths: Floats

    def cut(self, k: int) -> Ints:
        return _components(self.ends, k - 1)


def density_trees(graph: Graph) -> list[DensityTree]:
    """One by gaps alone, then one for each of a fine, a middling and a smooth estimate of density."""
    log_lengths, distances = np.log(graph.lengths), graph.neighbours.distances
    trees = [_ranked_tree(graph, log_lengths, np.log(distances[:, 0]), _GAP_POWER)]
    for rank in _DENSITY_RANKS:
        scaled = min(rank, 1 + len(distances) * rank // _RANKS_FULL_FROM, distances.shape[1])
        levels = np.log(distances[:, scaled - 1])
        heights = np.maximum(levels[graph.ends].max(axis=0), log_lengths) + _TIE_BREAK * log_lengths
        trees.append(_ranked_tree(graph, heights, (1 + _TIE_BREAK) * levels, _VALLEY_POWER))
    return trees


def _ranked_tree(graph: Graph, heights: Floats, levels: Floats, power: float) -> DensityTree:
    """Each side scores its mean depth below the edge times a power of its size; the less counts."""
    edges, children = kruskal(graph.ends, np.argsort(heights), len(levels))
    sides = np.ascontiguousarray(children.T)
    sizes = node_totals(children, np.ones(len(levels)))[sides]
    depths = heights[edges] - node_totals(children, levels.astype(np.float64))[sides] / sizes
    large = sizes >= np.clip(len(levels) // _ROWS_A_SIDE_ROW, *_SMALLEST_SIDE)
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
