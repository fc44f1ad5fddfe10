"""Turn a partition of the sample into the simplest rule that gives every row its cluster.

No rule holds a user's row: each stored point is the mean of five rows or more, or of a whole cluster.
"""

import numpy as np

from autok.algorithms.gaussian_mixture import fit_mixture
from autok.algorithms.kmeans.lloyd import lloyd
from autok.core.assigners import Assigner, Gaussians, Geometric, Prototypes
from autok.core.problem import Problem
from autok.methods.auto.candidate_set import CandidateSet
from autok.methods.auto.candidates.candidate import Candidate
from autok.methods.common.assigning import centres_of, reproduces
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, distances_to_means
from autok.preprocess.sampling import distinct_rows
from autok.preprocess.scaling import Space

_FAITHFUL, _FAITHFUL_WITH_HEAVY_TAILS = 0.998, 0.99  # the share of rows that a simpler rule must label alike
_HEAVY_TAILS = 0.025  # the share of outliers that shows them
_OWN_STEPS = 8  # of EM, from the labels of a mixture back to its parameters
_REFINING_CELLS = 2**20
_REFINING_REACH = 1.2  # times the sample's farthest row; a row beyond it is an outlier
_FEWEST_ROWS = 5  # that a stored point stands for
_AGGREGATING_STEPS = 5
_ROWS_A_PROTOTYPE = (60, 15, 6)  # tried in turn, until the shapes are traced


def fit_assigner(proposed: CandidateSet, candidate: Candidate) -> tuple[Space, Assigner]:
    """Its own model if it has one; else centres, Gaussians or many small centres, whichever first will do."""
    view, labels, family = candidate.proposer.view, candidate.labels, candidate.recipe.family
    if family == "latent_class" and (latent := candidate.proposer.latent):
        return latent.model(candidate.proposer.classes(candidate.recipe))
    space, points = view.scaling.space, view.points.astype(np.float64) * view.unit
    centres = centres_of(points, labels)
    if family == "kmeans":
        return space, _refined_centres(proposed.sample.problem, space, centres, points)
    # Gaussians of free shape would give every far row to the widest cluster, wherever it lies.
    heavy_tails = 1 - proposed.kept.mean() > _HEAVY_TAILS
    tied = family == "tied_mixture" or heavy_tails
    faithful = _FAITHFUL_WITH_HEAVY_TAILS if heavy_tails else _FAITHFUL
    if reproduces(centres, points, labels, faithful):
        return space, centres
    is_own_model = family == ("tied_mixture" if tied else "mixture")
    means, whiteners, offsets = fit_mixture(view.points, labels, tied, _OWN_STEPS if is_own_model else 1)[0]
    gaussians = Gaussians.of_components(means * view.unit, whiteners / view.unit, offsets)
    if is_own_model or reproduces(gaussians, points, labels, faithful):
        return space, gaussians
    # A row that the sample repeats is still one person's.
    once = np.sort(np.unique(proposed.sample.rows[proposed.kept], return_index=True)[1])
    distinct = space.transform(proposed.sample.values[proposed.kept][once])
    tried: list[Geometric] = [centres, gaussians]
    for size in _ROWS_A_PROTOTYPE:
        tried.append(small_centres(distinct, labels[once], centres.points, size))
        if reproduces(tried[-1], points, labels, _FAITHFUL):
            break
    return space, max(tried, key=lambda assigner: np.mean(assigner.assign(points) == labels))


def small_centres(points: Floats, labels: Ints, centres: Floats, size: int) -> Prototypes:
    """Within each cluster, k-means with about `size` rows to a centre (micro-aggregation)."""
    parts = [_aggregate(points[labels == cluster], size) for cluster in range(len(centres))]
    means, clusters = np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])
    # Another cluster's centres may take some of a centre's rows. Dropping one only adds to the others.
    wins = np.bincount(Prototypes.of_centres(means).assign(points), minlength=len(means))
    kept = wins >= _FEWEST_ROWS
    lost = np.setdiff1d(np.arange(len(centres)), clusters[kept])
    return Prototypes(
        points=np.vstack([means[kept], centres[lost]]), clusters=np.append(clusters[kept], lost)
    )


def _aggregate(points: Floats, size: int) -> Floats:
    """Means of at least `_FEWEST_ROWS` of `points`, which are in random order; or of them all."""
    if not len(points):  # its rows were all repeats of another cluster's
        return points
    means = points[: max(1, len(points) // size)]
    for steps_left in reversed(range(_AGGREGATING_STEPS)):
        nearest = Prototypes.of_centres(means).assign(points)
        counts = np.bincount(nearest, minlength=len(means))
        small = counts < min(_FEWEST_ROWS, counts.max())
        # Until the last step every other small one stays, to take in the rows of those that go.
        spared = (counts > 0) & (small.cumsum() % 2 == 0) & (steps_left > 0)
        means = cluster_means(points, nearest, len(means))[~small | spared]
    return means if counts.max() >= _FEWEST_ROWS else points.mean(axis=0, keepdims=True)


def _refined_centres(problem: Problem, space: Space, centres: Prototypes, sample: Floats) -> Prototypes:
    """k-means steps on many more rows than `sample`, leaving out any that lie far beyond it."""
    weights = problem.features.weights
    rows = distinct_rows(problem.keys, max(len(sample), _REFINING_CELLS // len(space.shift)))
    points = problem.assign(space, centres, rows)[0]
    reach = _REFINING_REACH * distances_to_means(sample, centres.assign(sample), centres.points).max()
    near = distances_to_means(points, centres.assign(points), centres.points) <= reach
    # The sample joins in, so that a rare group keeps its centre and copies keep their pull.
    points = np.vstack([points[near], sample])
    if weights is not None:
        weights = np.append(weights[rows[near]] / weights.mean(), np.full(len(sample), 1e-3))
    fit = lloyd(points, centres.points, weights, max_steps=20, tolerance=1e-5)
    return Prototypes(points=fit.centres, clusters=centres.clusters)
