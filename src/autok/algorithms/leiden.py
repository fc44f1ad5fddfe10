"""Communities of a weighted graph by the Leiden algorithm (Traag, Waltman and van Eck 2019).

It raises modularity at a given resolution: the weight inside communities, less the resolution times what a
random graph of the same degrees would put there. A pass takes time close to linear in the edges.
"""

import numpy as np
from scipy import sparse

from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_sizes
from autok.numeric.jit import kernel

Edges = tuple[Ints, Ints, Floats]  # compressed rows: where each node's edges start, their ends and weights

_LEAST_GAIN = 1e-12  # rounding must not move a node back and forth
_NODES_A_RESOLUTION = 80  # at the nodes over this, a community is about as large as a neighbourhood
_LEAST_TOP = 4.0  # even a small graph must be cut finer than its groups
_STEP = 1.5  # from one resolution to the next
_LOWEST = 0.002  # by now little more than the graph's separate parts are left


def leiden(graph: sparse.csr_array, resolution: float, seed: int) -> Ints:
    """Each node's community, numbered from 0. A higher `resolution` gives more, and each is connected.

    `graph` is symmetric. A loop adds to its node's degree.
    """
    return _communities(*_without_loops(graph), float(resolution), np.random.default_rng(seed))


def ladder(graph: sparse.csr_array, seed: int) -> tuple[Ints, list[Ints]]:
    """Each node's community at a high resolution, called its piece; and the pieces' own at lower ones.

    The levels go from fine to coarse, each with fewer communities than the last and at least two. They are
    found on the small graph of the pieces, so all of them together cost little more than the first.
    """
    rng, (edges, degrees) = np.random.default_rng(seed), _without_loops(graph)
    resolution = max(len(degrees) / _NODES_A_RESOLUTION, _LEAST_TOP)
    pieces = _communities(edges, degrees, resolution, rng)
    count = int(pieces.max()) + 1
    edges, degrees = _merge(edges, pieces, count), cluster_sizes(pieces, count, degrees)
    levels: list[Ints] = [np.arange(count, dtype=np.int32)]
    while (resolution := resolution / _STEP) > _LOWEST:
        if not (level := _communities(edges, degrees, resolution, rng)).any():
            break
        if level.max() < levels[-1].max():
            levels.append(level)
    return pieces, levels


def _without_loops(graph: sparse.csr_array) -> tuple[Edges, Floats]:
    """The edges between different nodes, and each node's degree."""
    edges = graph.indptr.astype(np.int32), graph.indices.astype(np.int32), graph.data.astype(np.float64)
    count = graph.shape[0]
    return _merge(edges, np.arange(count, dtype=np.int32), count), np.asarray(graph.sum(axis=1), np.float64)


@kernel
def _communities(edges: Edges, degrees: Floats, resolution: float, rng: np.random.Generator) -> Ints:
    """Move nodes, refine the communities into parts and merge each part into a node, until none merges."""
    count, price = len(degrees), resolution / (degrees.sum() or 1.0)
    nodes = np.arange(count).astype(np.int32)  # for each original node, the merged one that holds it
    communities = nodes.copy()
    while True:
        order = np.zeros(count, np.int32)
        for node in range(count):  # a shuffle; numba takes seconds to compile NumPy's
            place = int(rng.random() * (node + 1))
            order[node], order[place] = order[place], node
        _move_nodes(edges, degrees, price, communities, order)
        parts = _refine(edges, degrees, price, communities, order)
        merged = parts.max() + 1
        if merged == count:
            return nodes
        inherited, totals = np.empty(merged, np.int32), np.zeros(merged)
        for node, community in enumerate(_renumbered(communities)):
            inherited[parts[node]] = community
            totals[parts[node]] += degrees[node]
        edges, degrees = _merge(edges, parts, merged), totals
        nodes, communities, count = parts[nodes], inherited, merged


