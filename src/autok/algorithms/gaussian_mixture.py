"""Gaussian mixtures of weighted points, by EM from a partition."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from autok.algorithms.covariances import (
    shrunk_covariances,
    squared_gaps,
    weighted_scatters,
    whiten,
    whitened_gaps,
)
from autok.algorithms.em import MixtureFit, Posterior, hard_shares, posterior_of, run_em
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel

Shape = Literal["spherical", "diagonal", "tied", "full"]
SHAPES: tuple[Shape, ...] = ("spherical", "diagonal", "tied", "full")
Estimator = Callable[[Floats, Floats], Floats]
"""From weights and scatter matrices to covariances: the pooled one, then each component's."""

_TOLERANCE = 5e-4  # in log likelihood for each row; smaller gains move few labels, and barely the BIC


class Components(NamedTuple):
    """The arrays of `autok.core.assigners.Gaussians`."""

    means: Floats
    whiteners: Floats
    offsets: Floats


def fit_gaussians(
    points: Floats, weights: Floats, shares: Floats, shape: Shape, estimator: Estimator, max_steps: int
) -> MixtureFit[Components]:
    """EM from `shares`, in the precision of `points`. The likelihood leaves out the constant with 2π."""
    columns, correlated = np.ascontiguousarray(points.T), shape in ("tied", "full")

    def step(shares: Floats) -> MixtureFit[Components]:
        sizes, means, scatters = weighted_scatters(columns, shares, correlated)
        covariances, priors = estimator(sizes, scatters), np.log(sizes / total + 1e-30)
        if correlated:
            used = covariances[:1] if shape == "tied" else covariances[1:]
            whiteners, offsets, posterior = _correlated_posterior(columns, weights, means, used, priors)
        else:
            variances = np.einsum("kii->ki", covariances[1:])
            if shape == "spherical":
                variances[:] = variances.mean(axis=1, keepdims=True)
            scales, offsets = variances**-0.5, priors - np.log(variances).sum(axis=1) / 2
            whiteners, gaps = scales[:, None] * np.eye(len(columns)), squared_gaps(columns, means, scales)
            posterior = gaussian_posterior(gaps, offsets, weights)
        return MixtureFit(Components(means, whiteners, offsets), posterior)

    total = float(weights.sum())
    (means, whiteners, offsets), posterior = run_em(step, shares, total, max_steps, _TOLERANCE)
    whiteners = np.broadcast_to(whiteners, (len(means), *whiteners.shape[1:]))
    return MixtureFit(Components(means, whiteners, offsets), posterior)


@kernel
def _correlated_posterior(
    columns: Floats, weights: Floats, means: Floats, covariances: Floats, priors: Floats
) -> tuple[Floats, Floats, Posterior]:
    """With the whiteners and offsets that give it. One covariance may serve all components."""
    (whiteners, log_determinants), offsets = whiten(covariances), priors.copy()
    for component in range(len(means)):
        offsets[component] -= log_determinants[component % len(covariances)] / 2
    return whiteners, offsets, gaussian_posterior(whitened_gaps(columns, means, whiteners), offsets, weights)


@kernel
def gaussian_posterior(gaps: Floats, offsets: Floats, weights: Floats) -> Posterior:
    """From squared Mahalanobis distances, which it overwrites, and each component's log prior density."""
    for component in range(len(gaps)):
        own, offset = gaps[component], np.float32(offsets[component])
        for row in range(len(own)):
            own[row] = offset - np.float32(0.5) * own[row]
    return posterior_of(gaps, weights)


def fit_mixture(points: Floats, labels: Ints, tied: bool, max_steps: int) -> tuple[Components, Ints]:
    """A mixture with shrunk covariances, and each row's component. `tied` shares one covariance."""
    weights = np.ones(len(points), np.float32)
    shares = hard_shares(labels.astype(np.int32, copy=False), int(labels.max()) + 1, weights)
    fit = fit_gaussians(points, weights, shares, "tied" if tied else "full", shrunk_covariances, max_steps)
    return fit.parameters, fit.posterior.labels


@kernel
def cluster_moments(points: Floats, labels: Ints, k: int) -> tuple[Floats, Floats, Floats]:
    """Each cluster's size, mean and shrunk covariance. The pooled covariance comes before the others."""
    shares = hard_shares(labels, k, np.ones(len(points), np.float32))
    sizes, means, scatters = weighted_scatters(np.ascontiguousarray(points.T), shares, np.bool_(True))
    return sizes, means, shrunk_covariances(sizes, scatters)


def count_parameters(shape: Shape, k: int, width: int) -> int:
    triangle = width * (width + 1) // 2
    spreads = {"spherical": k, "diagonal": k * width, "tied": triangle, "full": k * triangle}[shape]
    return k * (width + 1) - 1 + spreads


def bic(fit: MixtureFit[Components], shape: Shape, rows: float) -> float:
    k, width = fit.parameters.means.shape
    deviance = rows * width * np.log(2 * np.pi) - 2 * fit.posterior.likelihood
    return float(deviance + count_parameters(shape, k, width) * np.log(rows))
