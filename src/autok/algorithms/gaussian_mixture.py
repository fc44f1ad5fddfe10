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
from autok.algorithms.em import MixtureFit, hard_shares, posterior_of, run_em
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

    def step(shares: Floats) -> tuple[Components, Floats]:
        sizes, means, scatters = weighted_scatters(columns, shares, correlated)
        covariances = estimator(sizes, scatters)
        if correlated:
            whiteners, log_determinants = whiten(covariances[:1] if shape == "tied" else covariances[1:])
            gaps = whitened_gaps(columns, means, whiteners)
        else:
            variances = np.einsum("kii->ki", covariances[1:])
            if shape == "spherical":
                variances[:] = variances.mean(axis=1, keepdims=True)
            scales, log_determinants = variances**-0.5, np.log(variances).sum(axis=1)
            whiteners, gaps = scales[:, None] * np.eye(len(columns)), squared_gaps(columns, means, scales)
        offsets = np.log(sizes / total + 1e-30) - log_determinants / 2
        return Components(means, whiteners, offsets), _log_densities(gaps, offsets)

    total = float(weights.sum())
    (means, whiteners, offsets), posterior = run_em(step, shares, weights, max_steps, _TOLERANCE)
    whiteners = np.broadcast_to(whiteners, (len(means), *whiteners.shape[1:]))
    return MixtureFit(Components(means, whiteners, offsets), posterior)


def fit_mixture(points: Floats, labels: Ints, tied: bool, max_steps: int) -> tuple[Components, Ints]:
    """A mixture with shrunk covariances, and each row's component. `tied` shares one covariance."""
    weights = np.ones(len(points), np.float32)
    shares = hard_shares(labels, int(labels.max()) + 1, weights)
    fit = fit_gaussians(points, weights, shares, "tied" if tied else "full", shrunk_covariances, max_steps)
    return fit.parameters, fit.posterior.labels


def cluster_moments(points: Floats, labels: Ints, k: int) -> tuple[Floats, Floats, Floats]:
    """Each cluster's size, mean and shrunk covariance. The pooled covariance comes before the others."""
    shares = hard_shares(labels, k, np.ones(len(points), np.float32))
    sizes, means, scatters = weighted_scatters(np.ascontiguousarray(points.T), shares, True)
    return sizes, means, shrunk_covariances(sizes, scatters)


def log_likelihood(gaps: Floats, offsets: Floats) -> float:
    """The mean over rows, given squared Mahalanobis distances and each component's log prior density."""
    weights = np.ones(gaps.shape[1], np.float32)
    return posterior_of(_log_densities(gaps.copy(), offsets), weights).likelihood / len(weights)


def count_parameters(shape: Shape, k: int, width: int) -> int:
    triangle = width * (width + 1) // 2
    spreads = {"spherical": k, "diagonal": k * width, "tied": triangle, "full": k * triangle}[shape]
    return k * (width + 1) - 1 + spreads


def bic(fit: MixtureFit[Components], shape: Shape, rows: float) -> float:
    k, width = fit.parameters.means.shape
    deviance = rows * width * np.log(2 * np.pi) - 2 * fit.posterior.likelihood
    return float(deviance + count_parameters(shape, k, width) * np.log(rows))


@kernel
def _log_densities(gaps: Floats, offsets: Floats) -> Floats:
    """In place of `gaps`."""
    for component in range(len(gaps)):
        own, offset = gaps[component], np.float32(offsets[component])
        for row in range(len(own)):
            own[row] = offset - np.float32(0.5) * own[row]
    return gaps
