"""Turn a partition of the sample into the simplest rule that gives every row its cluster."""

import numpy as np

from autok.algorithms.gaussian_mixture import fit_mixture
from autok.algorithms.kmeans.lloyd import lloyd
from autok.core.assigners import Assigner, Gaussians, Prototypes
from autok.core.problem import Problem
from autok.methods.auto.candidates.candidate import Candidate
from autok.methods.common.assigning import centres_of, reproduces
from autok.numeric.arrays import Floats
from autok.numeric.geometry import distances_to_means
from autok.preprocess.sampling import distinct_rows
from autok.preprocess.scaling import Space

_FAITHFUL, _FAITHFUL_WITH_HEAVY_TAILS = 0.998, 0.99  # the share of rows that a simpler rule must label alike
_HEAVY_TAILS = 0.025
_REFINING_CELLS = 2**20


def fit_assigner(problem: Problem, candidate: Candidate, values: Floats, outliers: float) -> Assigner:
    """Centres if they will do, else Gaussians, else the labelled rows themselves, which are `values`.

    `outliers` is the share of the sample that was set aside.
    """
    view, labels, family = candidate.proposer.view, candidate.labels, candidate.recipe.family
    space, points = view.scaling.space, view.points.astype(np.float64) * view.unit
    centres = centres_of(points, labels)
    if family == "kmeans":
        return _refined_centres(problem, space, centres, points)
    # Gaussians of free shape would give every far row to the widest cluster, wherever it lies.
    heavy_tails = outliers > _HEAVY_TAILS
    tied = family == "tied_mixture" or heavy_tails
    faithful = _FAITHFUL_WITH_HEAVY_TAILS if heavy_tails else _FAITHFUL
    if reproduces(centres, points, labels, faithful):
        return centres
    is_own_model = family == ("tied_mixture" if tied else "mixture")
    means, whiteners, offsets = fit_mixture(view.points, labels, tied, 8 if is_own_model else 1)[0]
    gaussians = Gaussians.of_components(means * view.unit, whiteners / view.unit, offsets)
    if is_own_model or reproduces(gaussians, points, labels, faithful):
        return gaussians
    return Prototypes(points=space.transform(values), clusters=labels)


def _refined_centres(problem: Problem, space: Space, centres: Prototypes, sample: Floats) -> Prototypes:
    """k-means steps on many more rows than `sample`, leaving out any that lie far beyond it."""
    values, weights = problem.features.values, problem.features.weights
    rows = distinct_rows(problem.keys, max(len(sample), _REFINING_CELLS // values.shape[1]))
    points = space.transform(problem.filled(rows))
    reach = 1.2 * distances_to_means(sample, centres.assign(sample), centres.points).max()
    near = distances_to_means(points, centres.assign(points), centres.points) <= reach
    # The sample joins in, so that a rare group keeps its centre and natural copies keep their pull.
    points = np.vstack([points[near], sample])
    if weights is not None:
        weights = np.append(weights[rows[near]] / weights.mean(), np.full(len(sample), 1e-3))
    fit = lloyd(points, centres.points, weights, max_steps=20, tolerance=1e-5)
    return Prototypes(points=fit.centres, clusters=centres.clusters)
