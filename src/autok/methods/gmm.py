"""`gmm`: a Gaussian mixture for each K, with the shape of its covariances chosen by BIC."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from autok.algorithms.covariances import floored_covariances, variance_floors, weighted_scatters
from autok.algorithms.em import hard_shares
from autok.algorithms.gaussian_mixture import SHAPES, Components, Shape, bic, fit_gaussians, fit_mixture
from autok.algorithms.kmeans.sweep import grow, sweep
from autok.core.assigners import Gaussians
from autok.core.problem import Partition, Problem
from autok.methods.common.centroids import stop_check
from autok.methods.common.choosing import Trial, choose
from autok.methods.common.conclusion import conclude
from autok.methods.common.outliers import without_outliers
from autok.methods.common.sample import Sample, draw_sample
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.numeric.parallel import parallel_map
from autok.numeric.pca import principal_axes

_MOST_ROWS = 5000  # every step of EM, for each K and shape, visits them all
_MOST_STEPS = 100  # as in scikit-learn
_MOST_AXES = 32  # a full covariance has 528 terms at this width, and they grow as its square
_SAFE_EXPONENT = 200  # of two; squares and their sums then stay well within float64
_SHAPE_PATIENCE, _SEARCH_PATIENCE = 3, 30  # values of K without a better BIC before giving up
_ROWS_AN_AXIS = 10  # fewer rows for each axis cannot support a covariance
_PIECES, _PIECE_ROWS = 24, 1000  # of the mixture that shows which way clusters stretch
_PIECE_ROUNDS, _PIECE_STEPS = 5, 10  # each round cuts the pieces anew, where the last ones are round
_STRETCHED = 2.0  # times longer than wide; k-means copes with less
_MOST_STRETCHED = _PIECES // 3  # clusters; more would have too few pieces each to show their shape
_TIGHTER = 0.2  # in the log determinant of the scatter; a start that gains less ends in the same mixture


class _Mixture(NamedTuple):
    bic: float
    shape: Shape
    components: Components


def fit(problem: Problem) -> Partition:
    sample = without_outliers(problem, draw_sample(problem, _MOST_ROWS))
    origin = np.average(sample.points, axis=0, weights=sample.weights)
    units = _units(sample.points - origin)
    centred = (sample.points - origin) / units
    axes, notes = _axes(centred, sample.weights)
    shapes: dict[int, Shape] = {}

    def trials() -> Iterator[Trial]:
        if not axes.size:
            yield Trial(problem.k_range[0], np.zeros(len(sample), np.int32))
            return
        for score, shape, (means, whiteners, offsets) in _mixtures(problem, sample, centred @ axes):
            k, means = len(means), origin + means @ axes.T * units
            whiteners = axes @ whiteners / units[:, None]
            assigner = Gaussians.of_components(means, whiteners, offsets)
            shapes[k] = shape
            yield Trial(k, assigner.assign(sample.points), assigner, score)

    choice = choose(problem, sample, trials(), str(problem.spec.chosen_objective), start=0.1)
    shape = f" with {shapes[choice.best.k]} covariances" if choice.best.assigner else ""
    partition = conclude(problem, sample, choice, f"A Gaussian mixture{shape}")
    return replace(partition, notes=partition.notes + notes)


def _units(centred: Floats) -> Floats:
    """1 for each column, unless its squares would leave the range of a float."""
    exponents = np.frexp(np.abs(centred).max(axis=0))[1]
    return np.where(np.abs(exponents) > _SAFE_EXPONENT, 2.0 ** (exponents - 1), 1.0)


def _axes(centred: Floats, weights: Floats) -> tuple[Floats, list[Note]]:
    """Orthonormal directions to model: the columns that vary or, of wide data, the principal components."""
    varying = np.flatnonzero(np.ptp(centred, axis=0) > 0)
    if len(varying) <= _MOST_AXES:
        return (np.arange(centred.shape[1])[:, None] == varying).astype(np.float64), []
    count = min(_MOST_AXES, 1 + len(centred) // _ROWS_AN_AXIS)
    axes, spreads = principal_axes(centred * np.sqrt(weights)[:, None], count)
    axes = axes[:, spreads > 1e-7 * spreads[0]]
    message = (
        f"The mixture models the {axes.shape[1]} leading principal components of the {len(varying)} columns."
    )
    return axes, [Note(code="principal_components", message=message)]


def _mixtures(problem: Problem, sample: Sample, points: Floats) -> Iterator[_Mixture]:
    """The mixture of least BIC for each K. A shape that has stopped improving is dropped, unless it leads."""
    (low, high), rng = problem.k_range, np.random.default_rng(problem.spec.seed)
    stop = stop_check(problem, "searching", 0, 0.1)
    starts = sweep(points, high, rng, sample.weights, 2 if low == high else 1, low, stop)
    # BIC counts the rows in the sample, not all those that they stand for.
    rows = float(sample.copies.sum())
    weights = (sample.weights * rows / sample.weights.sum()).astype(np.float32)
    estimator = partial(floored_covariances, variance_floors(points))

    stretched = _stretched_starts(points, weights, low, high, rng)

    def fit_shape(task: tuple[Floats, Shape]) -> _Mixture:
        shares, shape = task
        fitted = fit_gaussians(points, weights, shares, shape, estimator, _MOST_STEPS)
        return _Mixture(bic(fitted, shape, rows), shape, fitted.parameters)

    records = dict.fromkeys(SHAPES, (np.inf, low))  # each shape's least BIC, and the K that gave it
    for k, start in enumerate(starts, start=low):
        leader = min(records, key=records.__getitem__)
        active = [shape for shape in SHAPES if shape == leader or k - records[shape][1] <= _SHAPE_PATIENCE]
        shares = hard_shares(start.labels, k, weights)
        tasks = [(shares, shape) for shape in active]
        if k in stretched:
            other = hard_shares(stretched[k], k, weights)
            if _log_volume(points, other) < _log_volume(points, shares) - _TIGHTER:
                tasks += [(other, "tied"), (other, "full")]
        mixtures = parallel_map(fit_shape, tasks)
        for mixture in mixtures:
            records[mixture.shape] = min(records[mixture.shape], (mixture.bic, k))
        yield min(mixtures, key=lambda mixture: mixture.bic)
        hopeless = problem.spec.chosen_objective == "bic" and k - min(records.values())[1] >= _SEARCH_PATIENCE
        if hopeless or problem.monitor.interrupted_by:
            return


def _stretched_starts(
    points: Floats, weights: Floats, low: int, high: int, rng: np.random.Generator
) -> dict[int, Ints]:
    """For each K, k-means where many small components of one shape are round.

    Plain k-means cuts across long clusters that lie side by side, and EM does not recover from that.
    """
    high, some = min(high, _MOST_STRETCHED), points[:: 1 + len(points) // _PIECE_ROWS]
    if low > high or len(some) < _ROWS_AN_AXIS * points.shape[1]:
        return {}
    unit = some.std() or 1.0
    some, ones = (some / unit).astype(np.float32), np.ones(len(some), np.float32)
    pieces, count = np.zeros(len(some), np.int32), min(_PIECES, len(some) // _ROWS_AN_AXIS)
    for rounds_left in reversed(range(_PIECE_ROUNDS)):
        whitener = fit_mixture(some, pieces, True, _PIECE_STEPS)[0].whiteners[0]
        if rounds_left:
            pieces = grow((some @ whitener).astype(np.float32), ones, count, rng).labels
    if np.linalg.cond(whitener) < _STRETCHED:
        return {}
    fits = sweep(points / unit @ whitener, high, rng, weights, k_min=low)
    return {len(each.centres): each.labels for each in fits}


def _log_volume(points: Floats, shares: Floats) -> float:
    """Of the scatter within the clusters, which is least for the likeliest partition of one shape."""
    scatters = weighted_scatters(np.ascontiguousarray(points.T), shares, True)[2]
    return float(np.linalg.slogdet(scatters.sum(axis=0))[1])
