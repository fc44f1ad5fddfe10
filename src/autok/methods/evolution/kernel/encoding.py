"""A candidate's genes: a threshold for each slot, then a centre for each. A threshold over 0.5 is active."""

from typing import NamedTuple

import numpy as np

from autok.methods.evolution.kernel.no_refcount import Record, routine
from autok.methods.evolution.kernel.rng import pick, uniform
from autok.methods.evolution.kernel.rows import Rows
from autok.numeric.arrays import Floats, Ints

ACTIVE_OVER = 0.5  # half of the random thresholds start active
_NUDGE = 1e-3  # of the way to another row: enough to break ties in float32; see `seed_centre`


class Encoding(NamedTuple):
    """The bounds of each gene, and of the partitions that genes may stand for."""

    low: Floats
    high: Floats
    n_slots: int  # the most clusters
    k_min: int
    min_cluster_size: int

    def active_centres(self, genes: Floats) -> Floats:
        return genes[self.n_slots :].reshape(self.n_slots, -1)[genes[: self.n_slots] > ACTIVE_OVER]


def new_encoding(points: Floats, k_range: tuple[int, int], min_cluster_size: int) -> Encoding:
    k_min, n_slots = k_range
    low = np.concatenate([np.zeros(n_slots, np.float32), np.tile(points.min(axis=0), n_slots)])
    high = np.concatenate([np.ones(n_slots, np.float32), np.tile(points.max(axis=0), n_slots)])
    return Encoding(low, high, n_slots, max(2, k_min), min_cluster_size)


@routine
def copy(source: Floats, target: Floats) -> None:
    for gene in range(len(source)):
        target[gene] = source[gene]


@routine
def clip(encoding: Encoding, genes: Floats) -> None:
    for gene in range(len(genes)):
        value, low, high = genes[gene], encoding.low[gene], encoding.high[gene]
        value = value if value > low else low
        genes[gene] = value if value < high else high


@routine
def list_active(encoding: Encoding, genes: Floats, slots: Ints, rng: Record) -> int:
    """Put the active slots at the front of `slots` and count them. If too few, redraw `k_min` thresholds."""
    while True:
        k = 0
        for slot in range(encoding.n_slots):
            slots[k] = slot
            k += genes[slot] > ACTIVE_OVER
        if k >= encoding.k_min:
            return k
        wanted = encoding.k_min
        for slot in range(encoding.n_slots):
            if pick(rng, encoding.n_slots - slot) < wanted:
                genes[slot] = 1 - uniform(rng) * (1 - ACTIVE_OVER)
                wanted -= 1


@routine
def seed_centre(rows: Rows, genes: Floats, start: int, rng: Record) -> None:
    """Put the centre whose genes begin at `start` on a random row.

    It is nudged towards another: on whole-number data, centres exactly on rows tie for many other
    rows, and float32 and float64 would settle those ties differently.
    """
    row, other = rows.distinct[pick(rng, len(rows.distinct))], pick(rng, len(rows.points))
    for column in range(rows.width):
        value = rows.points[row, column]
        genes[start + column] = value + _NUDGE * uniform(rng) * (rows.points[other, column] - value)
