"""How well each cluster recurs when it is fitted again on part of the rows."""

from collections.abc import Callable, Iterable

import numpy as np

from autok.core.problem import Problem
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.parallel import parallel_map

_RESAMPLES = 6
_SHARE = 0.8
_RECURS = 0.95  # once every cluster overlaps its match this much, no other refit is tried

Refit = Callable[[Mask, int], Iterable[Ints]]
"""From the rows that a mask keeps and a seed, their labels by each way in which the partition was found."""


def stability(problem: Problem, labels: Ints, k: int, refit: Refit) -> Floats | None:
    """For each cluster, its mean Jaccard overlap with its best match in each resample (Hennig 2007).

    An interrupted run has no time for this.
    """

    def best_overlaps(resample: int) -> Floats:
        rng = np.random.default_rng([problem.spec.seed, resample])
        kept = rng.permutation(len(labels)) < _SHARE * len(labels)
        best: Floats = np.zeros(k)
        for again in refit(kept, int(rng.integers(2**31))):
            best = max(best, overlaps(labels[kept], k, again), key=np.sum)
            if best.min() >= _RECURS:
                break
        return best

    if problem.monitor.interrupted_by:
        return None
    return np.asarray(np.mean(parallel_map(best_overlaps, range(_RESAMPLES)), axis=0))


def overlaps(labels: Ints, k: int, others: Ints) -> Floats:
    """Each cluster's Jaccard overlap with the most similar of another labelling's."""
    count = int(others.max()) + 1
    table = np.bincount(labels.astype(np.int64) * count + others, minlength=k * count).reshape(k, count)
    unions = table.sum(axis=0) + table.sum(axis=1)[:, None] - table
    return np.asarray((table / unions.clip(1)).max(axis=1))
