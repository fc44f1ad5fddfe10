"""What is known about clusters already seen. A search meets the same sets of rows again and again."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autok.methods.evolution.kernel.grouping import Groups
from autok.methods.evolution.kernel.no_refcount import Record, record, routine
from autok.methods.evolution.kernel.rng import scramble
from autok.methods.evolution.kernel.rows import Rows
from autok.numeric import simd
from autok.numeric.arrays import Floats, Ints
from autok.numeric.simd import LANES

UNKNOWN, BOUNDED, EXACT = range(3)  # how much is known of an entry's `spread`
_ENTRIES = 2**13  # a power of two, and several times the most clusters in a partition
_ENTRY = np.dtype([("key", np.uint64), ("visit", np.int64), ("spread", np.float32), ("known", np.int32)])


class Cache(NamedTuple):
    """A hash table from a set of rows to its mean and its spread; a new set displaces an old one."""

    entries: NDArray[Any]
    means: Floats  # for each entry
    current: Ints  # the entry of each cluster of the partition being scored
    salts: NDArray[np.uint64]  # for each block of rows
    clock: Record


def new_cache(rows: Rows, n_slots: int, generator: np.random.Generator) -> Cache:
    salts = generator.integers(2**64, size=len(rows.everyone), dtype=np.uint64) | np.uint64(1)
    means = simd.padded(_ENTRIES, rows.width)
    return Cache(np.zeros(_ENTRIES, _ENTRY), means, np.zeros(n_slots, np.int64), salts, record(visit=0))


@routine
def look_up_clusters(rows: Rows, groups: Groups, cache: Cache, k: int) -> None:
    """Point `cache.current` at an entry for each cluster, working out the means of new ones."""
    cache.clock["visit"] += 1
    for cluster in range(k):
        slot, key = groups.slots[cluster], np.uint64(1)
        for block in range(len(cache.salts)):
            key += np.uint64(groups.sets[slot, block]) * cache.salts[block]
        index, new = claim_entry(cache, scramble(key))
        cache.current[cluster] = index
        if new:
            for column in range(0, rows.width, LANES):
                sums = _sum_rows(rows, groups.sets[slot], column)
                simd.store(cache.means, index, column, simd.divide(sums, simd.repeat(groups.sizes[slot])))


@routine
def _sum_rows(rows: Rows, members: Ints, column: int) -> Any:
    sums = simd.repeat(0.0)
    for block in range(len(members)):
        bits = members[block]
        if bits == rows.everyone[block]:
            sums, bits = simd.add(sums, simd.load(rows.block_sums, block, column)), 0
        while bits:
            sums = simd.add(sums, simd.load(rows.points, block * LANES + simd.lowest_bit(bits), column))
            bits &= bits - 1
    return sums


@routine
def claim_entry(cache: Cache, key: np.uint64) -> tuple[int, bool]:
    """The entry for `key`, and whether it is new. Entries of the current partition are never displaced."""
    index, visit = int(np.int64(key)) & (_ENTRIES - 1), cache.clock["visit"]
    while cache.entries[index]["key"] != key and cache.entries[index]["visit"] == visit:
        index = (index + 1) & (_ENTRIES - 1)
    entry = cache.entries[index]
    new = entry["key"] != key
    if new:
        entry["key"], entry["known"] = key, UNKNOWN
    entry["visit"] = visit
    return index, new
