"""`minibatch_kmeans`: sweep K on a few batches, then move the centres one batch at a time (Sculley 2010)."""

import numpy as np

from autok.core.assigners import Prototypes
from autok.core.problem import Partition, Problem
from autok.methods.common.centroids import adopt, choose_centres, stop_check
from autok.methods.common.conclusion import conclude
from autok.methods.common.outliers import set_aside, without_outliers
from autok.methods.common.sample import draw_sample
from autok.numeric.arrays import Floats
from autok.numeric.geometry import cluster_means

_BATCH_SIZE = 1024  # as in scikit-learn
_SWEEP_ROWS = 3000  # about three batches, and few enough for exact silhouettes
_STEPS = 100  # by then a batch is about 1% of the rows behind each centre, and barely moves it
_MOST_ROWS = 2_000_000  # in all batches together, when a large batch_size is stated


def fit(problem: Problem) -> Partition:
    drawn = draw_sample(problem, _SWEEP_ROWS)
    sample = without_outliers(problem, drawn)
    choice = choose_centres(problem, sample, np.random.default_rng(problem.spec.seed))
    if isinstance(start := choice.best.assigner, Prototypes):
        size = problem.spec.batch_size or _BATCH_SIZE
        rows = problem.sample_rows(min(size * _STEPS, max(size, _MOST_ROWS)))
        rows = rows[~set_aside(problem, drawn, sample)[rows]]
        batches = [rows[first : first + size] for first in range(0, len(rows), size)]
        # The sweep's centres count for as many rows as they were fitted to.
        seen = np.bincount(choice.best.labels, sample.weights) * len(sample) / sample.weights.sum()
        centres: Floats = start.points.copy()
        stop = stop_check(problem, "refining", 0.9, 1, len(choice.scores))
        for step, batch in enumerate(batches):
            if stop(step / len(batches)):
                break
            _step(problem.points_beside(problem.space, centres, batch), centres, seen)
        choice = adopt(problem, sample, choice, centres)
    return conclude(problem, sample, choice, "Mini-batch k-means")


def _step(batch: Floats, centres: Floats, seen: Floats) -> None:
    """Keep each centre at the mean of all the rows that it has won so far."""
    labels = Prototypes.of_centres(centres).assign(batch)
    won = np.bincount(labels, minlength=len(centres))
    seen += won
    centres += (won / seen)[:, None] * (cluster_means(batch, labels, len(centres)) - centres)
