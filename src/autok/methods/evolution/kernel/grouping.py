"""Give each row to its nearest active centre, and repair the clusters that come out too small."""

from typing import NamedTuple

import numpy as np

from autok.methods.evolution.kernel.encoding import Encoding, seed_centre
from autok.methods.evolution.kernel.no_refcount import Record, routine
from autok.methods.evolution.kernel.rows import Rows
from autok.numeric import simd
from autok.numeric.arrays import Floats, Ints
from autok.numeric.simd import LANES

_RESEEDINGS = 5  # bounds the work of one FE when no placing of the centres would do


class Groups(NamedTuple):
    """The partition being scored. Its K clusters are the first K of `slots`."""

    slots: Ints
    sets: Ints  # slots x blocks: the rows that each slot's centre won
    sizes: Ints  # for each slot
    members: Ints  # room to list the rows of one cluster
    sides: Floats  # room for each row's mean distance inside its cluster, and to the nearest other


def new_groups(rows: Rows, n_slots: int) -> Groups:
    shapes = n_slots, (n_slots, len(rows.everyone)), n_slots, len(rows.points)
    slots, sets, sizes, members = (np.zeros(shape, np.int64) for shape in shapes)
    return Groups(slots, sets, sizes, members, simd.padded(2, len(rows.points)))


@routine
def group_rows(rows: Rows, encoding: Encoding, groups: Groups, genes: Floats, k: int, rng: Record) -> int:
    """Partition the rows among the first `k` slots, and return how many slots are left after repair.

    Under-filled centres are switched off, smallest first. Those that `k_min` will not let go are moved
    to random rows, a few times at most, so a cluster may still be too small.
    """
    slots, sizes = groups.slots, groups.sizes
    stale, reseedings = rows.everyone, 0
    while True:
        _assign(rows, groups, genes, k, stale)
        smallest = _smallest(groups, k)
        while sizes[slots[smallest]] == 0 and k > encoding.k_min:
            k = _switch_off(genes, slots, k, smallest)
            smallest = _smallest(groups, k)
        if sizes[slots[smallest]] >= encoding.min_cluster_size or reseedings == _RESEEDINGS:
            return k
        if k > encoding.k_min:
            stale = groups.sets[slots[smallest]]
            k = _switch_off(genes, slots, k, smallest)
        else:
            stale, reseedings = rows.everyone, reseedings + 1
            for cluster in range(k):
                if sizes[slots[cluster]] < encoding.min_cluster_size:
                    seed_centre(rows, genes, encoding.n_slots + slots[cluster] * rows.width, rng)


@routine
def _assign(rows: Rows, groups: Groups, genes: Floats, k: int, stale: Ints) -> None:
    """Redo the blocks that hold a `stale` row. A tie goes to the lowest slot."""
    slots, sets = groups.slots, groups.sets
    for block in range(len(stale)):
        if stale[block]:
            nearest = simd.repeat(np.inf)
            for cluster in range(k):
                start, squares = len(slots) + slots[cluster] * rows.width, simd.repeat(0.0)
                for column in range(rows.width):
                    values = simd.load(rows.tiles, block, column * LANES)
                    squares = simd.add_squared_gap(squares, values, simd.repeat_item(genes, start + column))
                sets[slots[cluster], block] = simd.below(squares, nearest)
                nearest = simd.smaller(squares, nearest)
            # A row belongs to the last centre that beat all before it.
            unclaimed = rows.everyone[block]
            for cluster in range(k - 1, -1, -1):
                won = sets[slots[cluster], block] & unclaimed
                sets[slots[cluster], block] = won
                unclaimed ^= won
    for cluster in range(k):
        size = 0
        for block in range(len(stale)):
            size += simd.count_bits(sets[slots[cluster], block])
        groups.sizes[slots[cluster]] = size


@routine
def _smallest(groups: Groups, k: int) -> int:
    smallest, least = 0, groups.sizes[groups.slots[0]]
    for cluster in range(1, k):
        size = groups.sizes[groups.slots[cluster]]
        if size < least:
            smallest, least = cluster, size
    return smallest


@routine
def _switch_off(genes: Floats, slots: Ints, k: int, cluster: int) -> int:
    genes[slots[cluster]] = 1 - genes[slots[cluster]]
    for later in range(cluster + 1, k):
        slots[later - 1] = slots[later]
    return k - 1


@routine
def list_members(groups: Groups, slot: int) -> int:
    """Put one slot's rows at the front of `groups.members`, and count them."""
    size = 0
    for block in range(groups.sets.shape[1]):
        bits = groups.sets[slot, block]
        while bits:
            groups.members[size] = block * LANES + simd.lowest_bit(bits)
            bits &= bits - 1
            size += 1
    return size
