"""A hierarchy of merges, and the clusters that undoing some of them leaves."""

from collections.abc import Iterable

import numpy as np

from autok.algorithms.mst import kruskal, node_totals
from autok.numeric.arrays import Floats, Ints


class Dendrogram:
    """Nodes 0 to n-1 are the points; node n+i is the i-th lowest merge."""

    def __init__(self, pairs: Ints, heights: Floats) -> None:
        """`pairs` holds a point from each side of every merge, in any order."""
        order = np.argsort(heights, kind="stable")
        self.n_points = len(heights) + 1
        self.heights = heights[order]
        self._children = kruskal(np.ascontiguousarray(pairs.T, np.int32), order, self.n_points)[1]
        self.children: list[list[int]] = self._children.tolist()
        self._widths = self.totals(np.ones(self.n_points)).astype(int).tolist()
        # With the points laid out in the tree's order, each node is one stretch of them.
        self._starts = [0] * len(self._widths)
        for merge in reversed(range(len(heights))):
            (left, right), start = self.children[merge], self._starts[self.n_points + merge]
            self._starts[left], self._starts[right] = start, start + self._widths[left]

    def totals(self, by_point: Floats) -> Floats:
        """For each node, the sum over its points."""
        return node_totals(self._children, by_point.astype(np.float64))

    def smaller_sides(self, by_point: Floats) -> Floats:
        """For each merge, the lesser of its two sides' totals."""
        return np.asarray(self.totals(by_point)[self._children].min(axis=1))

    def label(self, nodes: Iterable[int]) -> Ints:
        """Each point's place among `nodes`, the last that holds it; -1 if none does."""
        labels = np.full(self.n_points, -1, np.int32)
        for cluster, node in enumerate(nodes):
            labels[self._starts[node] : self._starts[node] + self._widths[node]] = cluster
        return labels[self._starts[: self.n_points]]

    def cut(self, merges: Ints) -> Ints:
        """Labels once `merges` are undone. Points that joined between two of them get -1."""
        if not len(merges):
            return np.zeros(self.n_points, np.int32)
        sides = self._children[merges].ravel()
        undone = np.sort([self._starts[self.children[merge][1]] for merge in merges])
        starts = np.array([self._starts[side] for side in sides])
        ends = starts + [self._widths[side] for side in sides]
        return self.label(sides[np.searchsorted(undone, starts, "right") == np.searchsorted(undone, ends)])
