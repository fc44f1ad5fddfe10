"""Partitions that cut few edges of the neighbour graph, found on its patches."""

import numpy as np

from autok.algorithms.kmeans.lloyd import lloyd
from autok.algorithms.knn_graph import Graph, smoothed
from autok.algorithms.spectral_embedding import embed, spectrum
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
from autok.numeric.parallel import unlocked_property

_WEAKEST_LINK = 2e-3  # bonds and eigenvalues far below this all mean "apart", so their ratios say nothing
_KMEANS_STEPS, _VOTING_ROUNDS = 10, 3  # both start close to their answer


class GraphCuts:
    """Greedy merging of patches, and spectral clustering started from it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        count = int(graph.patches.max()) + 1
        one, other = graph.patches[graph.ends]
        links = np.bincount(one * count + other, graph.affinities, count * count).reshape(count, count)
        self._links = np.add(links, links.T, dtype=np.float64)
        self._volumes = self._links.sum(axis=1) + 1e-9
        self._levels, bonds = _merge_patches(self._links.copy(), self._volumes.copy())
        self.linkage_strengths = 1 / (bonds[2:] + _WEAKEST_LINK)

    def linkage(self, k: int) -> Ints:
        return self._to_rows(self._merged(k))

    def spectral(self, k: int) -> Ints:
        embedding = embed(self._spectrum[1], k)
        start = np.eye(k)[self._merged(k)].T * self._volumes
        centres = start @ embedding / start.sum(axis=1, keepdims=True)
        return self._to_rows(lloyd(embedding, centres, self._volumes, max_steps=_KMEANS_STEPS).labels)

    @property
    def spectral_strengths(self) -> Floats:
        return np.asarray(1 / (self._spectrum[0][1:] + _WEAKEST_LINK))

    @unlocked_property
    def _spectrum(self) -> tuple[Floats, Floats]:
        return spectrum(self._links, self._volumes, len(self._volumes))

    def _merged(self, k: int) -> Ints:
        return np.unique(self._levels[k], return_inverse=True)[1].astype(np.int32)

    def _to_rows(self, patch_labels: Ints) -> Ints:
        return smoothed(patch_labels[self._graph.patches], self._graph.neighbours.indices, _VOTING_ROUNDS)


@kernel
def _merge_patches(links: Floats, volumes: Floats) -> tuple[Ints, Floats]:
    """For each K, the patches' groups, and the bond that the next merge follows.

    A bond is the share of each group's edges that lead to the other, summed: their normalised cut.
    """
    count = len(volumes)
    levels, bonds, alive = np.zeros((count + 1, count), np.int32), np.zeros(count + 1), np.arange(count)
    for patch in range(count):
        levels[count, patch] = patch
    for k in range(count, 1, -1):
        keep, drop, bonds[k] = 0, 1, -1.0
        for i in range(k):
            for j in range(i):
                bond = links[alive[i], alive[j]] * (1 / volumes[alive[i]] + 1 / volumes[alive[j]])
                if bond > bonds[k]:
                    keep, drop, bonds[k] = j, i, bond
        kept, dropped = alive[keep], alive[drop]
        alive[drop] = alive[k - 1]
        volumes[kept] += volumes[dropped]
        for patch in range(count):
            links[kept, patch] = links[patch, kept] = links[kept, patch] + links[dropped, patch]
            levels[k - 1, patch] = kept if levels[k, patch] == dropped else levels[k, patch]
    return levels, bonds
