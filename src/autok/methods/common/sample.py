"""The rows that a method is fitted on: all the distinct ones, or a sample that keeps small far groups."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from autok.algorithms.kmeans.lloyd import as_float32
from autok.core.assigners import Prototypes
from autok.core.problem import Problem
from autok.methods.common.coreset import importance
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.numeric.nearest.neighbours import Neighbours, nearest_neighbours
from autok.preprocess.sampling import distinct_rows, pick

_MOST_CELLS = 4_000_000  # 32 MB of coordinates; wide tables get fewer rows
_FEWEST_ROWS = 1000  # however wide the table: fewer would miss small clusters
_ROWS_A_CLUSTER = 4  # a sample grows with k_max, so that every K can be tried
_LEAST_WEIGHT = 1e-9  # of the mean: keeps a row of no weight from causing a division by zero


@dataclass(frozen=True)
class Sample:
    """Distinct points, in an order that does not depend on the order of the rows."""

    points: Floats  # in the problem's space
    rows: Ints  # where each one is among the problem's rows
    copies: Floats  # the rows equal to it
    counts: Floats  # the rows that it stands for: its copies, and its share of those left out
    weights: Floats  # their total weight, where the average row weighs 1
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def is_partial(self) -> bool:
        return bool((self.counts > self.copies).any())

    @cached_property
    def single(self) -> tuple[Floats, Floats]:
        """Points and weights in float32, for k-means."""
        return as_float32(self.points), as_float32(self.weights)

    @cached_property
    def support(self) -> Floats:
        """How many rows were seen at each point; a heavy row counts as several."""
        return self.copies * np.maximum(1, self.weights / self.counts)

    def neighbours(self, count: int) -> Neighbours:
        # Float32 products lose precision far from the origin, and an outlier can drag the mean there.
        return nearest_neighbours(self.points - np.median(self.points, axis=0), count)

    def take(self, chosen: Ints, chances: Floats | float = 1.0) -> Self:
        """The `chosen` points, each standing for more rows if it had only a chance of being chosen."""
        counts, weights = self.counts[chosen] / chances, self.weights[chosen] / chances
        parts = self.points[chosen], self.rows[chosen], self.copies[chosen], counts, weights
        return type(self)(*parts, self.notes)


def draw_sample(problem: Problem, size: int) -> Sample:
    """About `size` points, fewer if they are very wide. Rows with an extreme value are left out."""
    stated = problem.features.weights
    size = min(size, max(_FEWEST_ROWS, _MOST_CELLS // problem.varying_width))
    size = max(size, _ROWS_A_CLUSTER * problem.k_range[1])
    order = problem.by_key[~problem.is_extreme[problem.by_key]]
    keys = problem.keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    rows, copies = order[starts], np.diff(starts, append=len(keys)).astype(np.float64)
    weights = copies if stated is None else np.add.reduceat(stated[order], starts) / stated.mean()
    if problem.k_range[1] <= np.count_nonzero(weights) < len(weights):
        rows, copies, weights = rows[weights > 0], copies[weights > 0], weights[weights > 0]
    # Coordinates are made last, for the chosen rows alone.
    sample = Sample(np.empty((len(rows), 0)), rows, copies, copies, np.maximum(weights, _LEAST_WEIGHT))
    if len(sample) > size:
        sample = sample.take(*pick(importance(problem, sample.rows, sample.weights), size))
        message = (
            f"The search used a sample of {len(sample):,} of the {problem.n_rows:,} rows, so the scores"
            " for each K are estimates. Every row was then labelled."
        )
        sample = replace(sample, notes=(Note(code="fitted_on_sample", message=message),))
    sample = replace(sample, points=problem.points(sample.rows))
    if problem.spec.min_cluster_size and sample.is_partial:
        # A stated size must hold exactly, so each point stands for the very rows that are nearest to it.
        cells = Prototypes.of_centres(sample.points)
        counts = np.bincount(problem.assign(problem.space, cells)[1], minlength=len(sample))
        sample = replace(sample, counts=np.maximum(counts, _LEAST_WEIGHT))
    return sample


def draw_unweighted_rows(problem: Problem, size: int) -> Ints:
    """About `size` rows that all count alike, copies included, for a search that takes no weights."""
    fewest, most = problem.k_range
    rows = problem.sample_rows(max(size, _ROWS_A_CLUSTER * most))
    rows = rows[~problem.is_extreme[rows]]
    if len(np.unique(problem.keys[rows])) < max(2, fewest):  # copies of a few rows crowded out the rest
        rows = np.concatenate([rows, np.setdiff1d(distinct_rows(problem.keys, most), rows)])
    return rows
