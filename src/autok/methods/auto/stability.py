"""How well each cluster recurs when it is fitted again on part of the rows."""

from collections.abc import Callable

import numpy as np

from autok.core.problem import Problem
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.parallel import parallel_map

_RESAMPLES = 6
_SHARE = 0.75


def stability(problem: Problem, labels: Ints, k: int, refit: Callable[[Mask, int], Ints]) -> Floats | None:
    """For each cluster, its mean Jaccard overlap with its best match in each resample (Hennig 2007).

    `refit` labels the rows that a mask keeps, from a seed. An interrupted run has no time for this.
    """

    def overlaps(resample: int) -> Floats:
        rng = np.random.default_rng([problem.spec.seed, resample])
        kept = rng.permutation(len(labels)) < _SHARE * len(labels)
        again = refit(kept, int(rng.integers(2**31)))
        table = np.zeros((k, again.max() + 1))
        np.add.at(table, (labels[kept], again), 1)
        unions = table.sum(axis=0) + table.sum(axis=1)[:, None] - table
        return np.asarray((table / unions.clip(1)).max(axis=1))

    if problem.monitor.interrupted_by:
        return None
    return np.asarray(np.mean(parallel_map(overlaps, range(_RESAMPLES)), axis=0))
