"""`kmeans`: sweep K, search hard for the least inertia at the chosen K, and finish on every row."""

import numpy as np

from autok.algorithms.kmeans.improve import improve
from autok.algorithms.kmeans.lloyd import KMeansFit, lloyd, row_weights
from autok.core.assigners import Prototypes
from autok.core.problem import Partition, Problem
from autok.methods.common.centroids import adopt, choose_centres, stop_check
from autok.methods.common.choosing import Choice
from autok.methods.common.conclusion import conclude
from autok.methods.common.outliers import set_aside, without_outliers
from autok.methods.common.sample import Sample, draw_sample
from autok.numeric.arrays import Floats
from autok.numeric.parallel import map_blocks

_SWEEP_ROWS, _FIXED_K_ROWS = 5000, 12_000  # one K can afford a larger sample than a sweep
_RESTART_WORK = 2e7  # rows x columns x K, summed over the restarts
_STEPS_BETWEEN_REPORTS = 25  # on every row; progress and the time limit are seen between them
_MOST_REPORTS = 16  # so 400 steps at most
_FIXED_K_RESTARTS, _RESTARTS = (9, 40), 12  # a fixed K has the time that a sweep would have taken
_FIXED_K_TOLERANCE, _TOLERANCE = 1e-7, 3e-5  # the share of the inertia that a step on every row must save
_SAME, _CLOSE, _MOST_RIVALS = 1e-5, 1.02, 6  # a sample cannot rank distinct optima within 2% of each other


def fit(problem: Problem) -> Partition:
    rng, is_fixed = np.random.default_rng(problem.spec.seed), problem.k_range[0] == problem.k_range[1]
    drawn = draw_sample(problem, _FIXED_K_ROWS if is_fixed else _SWEEP_ROWS)
    sample = without_outliers(problem, drawn)
    choice = choose_centres(problem, sample, rng)
    if isinstance(choice.best.assigner, Prototypes) and choice.best.k > 1:
        optima = _search(problem, sample, choice, choice.best.assigner.points, rng)
        if sample.is_partial:
            points = _all_points(problem, optima[0].centres)
            weights = row_weights(points, problem.features.weights) * ~set_aside(problem, drawn, sample)
            final = _finish(problem, choice, points, weights, optima, is_fixed)
            choice = adopt(problem, sample, choice, final.centres, final.inertia)
        else:
            choice = adopt(problem, sample, choice, optima[0].centres)
    return conclude(problem, sample, choice, "K-means")


def _search(
    problem: Problem, sample: Sample, choice: Choice, centres: Floats, rng: np.random.Generator
) -> list[KMeansFit]:
    (points, weights), is_fixed = sample.single, problem.k_range[0] == problem.k_range[1]
    affordable = _RESTART_WORK / (len(points) * (problem.varying_width + 8) * (len(centres) + 8))
    restarts = np.clip(3 * affordable, *_FIXED_K_RESTARTS) if is_fixed else min(affordable / 4, _RESTARTS)
    stop = stop_check(problem, "refining", 0.9, 0.95, len(choice.scores))
    return improve(points, weights, lloyd(points, centres, weights, max_steps=0), rng, int(restarts), stop)


def _all_points(problem: Problem, centres: Floats) -> Floats:
    """Every row's coordinates in float32, with gaps taken from the nearest of `centres`."""
    points, space = np.empty((problem.n_rows, problem.space.width), np.float32), problem.space
    map_blocks(
        lambda rows: np.copyto(points[rows], problem.points_beside(space, centres, rows)), *points.shape
    )
    return points


def _finish(
    problem: Problem, choice: Choice, points: Floats, weights: Floats, optima: list[KMeansFit], is_fixed: bool
) -> KMeansFit:
    """Lloyd's steps on every row. Optima that the sample cannot rank surely are compared there first."""
    tolerance = _FIXED_K_TOLERANCE if is_fixed else _TOLERANCE
    stop = stop_check(problem, "refining", 0.95, 1, len(choice.scores))
    inertias = np.array([optimum.inertia for optimum in optima])
    differs = np.diff(inertias, prepend=-np.inf) > _SAME * inertias
    rivals = np.flatnonzero(differs & (inertias <= _CLOSE * inertias[0]))[: _MOST_RIVALS if is_fixed else 1]
    fits: list[KMeansFit] = []
    for rival in rivals:
        steps = 1 if stop(0) else _STEPS_BETWEEN_REPORTS
        fit = lloyd(points, optima[rival].centres, weights, steps, tolerance)
        fits = [min([*fits, fit], key=lambda each: each.inertia)]
        if stop(0):
            break
    best = fits[0]
    for report in range(_MOST_REPORTS if is_fixed else 0):
        if stop(report / _MOST_REPORTS):
            break
        before, best = best.inertia, lloyd(points, best.centres, weights, _STEPS_BETWEEN_REPORTS, tolerance)
        if before - best.inertia <= _STEPS_BETWEEN_REPORTS * tolerance * before:
            break
    return best
