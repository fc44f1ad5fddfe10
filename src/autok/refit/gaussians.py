"""Bring a Gaussian mixture up to date by as few EM steps as fit the new rows."""

from functools import partial

import numpy as np

from autok.algorithms.covariances import (
    floored_covariances,
    shrunk_covariances,
    variance_floors,
    whitened_gaps,
)
from autok.algorithms.em import Posterior, hard_shares
from autok.algorithms.gaussian_mixture import (
    Estimator,
    Shape,
    count_parameters,
    fit_gaussians,
    gaussian_posterior,
)
from autok.algorithms.kmeans.lloyd import as_float32
from autok.core.assigners import Gaussians
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means
from autok.refit.steps import first_good_enough

_EM_STEPS = 12


def update_gaussians(previous: Gaussians, points: Floats, labels: Ints, clusters: Ints) -> Gaussians:
    """`labels` index `clusters`, in which any that `previous` lacks come last."""
    k, old = len(clusters), clusters[clusters < len(previous.clusters)]
    middle, components = points.mean(axis=0), np.argsort(previous.clusters)[old]
    kept = Gaussians.of_components(
        previous.means[components], previous.whiteners[components], previous.offsets[components]
    )
    if not np.ptp(points, axis=0).any():  # equal rows have no covariance
        return kept
    axes = _modelled_axes(previous, cluster_means(points, labels, k)[len(old) :] - middle)
    shape = _shape(axes[:, : previous.whiteners.shape[2]].T @ previous.whiteners)
    along = (points - middle) @ axes
    unit, weights = float(along.std(axis=0).max()), np.ones(len(points), np.float32)
    along = as_float32(along / unit)

    # Rows of the old clusters start from their posterior, since hard labels would cut off overlapping tails.
    shares, is_old = hard_shares(labels, k, weights), labels < len(old)
    shares[: len(old), is_old] = _posterior(kept, points[is_old]).shares

    def step(shares: Floats, estimator: Estimator) -> tuple[Gaussians, Floats]:
        (means, whiteners, offsets), posterior = fit_gaussians(along, weights, shares, shape, estimator, 1)
        offsets = offsets - len(axes.T) * np.log(unit)
        parts = middle + means * unit @ axes.T, axes @ whiteners / unit, offsets
        return Gaussians.of_components(*parts), posterior.shares

    # A model does not say how its covariances were estimated, but that way changes the fewest labels.
    estimators: list[Estimator] = [shrunk_covariances, partial(floored_covariances, variance_floors(along))]
    estimator = max(estimators, key=lambda each: np.mean(step(shares, each)[0].assign(points) == labels))
    steps = [kept] if len(old) == k else []
    for _ in range(_EM_STEPS):
        fitted, shares = step(shares, estimator)
        steps.append(fitted)
    # In the units of a variance, which is what inertia measures for centres.
    likelihoods = np.array([_posterior(each, points).likelihood for each in steps]) / len(points)
    if len(old) == k:  # new parameters fit their own sample better by chance alone (Akaike)
        likelihoods[0] += count_parameters(shape, k, len(axes.T)) / len(points)
    misfits = np.exp(np.minimum(2 * (likelihoods.max() - likelihoods) / len(axes.T), 1))
    return steps[first_good_enough(misfits, [np.mean(each.assign(points) == labels) for each in steps])]


def _posterior(mixture: Gaussians, points: Floats) -> Posterior:
    """Offsets may lack a constant, so the priors are worked out from them and made to sum to 1."""
    whiteners = mixture.whiteners
    priors = mixture.offsets - np.linalg.slogdet(whiteners.transpose(0, 2, 1) @ whiteners)[1] / 2
    offsets = mixture.offsets - np.logaddexp.reduce(priors)
    gaps = whitened_gaps(points.T.copy(), mixture.means.copy(), whiteners.copy())
    return gaussian_posterior(gaps, offsets, np.ones(len(points), np.float32))


def _modelled_axes(previous: Gaussians, new_ways: Floats) -> Floats:
    """A mixture of wide data models only some directions. Those that lead to new clusters join them."""
    width, modelled = previous.whiteners.shape[1:]
    if modelled == width:
        return np.eye(width)
    return np.asarray(np.linalg.qr(np.column_stack([previous.whiteners[0], new_ways.T]))[0])


def _shape(whiteners: Floats) -> Shape:
    diagonals = np.abs(np.diagonal(whiteners, axis1=1, axis2=2))
    if np.allclose(np.abs(whiteners).sum(axis=2), diagonals, atol=0):
        return "spherical" if np.allclose(diagonals, diagonals[:, :1], atol=0) else "diagonal"
    return "tied" if np.allclose(whiteners, whiteners[0], atol=0) else "full"
