"""The rows that a method is fitted on: all the distinct ones, or a sample that keeps small far groups."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from autok.algorithms.kmeans.lloyd import as_float32
from autok.algorithms.kmeans.sweep import grow
from autok.core.assigners import Prototypes
from autok.core.problem import Problem
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.numeric.nearest.neighbours import Neighbours, nearest_neighbours
from autok.numeric.nearest.scan import INDEX, NEAREST, nearest_two
from autok.numeric.parallel import map_blocks
from autok.preprocess.sampling import distinct_rows

_MOST_CELLS = 4_000_000  # 32 MB of coordinates; wide tables get fewer rows
_FEWEST_ROWS = 1000  # however wide the table: fewer would miss small clusters
_ROWS_A_CLUSTER = 4  # a sample grows with k_max, so that every K can be tried
_PILOT_ROWS, _PILOT_CLUSTERS = 1500, 16  # a rough k-means, only to tell ordinary rows from rare ones
_LEAST_WEIGHT = 1e-9  # of the mean: keeps a row of no weight from causing a division by zero
_BY_WEIGHT, _BY_ERROR, _BY_RARITY = 0.75, 0.15, 0.1  # most of the sample stays representative
_ERROR_CAP = 1e4  # times the median; stops a few wild rows from taking the whole share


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


def draw_sample(problem: Problem, size: int, all_points: Floats | None = None) -> Sample:
    """About `size` points, fewer if they are very wide. `all_points` is `single_points`, if already made."""
    stated = problem.features.weights
    size = min(size, max(_FEWEST_ROWS, _MOST_CELLS // problem.space.width))
    size = max(size, _ROWS_A_CLUSTER * problem.k_range[1])
    order = np.argsort(problem.keys)
    keys = problem.keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    rows, copies = order[starts], np.diff(starts, append=len(keys)).astype(np.float64)
    weights = copies if stated is None else np.add.reduceat(stated[order], starts) / stated.mean()
    if problem.k_range[1] <= np.count_nonzero(weights) < len(weights):
        rows, copies, weights = rows[weights > 0], copies[weights > 0], weights[weights > 0]
    # Coordinates are made last, for the chosen rows alone.
    sample = Sample(np.empty((len(rows), 0)), rows, copies, copies, np.maximum(weights, _LEAST_WEIGHT))
    if len(sample) > size:
        all_points = single_points(problem) if all_points is None else all_points
        sample = sample.take(*pick(_importance(all_points, sample, problem.spec.seed), size))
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
    if len(np.unique(problem.keys[rows])) < max(2, fewest):  # copies of a few rows crowded out the rest
        rows = np.concatenate([rows, np.setdiff1d(distinct_rows(problem.keys, most), rows)])
    return rows


def single_points(problem: Problem) -> Floats:
    """Every row's coordinates, in float32."""
    points = np.empty((problem.n_rows, problem.space.width), np.float32)
    map_blocks(lambda rows: np.copyto(points[rows], problem.points(rows)), *points.shape)
    return points


def pick(importance: Floats, size: int) -> tuple[Ints, Floats]:
    """`size` positions, or all if they fit, spaced evenly by importance; and the chance that each had."""
    if len(importance) <= size:
        return np.arange(len(importance)), np.ones(len(importance))
    chances = importance * (size / importance.sum())
    while chances.max() > 1 + 1e-6:  # a chance over 1 is cut to 1, and the excess shared out
        certain = chances >= 1
        chances = np.where(certain, 1, chances * (size - certain.sum()) / chances[~certain].sum())
    chosen = np.unique(np.searchsorted(np.cumsum(chances), np.arange(size) + 0.5))
    return chosen, np.minimum(chances[chosen], 1)


def _importance(points: Floats, distinct: Sample, seed: int) -> Floats:
    """Mostly by weight, but more for what a rough k-means fits badly or finds rare (a coreset)."""
    pilot = distinct.take(*pick(distinct.weights, _PILOT_ROWS))
    rough = grow(points[pilot.rows], as_float32(pilot.weights), _PILOT_CLUSTERS, np.random.default_rng(seed))

    def measure(rows: slice) -> Floats:
        return nearest_two(points, np.arange(rows.start, rows.stop, dtype=np.int32), rough.centres)[:2]

    found = np.hstack(map_blocks(measure, *points.shape))
    labels, weights = found[INDEX].astype(np.intp)[distinct.rows], distinct.weights
    errors = found[NEAREST][distinct.rows].astype(np.float64)
    cap = _ERROR_CAP * np.median(errors[:_PILOT_ROWS]) or np.finfo(np.float32).max
    errors = weights * np.minimum(errors, cap)
    rarities = weights / np.bincount(labels, weights)[labels]
    shares = ((_BY_WEIGHT, weights), (_BY_ERROR, errors), (_BY_RARITY, rarities))
    return np.asarray(sum(part * (share / (part.sum() or 1)) for share, part in shares))
