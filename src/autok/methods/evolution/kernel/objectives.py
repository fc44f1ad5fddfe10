"""The four indices as losses, which are never negative and are better when lower.

They give what `autok.indices` gives, but in float32 and from the clusters that `Cache` has kept.
"""

import math

import numpy as np

from autok.methods.evolution.kernel.cache import BOUNDED, EXACT, UNKNOWN, Cache, claim_entry
from autok.methods.evolution.kernel.grouping import Groups, list_members
from autok.methods.evolution.kernel.no_refcount import routine
from autok.methods.evolution.kernel.rng import scramble
from autok.methods.evolution.kernel.rows import Rows
from autok.numeric import simd
from autok.numeric.arrays import Floats, Ints
from autok.numeric.simd import LANES

OBJECTIVES = ("cs", "silhouette", "calinski_harabasz", "davies_bouldin")
_CS, _SILHOUETTE, _CALINSKI_HARABASZ, _DAVIES_BOULDIN = range(len(OBJECTIVES))
_TINY = 1e-30  # it and its inverse are finite in float32


def score_of(objective: str, loss: float) -> float:
    """The value of the index that a loss stands for."""
    if objective == "calinski_harabasz":
        return 1 / max(loss, _TINY)
    return 1 - loss if objective == "silhouette" else loss


@routine
def loss_of(objective: int, rows: Rows, groups: Groups, cache: Cache, k: int, bar: float) -> float:
    """The loss of the current partition; or, if that is over `bar`, any figure over `bar`."""
    if objective == _CS:
        return _cs(rows, groups, cache, k, bar)
    if objective == _SILHOUETTE:
        return _silhouette_loss(rows, groups, cache, k)
    for cluster in range(k):
        index = cache.current[cluster]
        entry = cache.entries[index]
        if entry["known"] != EXACT:
            size, spread = list_members(groups, groups.slots[cluster]), 0.0
            for member in range(size):
                square = _squared_gap(rows.points, groups.members[member], cache.means, index)
                spread += square if objective == _CALINSKI_HARABASZ else math.sqrt(square) / size
            entry["spread"], entry["known"] = spread, EXACT
    if objective == _CALINSKI_HARABASZ:
        return _inverse_calinski_harabasz(rows, groups, cache, k)
    return _davies_bouldin(cache, k)


@routine
def _squared_gap(points: Floats, row: int, others: Floats, other: int) -> float:
    squares = simd.repeat(0.0)
    for at in range(0, points.shape[1], LANES):
        squares = simd.add_squared_gap(squares, simd.load(points, row, at), simd.load(others, other, at))
    return float(simd.total(squares))


@routine
def _cs(rows: Rows, groups: Groups, cache: Cache, k: int, bar: float) -> float:
    """Most trials are far worse than their parent, and cheap lower bounds on the spreads show it."""
    separation, spreads = 0.0, 0.0
    for cluster in range(k):
        index, nearest = cache.current[cluster], np.inf
        for other in range(k):
            square = _squared_gap(cache.means, index, cache.means, cache.current[other])
            nearest = square if square < nearest and other != cluster else nearest
        separation += math.sqrt(nearest)
        if cache.entries[index]["known"] != UNKNOWN:
            spreads += cache.entries[index]["spread"]
    for wanted in range(BOUNDED if bar < np.inf else EXACT, EXACT + 1):
        for cluster in range(k):
            if np.float32(spreads / separation) > bar:
                return spreads / separation
            entry, slot = cache.entries[cache.current[cluster]], groups.slots[cluster]
            if entry["known"] < wanted:
                spreads -= entry["spread"] if entry["known"] != UNKNOWN else 0.0
                if wanted == EXACT:
                    entry["spread"] = _spread(rows, groups, slot)
                else:
                    entry["spread"] = _least_reach(rows.distances, groups.sets[slot]) / groups.sizes[slot]
                entry["known"] = wanted
                spreads += entry["spread"]
    return spreads / separation