@kernel
def _move_nodes(edges: Edges, degrees: Floats, price: float, communities: Ints, order: Ints) -> None:
    """Move each node to its best community, and look again only at the neighbours of those that moved."""
    (starts, ends, weights), count = edges, len(degrees)
    totals, sizes, links = np.zeros(count), np.zeros(count, np.int32), np.zeros(count)
    for node in range(count):
        totals[communities[node]] += degrees[node]
        sizes[communities[node]] += 1
    unused, n_unused = np.empty(count, np.int32), 0
    for community in range(count):
        if not sizes[community]:
            unused[n_unused], n_unused = community, n_unused + 1
    queue, is_queued, met = order.copy(), np.ones(count, np.bool_), np.empty(count + 1, np.int32)
    head, waiting = 0, count
    while waiting:
        node, head, waiting = queue[head], head + 1 if head + 1 < count else 0, waiting - 1
        own, cost, n_met = communities[node], price * degrees[node], 0
        is_queued[node] = False
        for edge in range(starts[node], starts[node + 1]):
            met[n_met] = other = communities[ends[edge]]
            n_met += links[other] == 0
            links[other] += weights[edge]
        totals[own] -= degrees[node]
        best, most = own, links[own] - cost * totals[own] + _LEAST_GAIN
        for other in met[:n_met]:
            gain = links[other] - cost * totals[other]
            if gain > most:
                best, most = other, gain
            links[other] = 0
        if most < 0 and sizes[own] > 1:  # it is better off alone
            best, n_unused = unused[n_unused - 1], n_unused - 1
        totals[best] += degrees[node]
        if best == own:
            continue
        communities[node] = best
        sizes[best] += 1
        sizes[own] -= 1
        if not sizes[own]:
            unused[n_unused], n_unused = own, n_unused + 1
        for neighbour in ends[starts[node] : starts[node + 1]]:
            if not is_queued[neighbour] and communities[neighbour] != best:
                queue[(head + waiting) % count], is_queued[neighbour] = neighbour, True
                waiting += 1


@kernel
def _refine(edges: Edges, degrees: Floats, price: float, communities: Ints, order: Ints) -> Ints:
    """Parts of the communities, grown from single nodes that are well connected to the rest of theirs.

    A node joins the part that gains most, where the paper draws one at random with a strong bias to that.
    """
    (starts, ends, weights), count = edges, len(degrees)
    totals, outward, links = np.zeros(count), np.zeros(count), np.zeros(count)
    for node in range(count):
        totals[communities[node]] += degrees[node]
        for edge in range(starts[node], starts[node + 1]):
            outward[node] += weights[edge] * (communities[ends[edge]] == communities[node])
    parts, part_totals = np.arange(count).astype(np.int32), degrees.copy()
    is_alone, met = np.ones(count, np.bool_), np.empty(count + 1, np.int32)
    for node in order:
        own, cost, n_met = communities[node], price * degrees[node], 0
        if not is_alone[node] or outward[node] < cost * (totals[own] - degrees[node]):
            continue
        for edge in range(starts[node], starts[node + 1]):
            if communities[ends[edge]] == own:
                met[n_met] = part = parts[ends[edge]]
                n_met += links[part] == 0
                links[part] += weights[edge]
        best, most, joined = node, 0.0, 0.0
        for part in met[:n_met]:
            gain = links[part] - cost * part_totals[part]
            if gain > most and outward[part] >= price * part_totals[part] * (totals[own] - part_totals[part]):
                best, most, joined = part, gain, links[part]
            links[part] = 0
        if best != node:
            parts[node], is_alone[best] = best, False
            part_totals[best] += degrees[node]
            outward[best] += outward[node] - 2 * joined
    return _renumbered(parts)


@kernel
def _renumbered(labels: Ints) -> Ints:
    """`labels` from 0, in order of appearance."""
    numbers, renumbered, used = np.full(len(labels), -1, np.int32), np.empty_like(labels), 0
    for node, label in enumerate(labels):
        if numbers[label] < 0:
            numbers[label], used = used, used + 1
        renumbered[node] = numbers[label]
    return renumbered


@kernel
def _merge(edges: Edges, parts: Ints, count: int) -> Edges:
    """The graph with a node for each part. Edges inside a part are left out, since no move changes them."""
    starts, ends, weights = edges
    first, following = np.full(count, -1, np.int32), np.empty(len(parts), np.int32)
    for node, part in enumerate(parts):
        following[node], first[part] = first[part], node
    new_starts, new_ends, new_weights = (
        np.zeros(count + 1, np.int32),
        np.empty_like(ends),
        np.zeros(len(ends)),
    )
    places, filled = np.full(count, -1, np.int32), 0
    for part in range(count):
        node = first[part]
        while node >= 0:
            for edge in range(starts[node], starts[node + 1]):
                other = parts[ends[edge]]
                if other != part:
                    if places[other] < new_starts[part]:
                        places[other], new_ends[filled] = filled, other
                        filled += 1
                    new_weights[places[other]] += weights[edge]
            node = following[node]
        new_starts[part + 1] = filled
    return new_starts, new_ends[:filled], new_weights[:filled]
