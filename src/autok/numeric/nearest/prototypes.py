"""The cluster of each row's nearest prototype.

One exact scan defines the answer. The shortcuts only settle rows that it would provably settle the same
way, so the size of a batch changes the speed and never a label.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.nearest.scan import INDEX, NEAREST, nearest_two
from autok.numeric.parallel import map_blocks

_MANY_PROTOTYPES, _MANY_ROWS = 256, 2000  # with fewer of either, setting up pivots costs more than it saves
_MANY_COLUMNS = 24  # from here pivots rule out little, and matrix products are faster
_VERY_MANY_COLUMNS, _SOME_PROTOTYPES = 128, 48  # from both, pivots are not worth trying
_MARGIN = 1 + 1e-9  # covers float64 rounding


@dataclass(frozen=True)
class PrototypeSearch:
    """Rows whose squared distance to every prototype is over `limit` are noise."""

    prototypes: Floats
    clusters: Ints
    limit: float

    def label(self, points: Floats) -> Ints:
        labels = np.empty(len(points), np.int32)
        search: Callable[[Floats, Ints], Ints]
        width, count = points.shape[1], len(self.prototypes)
        if width >= _VERY_MANY_COLUMNS and count >= _SOME_PROTOTYPES and len(points) >= _SOME_PROTOTYPES:
            search, cells = self._search_by_products, max(width, count)
        elif count < _MANY_PROTOTYPES or len(points) < _MANY_ROWS:
            search, cells = self._scan, width * (1 + count // 64)
        else:
            # Large blocks, since the search from pivots pays a fixed price for each pivot in each.
            search, cells = self._search_from_pivots, max(4, width // 4)

        def fill(rows: slice) -> None:
            block = np.ascontiguousarray(points[rows], np.float64)
            block = block if block.flags.writeable else block.copy()
            labels[rows] = search(block, np.arange(len(block), dtype=np.int32))

        map_blocks(fill, len(points), cells)
        return labels

    def _scan(self, points: Floats, rows: Ints, among: Ints | slice = slice(None)) -> Ints:
        found = nearest_two(points, rows, self.prototypes[among])
        labels: Ints = self.clusters[among][found[INDEX].astype(np.intp)]
        if self.limit < np.inf:
            labels[found[NEAREST] > self.limit] = -1
        return labels

    @cached_property
    def _pivots(self) -> tuple[Ints, Floats, Floats]:
        """A few prototypes; their squared distances to all; and to the nearest in another cluster."""
        points, everyone = self.prototypes, np.arange(len(self.prototypes), dtype=np.int32)
        pivots = np.argsort(self.clusters, kind="stable")[:: int(np.sqrt(len(points)))]
        gaps = np.array([nearest_two(points, everyone, points[[pivot]])[NEAREST] for pivot in pivots])
        foreign = self.clusters[pivots, None] != self.clusters
        return pivots, gaps, np.where(foreign, gaps, np.inf).min(axis=1)

    def _search_from_pivots(self, points: Floats, rows: Ints) -> Ints:
        """A row's nearest prototype is at most twice as far from a pivot as the row is."""
        pivots, gaps, clearance = self._pivots
        found = nearest_two(points, rows, self.prototypes[pivots])
        pivot = found[INDEX].astype(np.int16)
        with np.errstate(over="ignore"):
            radius = 4 * _MARGIN * found[NEAREST]
        labels: Ints = self.clusters[pivots][pivot]
        rows = rows[(radius >= clearance[pivot]) | (found[NEAREST] > self.limit)]
        if points.shape[1] >= _MANY_COLUMNS:
            step = max(64, 2**20 // len(self.prototypes))
            for start in range(0, len(rows), step):
                part = rows[start : start + step]
                labels[part] = self._search_by_products(points, part)
            return labels
        rows = rows[np.argsort(pivot[rows], kind="stable")]
        for own, group in enumerate(np.split(rows, np.cumsum(np.bincount(pivot[rows]))[:-1])):
            # Rows far from the pivot are scanned separately, so that they do not widen the search.
            radii = radius[group]
            near = radii <= 2 * (radii / len(radii)).sum()
            for part in (group[near], group[~near]):
                if len(part):
                    labels[part] = self._scan(points, part, np.flatnonzero(gaps[own] <= radius[part].max()))
        return labels

    @cached_property
    def _factors(self) -> tuple[Floats, Floats, Floats, Ints, Ints]:
        """The origin, then by cluster: float32 prototypes, their squared lengths, clusters and starts."""
        origin = self.prototypes.mean(axis=0)
        order = np.argsort(self.clusters, kind="stable")
        centred = (self.prototypes[order] - origin).astype(np.float32)
        clusters, starts = np.unique(self.clusters[order], return_index=True)
        return origin, -2 * centred, np.einsum("ij,ij->i", centred, centred), clusters, starts

    def _search_by_products(self, points: Floats, rows: Ints) -> Ints:
        """Float32 matrix products settle the rows whose winner leads by more than rounding could."""
        with np.errstate(over="ignore", invalid="ignore"):
            origin, factors, lengths, clusters, starts = self._factors
            centred = (points[rows] - origin).astype(np.float32)
            scores = centred @ factors.T
            scores += lengths
            by_cluster = np.minimum.reduceat(scores, starts, axis=1)
            own = np.einsum("ij,ij->i", centred, centred)
            single = np.finfo(np.float32)
            error = 4 * (points.shape[1] + 8) * (single.eps * (own + lengths.max()) + single.tiny)
            bound = by_cluster.min(axis=1) + error
            settled = ((by_cluster <= bound[:, None]).sum(axis=1) == 1) & (bound + own < self.limit)
        labels: Ints = clusters[by_cluster.argmin(axis=1)]
        labels[~settled] = self._scan(points, rows[~settled])
        return labels
