"""A hierarchy of merges, and the clusters that undoing some of them leaves."""

from collections.abc import Iterable

import numpy as np

from autok.numeric.arrays import Floats, Ints


class Tree:
    """Nodes 0 to n-1 are the points; node n+i is the i-th lowest merge."""

    def __init__(self, pairs: Ints, heights: Floats) -> None:
        """`pairs` holds a point from each side of every merge, in any order."""
        order = np.argsort(heights, kind="stable")
        self.n_points = len(heights) + 1
        self.heights = heights[order]
        self.children = self._link(pairs[order].tolist())
        self._widths = self.totals(np.ones(self.n_points)).astype(int).tolist()
        # With the points laid out in the tree's order, each node is one stretch of them.
        self._starts = [0] * len(self._widths)
        for merge in reversed(range(len(heights))):
            (left, right), start = self.children[merge], self._starts[self.n_points + merge]
            self._starts[left], self._starts[right] = start, start + self._widths[left]

    def _link(self, pairs: list[list[int]]) -> list[tuple[int, int]]:
        parents = list(range(2 * self.n_points - 1))

        def top(node: int) -> int:
            while parents[node] != node:
                parents[node] = parents[parents[node]]
                node = parents[node]
            return node

        children = []
        for node, (a, b) in enumerate(pairs, start=self.n_points):
            left, right = top(a), top(b)
            parents[left] = parents[right] = node
            children.append((left, right))
        return children

    def totals(self, by_point: Floats) -> Floats:
        """For each node, the sum over its points."""
        totals = by_point.tolist()
        for left, right in self.children:
            totals.append(totals[left] + totals[right])
        return np.array(totals)

    def smaller_sides(self, by_point: Floats) -> Floats:
        """For each merge, the lesser of its two sides' totals."""
        return np.asarray(self.totals(by_point)[np.array(self.children, int).reshape(-1, 2)].min(axis=1))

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
        sides = np.array([self.children[merge] for merge in merges]).ravel()
        undone = np.sort([self._starts[self.children[merge][1]] for merge in merges])
        starts = np.array([self._starts[side] for side in sides])
        ends = starts + [self._widths[side] for side in sides]
        return self.label(sides[np.searchsorted(undone, starts, "right") == np.searchsorted(undone, ends)])
