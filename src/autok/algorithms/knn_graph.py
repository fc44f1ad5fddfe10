"""The neighbour graph of some points: its edges, its densities, and a coarse copy of it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from autok.algorithms.disjoint_set import find, set_labels
from autok.algorithms.mst import prim
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means
from autok.numeric.jit import kernel
from autok.numeric.nearest.neighbours import Neighbours

_PATCHES = 130  # enough for 50 clusters, and few enough to merge and decompose in cubic time
_BRIDGE = 1e-3  # the most affinity of an edge that is there only to keep the graph in one piece
_FRAGMENT = 4  # a patch this many times under the size cap may join a full one, so that none is stranded
_DISSENT = 4  # a row is put to the vote only if one neighbour in this many has another label


class Graph(NamedTuple):
    """Connected: where neighbour lists leave islands, the last edges bridge them."""

    neighbours: Neighbours
    ends: Ints  # 2 x edges
    lengths: Floats
    affinities: Floats  # grows with the neighbours that the two ends share
    patches: Ints  # each row's patch: a small, tightly linked group of rows
    dimension: float  # as distances to neighbours suggest it


def build_graph(points: Floats, neighbours: Neighbours) -> Graph:
    n_rows, count = len(points), neighbours.local_count
    ends, lengths, affinities = _edges(*neighbours, count)
    patches = _patches(ends[:, np.argsort(-affinities / (1 + lengths / lengths.max()))].copy(), n_rows)
    bridges = _bridges(points, patches, ends)
    spans = np.linalg.norm(points[bridges[0]] - points[bridges[1]], axis=1) + lengths.min()
    affinities = np.append(affinities, _BRIDGE * np.minimum(1, np.median(lengths) / spans) ** 2)
    ends, lengths = np.hstack([ends, bridges]), np.append(lengths, spans)
    local = Neighbours(neighbours.indices[:, :count].copy(), neighbours.distances)
    return Graph(local, ends, lengths, affinities, patches, neighbours.dimension)


def shared_neighbour_graph(neighbours: Neighbours, count: int) -> sparse.csr_array:
    """Links to each row's first `count` neighbours, weighed by the neighbours that the two ends share.

    A link fades once it is longer than the tighter end's own, so a small group is not tied to a far one.
    """
    size, count = len(neighbours.indices), min(count, neighbours.indices.shape[1])
    ends, lengths, affinities = _edges(*neighbours, count)
    radii = neighbours.distances[:, count - 1]
    affinities *= np.minimum(1, np.minimum(radii[ends[0]], radii[ends[1]]) / lengths) ** 2
    return sparse.csr_array((np.tile(affinities, 2), (ends.ravel(), ends[::-1].ravel())), shape=(size, size))


def _bridges(points: Floats, patches: Ints, ends: Ints) -> Ints:
    """The closest pair of rows across each link that the patches' spanning tree needs and the graph lacks."""
    centres = cluster_means(points.astype(np.float64), patches, patches.max() + 1)
    costs = 2 + cdist(centres, centres)
    costs[patches[ends[0]], patches[ends[1]]] = costs[patches[ends[1]], patches[ends[0]]] = 1
    pairs, heights = prim(costs, np.zeros(len(costs)))
    bridges = []
    for one, other in sorted(map(sorted, pairs[heights > 1].tolist())):
        here, there = np.flatnonzero(patches == one), np.flatnonzero(patches == other)
        row, column = divmod(cdist(points[here], points[there]).argmin(), len(there))
        bridges.append((here[row], there[column]))
    return np.array(bridges, np.int32).reshape(-1, 2).T


@kernel
def _edges(indices: Ints, distances: Floats, count: int) -> tuple[Ints, Floats, Floats]:
    """Every link among the first `count` neighbours, once."""
    n_rows = len(indices)
    ends, found = np.empty((2, n_rows * count), np.int32), 0
    lengths, affinities = np.empty(n_rows * count, np.float32), np.empty(n_rows * count, np.float32)
    near = np.zeros(n_rows, np.int32)  # row + 1 marks the current row's neighbourhood
    for row in range(n_rows):
        near[row] = row + 1
        for place in range(count):
            near[indices[row, place]] = row + 1
        for place in range(count):
            other, shared, mutual = indices[row, place], 1, False
            for second in range(count):
                shared += near[indices[other, second]] == row + 1
                mutual |= indices[other, second] == row
            if not mutual or row <= other:
                ends[0, found], ends[1, found], lengths[found] = row, other, distances[row, place]
                affinities[found] = (1 + mutual) * shared / (2 * count + 2 - shared)
                found += 1
    return ends[:, :found].copy(), lengths[:found], affinities[:found]


@kernel
def _patches(ends: Ints, n_rows: int) -> Ints:
    """Join rows along `ends`, strongest first, under a size cap that grows until few patches are left."""
    parents, sizes, count, cap = np.arange(n_rows), np.ones(n_rows, np.int64), n_rows, 2
    while count > _PATCHES and cap < 2 * n_rows:
        for edge in range(ends.shape[1]):
            one, other = find(parents, np.int64(ends[0, edge])), find(parents, np.int64(ends[1, edge]))
            fits = sizes[one] + sizes[other] <= cap or _FRAGMENT * min(sizes[one], sizes[other]) < cap
            if one != other and fits and count > _PATCHES:
                parents[other] = one
                sizes[one] += sizes[other]
                count -= 1
        cap += 1 + cap // 2
    return set_labels(parents)


@kernel
def smoothed(labels: Ints, neighbours: Ints, rounds: int) -> Ints:
    """Give each row the label that most of its neighbours have, nearer ones counting more."""
    labels, votes = labels.copy(), np.zeros(len(labels) + 1)
    count = neighbours.shape[1]
    for _ in range(rounds):
        for row in range(len(labels)):
            own, others = labels[row], 0
            for place in range(count):
                others += labels[np.uintp(neighbours[row, place])] != own
            if _DISSENT * others < count:
                continue
            winner, votes[own] = own, 1 / 3
            for place in range(count):
                label = labels[np.uintp(neighbours[row, place])]
                votes[label] += 1 / (3 + place)
                winner = label if votes[label] > votes[winner] else winner
            for place in range(count):
                votes[labels[np.uintp(neighbours[row, place])]] = 0
            labels[row], votes[own] = winner, 0
    return labels
