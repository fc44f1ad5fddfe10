"""The one evaluator: it turns genes into a partition and a loss, counts the FEs and keeps the best."""

from typing import NamedTuple

import numpy as np

from autok.methods.evolution.kernel.cache import Cache, look_up_clusters, new_cache
from autok.methods.evolution.kernel.encoding import Encoding, clip, copy, list_active
from autok.methods.evolution.kernel.grouping import Groups, group_rows, new_groups
from autok.methods.evolution.kernel.no_refcount import Record, record, routine
from autok.methods.evolution.kernel.objectives import OBJECTIVES, loss_of
from autok.methods.evolution.kernel.rng import new_rng
from autok.methods.evolution.kernel.rows import Rows
from autok.numeric.arrays import Floats

UNFIT = 1e20  # the least loss of a partition with too small a cluster; it grows with the rows missing
_REFINING_STEPS = 2  # k-means steps before scoring; each costs as much as assigning the rows


class Evaluator(NamedTuple):
    """Everything that compiled code needs to score candidates."""

    rows: Rows
    encoding: Encoding
    groups: Groups
    cache: Cache
    rng: Record
    tally: Record  # `count` FEs so far; a method hands control back once that reaches `pause_at`
    best: Floats  # the genes of the lowest loss so far
    objective: int
    refining_steps: int


def new_evaluator(
    rows: Rows, encoding: Encoding, objective: str, refine: bool, generator: np.random.Generator
) -> Evaluator:
    return Evaluator(
        rows,
        encoding,
        new_groups(rows, encoding.n_slots),
        new_cache(rows, encoding.n_slots, generator),
        new_rng(generator),
        record(count=0, pause_at=0, k=0, best_at=0, best_k=0, best_loss=np.inf),
        np.zeros_like(encoding.low),
        OBJECTIVES.index(objective),
        _REFINING_STEPS if refine else 0,
    )


@routine
def running(tally: Record) -> bool:
    return bool(tally["count"] < tally["pause_at"])


@routine
def evaluate(evaluator: Evaluator, genes: Floats, bar: float) -> float:
    """Spend one FE on `genes`, writing repairs back. A loss over `bar` is only known to be over it."""
    groups, tally = evaluator.groups, evaluator.tally
    k = settle(evaluator, genes, evaluator.refining_steps)
    missing = 0
    for cluster in range(k):
        size, least = groups.sizes[groups.slots[cluster]], evaluator.encoding.min_cluster_size
        if size < least:
            missing += least - size if size else 2 * least  # an empty cluster also costs K
    loss = UNFIT if missing else loss_of(evaluator.objective, evaluator.rows, groups, evaluator.cache, k, bar)
    # Rounded, so that one partition has one loss in whatever order its clusters were summed.
    loss = float(np.float32(loss)) if loss < UNFIT else UNFIT * (1 + missing)
    tally["count"] += 1
    if loss < tally["best_loss"]:
        copy(genes, evaluator.best)
        tally["best_loss"], tally["best_k"] = loss, k
        tally["best_at"] = tally["pause_at"] = tally["count"]  # the stopping rules look at each new best
    return loss


@routine
def settle(evaluator: Evaluator, genes: Floats, steps: int) -> int:
    """Make the partition of `genes` the current one, after up to `steps` k-means steps. Returns its K."""
    rows, encoding, groups = evaluator.rows, evaluator.encoding, evaluator.groups
    clip(encoding, genes)
    k = list_active(encoding, genes, groups.slots, evaluator.rng)
    while True:
        k = evaluator.tally["k"] = group_rows(rows, encoding, groups, genes, k, evaluator.rng)
        look_up_clusters(rows, groups, evaluator.cache, k)
        if steps == 0 or not move_to_means(evaluator, genes):
            return k
        steps -= 1


@routine
def move_to_means(evaluator: Evaluator, genes: Floats) -> bool:
    """Overwrite each active centre with the mean of its cluster in the current partition. Did any move?"""
    groups, cache, width, moved = evaluator.groups, evaluator.cache, evaluator.rows.width, False
    for cluster in range(evaluator.tally["k"]):
        slot = groups.slots[cluster]
        start = len(groups.slots) + slot * width
        for column in range(width if groups.sizes[slot] else 0):
            mean = cache.means[cache.current[cluster], column]
            moved |= genes[start + column] != mean
            genes[start + column] = mean
    return moved