@routine
def _least_reach(distances: Floats, members: Ints) -> float:
    """A lower bound on `_spread` times the cluster's size, from two members that lie far apart."""
    block = 0
    while not members[block]:
        block += 1
    start = _farthest_member(distances, members, block * LANES + simd.lowest_bit(members[block]))
    end = _farthest_member(distances, members, start)
    zero = sums = simd.repeat(0.0)
    for block in range(len(members)):
        at = block * LANES
        reach = simd.larger(simd.load(distances, start, at), simd.load(distances, end, at))
        sums = simd.add(sums, simd.choose(members[block], reach, zero))
    return float(simd.total(sums)) * (1 - 1e-5)  # still a bound after rounding


@routine
def _farthest_member(distances: Floats, members: Ints, row: int) -> int:
    zero = reach = simd.repeat(0.0)
    for block in range(len(members)):
        gaps = simd.load(distances, row, block * LANES)
        reach = simd.larger(reach, simd.choose(members[block], gaps, zero))
    longest = simd.repeat(simd.largest(reach))
    block, found = -1, 0
    while not found:
        block += 1
        found = members[block] & ~simd.below(simd.load(distances, row, block * LANES), longest)
    return int(block * LANES + simd.lowest_bit(found))


@routine
def _spread(rows: Rows, groups: Groups, slot: int) -> float:
    """The mean, over a cluster's members, of the distance to the farthest member."""
    size, zero, reach = list_members(groups, slot), simd.repeat(0.0), 0.0
    for block in range(len(rows.everyone)):
        if groups.sets[slot, block]:
            farthest, at = zero, block * LANES
            for member in range(size):
                farthest = simd.larger(farthest, simd.load(rows.distances, groups.members[member], at))
            reach += simd.total(simd.choose(groups.sets[slot, block], farthest, zero))
    return reach / size


@routine
def _silhouette_loss(rows: Rows, groups: Groups, cache: Cache, k: int) -> float:
    """One less the mean silhouette. It does not split by cluster, so the whole partition is remembered."""
    key = np.uint64(0)
    for cluster in range(k):
        key += cache.entries[cache.current[cluster]]["key"]
    index, new = claim_entry(cache, scramble(key))
    if new:
        cache.entries[index]["spread"] = 1 - _summed_silhouettes(rows, groups, k) / len(rows.points)
    return float(cache.entries[index]["spread"])


@routine
def _summed_silhouettes(rows: Rows, groups: Groups, k: int) -> float:
    zero, far, sides = simd.repeat(0.0), simd.repeat(1 / _TINY), groups.sides
    for block in range(len(rows.everyone)):
        simd.store(sides, 1, block * LANES, far)
    counted = 0.0
    for cluster in range(k):
        slot = groups.slots[cluster]
        size = list_members(groups, slot)
        for block in range(len(rows.everyone)):
            own, at, sums = groups.sets[slot, block], block * LANES, zero
            for member in range(size):
                sums = simd.add(sums, simd.load(rows.distances, groups.members[member], at))
            inside = simd.divide(sums, simd.repeat(size - 1))
            simd.store(sides, 0, at, simd.choose(own, inside, simd.load(sides, 0, at)))
            outside = simd.choose(own, far, simd.divide(sums, simd.repeat(size)))
            simd.store(sides, 1, at, simd.smaller(outside, simd.load(sides, 1, at)))
    for row in range(len(rows.points)):
        within, beyond = sides[0, row], sides[1, row]
        score = (beyond - within) / (beyond if beyond > within else within)
        counted += score if score == score else 0.0  # a row alone in its cluster gives 0 / 0
    return counted


@routine
def _inverse_calinski_harabasz(rows: Rows, groups: Groups, cache: Cache, k: int) -> float:
    within, between = 0.0, 0.0
    for cluster in range(k):
        index = cache.current[cluster]
        within += cache.entries[index]["spread"]
        for column in range(rows.width):  # the rows are centred
            between += groups.sizes[groups.slots[cluster]] * cache.means[index, column] ** 2
    return within * (k - 1) / (between * (len(rows.points) - k))


@routine
def _davies_bouldin(cache: Cache, k: int) -> float:
    summed = 0.0
    for cluster in range(k):
        index, worst = cache.current[cluster], 0.0
        for other in range(k):
            neighbour = cache.current[other]
            gap = math.sqrt(_squared_gap(cache.means, index, cache.means, neighbour))
            ratio = (cache.entries[index]["spread"] + cache.entries[neighbour]["spread"]) / gap
            worst = ratio if ratio > worst and other != cluster else worst
        summed += worst
    return summed / k
