"""Turn a level into the centres that label every row, within the spec's limits."""

import numpy as np

from autok.core.assigners import Assigner, Prototypes
from autok.core.problem import Problem
from autok.methods.auto.topics.directions import Directions, unit_length
from autok.methods.auto.topics.levels import Level, settled
from autok.methods.common.repair import repair
from autok.methods.common.sizes import hold_size_by_centres
from autok.notes import Note
from autok.numeric.arrays import Ints
from autok.numeric.geometry import cluster_means, cluster_sizes

FEWEST_ROWS = 5  # that a centre stands for, so that the model holds no one's row
_STEPS = 2  # of k-means on the rows; more would start to even out the topics' sizes
_REPAIRS = 4


def fewest_sampled(problem: Problem, directions: Directions) -> float:
    """The fewest of `directions` in a topic."""
    stated = (problem.spec.min_cluster_size or 0) * len(directions) / problem.n_rows
    return max(stated, FEWEST_ROWS)


def level_with(k: int, levels: list[Level], directions: Directions) -> Level:
    """`k` topics, merged from the next finer level, or divided from the finest."""
    finest = max(levels, key=lambda level: level.k, default=None)
    if finest is None or finest.k < k:
        labels = np.zeros(len(directions), np.int32) if finest is None else finest.label(directions.units)
        return Level.of(directions.units, repair(directions.sample, labels, k, _least(directions, k)))
    merged = min((level for level in levels if level.k >= k), key=lambda level: level.k).merged([k])[0]
    return moved if (moved := settled(merged, finest)).k == k else merged


def fit_centres(problem: Problem, directions: Directions, level: Level) -> tuple[Assigner, Ints, list[Note]]:
    """The assigner, the labels that it gives `directions`, and notes on what a stated size changed."""
    sample, labels = directions.sample, _steady_labels(problem, directions, level)
    means = cluster_means(sample.points, labels, int(labels.max()) + 1)
    # Of centres that are equally long, the nearest is the one at the least angle.
    centres = unit_length(means) * np.linalg.norm(means, axis=1).mean()
    assigner: Assigner = Prototypes.of_centres(centres)
    labels, notes = (sample.points @ centres.T).argmax(axis=1), list[Note]()
    too_few = len(np.unique(labels)) < problem.k_range[0]
    if too_few or problem.spec.min_cluster_size:
        assigner, notes = hold_size_by_centres(problem, centres, problem.spec.min_cluster_size or 1)
        labels = problem.assign(problem.space, assigner, sample.rows)[1]
    return assigner, labels, notes


def _steady_labels(problem: Problem, directions: Directions, level: Level) -> Ints:
    """Labels whose means give much the same again. A topic that dwindles goes, or else is replaced."""
    sample, low = directions.sample, problem.k_range[0]
    stated = problem.spec.min_cluster_size or 0
    for step in range(_STEPS + _REPAIRS):
        labels = level.label(directions.units)
        least = max(stated, _least(directions, low))
        large = cluster_sizes(labels, level.k, sample.counts) >= stated
        large &= cluster_sizes(labels, level.k, sample.copies) >= min(
            FEWEST_ROWS, len(directions) // (2 * low)
        )
        if large.all() and step >= _STEPS:
            break
        if large.sum() >= low and large.any():
            if not large.all():
                labels = Level(level.means[large], level.sizes[large]).label(directions.units)
        else:
            labels = repair(sample, labels, max(low, level.k), least)
        level = Level.of(directions.units, labels)
    return np.unique(labels, return_inverse=True)[1]


def _least(directions: Directions, k: int) -> float:
    """In rows of the problem: `FEWEST_ROWS` sampled ones, if that leaves room for `k` topics."""
    return float(np.clip(len(directions) // (2 * k), 1, FEWEST_ROWS) * directions.sample.counts.mean())
