"""Maximum-likelihood Gaussian mixtures of weighted points, by exact EM, scored by BIC.

A Gaussian's log density is linear in a point's coordinates and their products, so with those terms worked
out once, each half of an EM step is one matrix product.
"""

from typing import Literal, NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints

Shape = Literal["spherical", "diagonal", "tied", "full"]
SHAPES: tuple[Shape, ...] = ("spherical", "diagonal", "tied", "full")

_MOST_STEPS = 100  # as in scikit-learn
_TOLERANCE = 5e-4  # in log likelihood for each row; smaller gains barely move the BIC
_LEAST_LOG_SHARE = -50.0  # smaller shares underflow, which is slow


class Mixture(NamedTuple):
    """Its arrays are those of `autok.core.assigners.Gaussians`."""

    shape: Shape
    means: Floats
    whiteners: Floats
    offsets: Floats
    bic: float


class MixtureFitter:
    """Fits many mixtures to `points`, which are centred and vary in every column."""

    def __init__(self, points: Floats, weights: Floats) -> None:
        self._weights, self._width = weights, points.shape[1]
        crossed = np.triu_indices(self._width, 1)
        # The squares come first: shapes without correlations need no more.
        self._pairs = tuple(np.append(np.arange(self._width), side) for side in crossed)
        products = points.T[self._pairs[0]] * points.T[self._pairs[1]]
        self._terms = np.vstack([np.ones(len(points)), points.T, products])
        # No component may be thinner than the rounding of a column, or it would fit the rounding itself.
        steps = np.diff(np.sort(points, axis=0), axis=0)
        finest = np.where(steps > 1e-9 * steps.max(axis=0), steps, np.inf).min(axis=0)
        self._ridge = np.maximum(finest**2 / 12, 1e-8 * points.var(axis=0))

    def fit(self, labels: Ints, k: int, shape: Shape) -> Mixture:
        """EM from the partition `labels`."""
        terms = self._terms[: 1 + 2 * self._width] if shape in ("spherical", "diagonal") else self._terms
        shares, likelihood = (labels == np.arange(k)[:, None]) * self._weights, -np.inf
        for _ in range(_MOST_STEPS):
            means, whiteners, offsets = self._maximise(shares @ terms.T, shape)
            shares = self._coefficients(means, whiteners, offsets)[:, : len(terms)] @ terms
            top = shares.max(axis=0)
            shares -= top
            np.exp(np.maximum(shares, _LEAST_LOG_SHARE, out=shares), out=shares)
            totals = shares.sum(axis=0)
            shares *= self._weights / totals
            before, likelihood = likelihood, self._weights @ (top + np.log(totals))
            if likelihood - before < _TOLERANCE * self._weights.sum():
                break
        rows, width = self._weights.sum(), self._width
        triangle = width * (width + 1) // 2
        spreads = {"spherical": k, "diagonal": k * width, "tied": triangle, "full": k * triangle}[shape]
        deviance = rows * width * np.log(2 * np.pi) - 2 * likelihood
        parameters = k * (width + 1) - 1 + spreads
        return Mixture(shape, means, whiteners, offsets, deviance + parameters * np.log(rows))

    def _maximise(self, sums: Floats, shape: Shape) -> tuple[Floats, Floats, Floats]:
        width, weights = self._width, np.maximum(sums[:, 0], 1e-30)
        means = sums[:, 1 : 1 + width] / weights[:, None]
        a, b = (side[: sums.shape[1] - 1 - width] for side in self._pairs)
        scatters = np.zeros((len(sums), width, width))
        products = sums[:, 1 + width :] - weights[:, None] * means[:, a] * means[:, b]
        scatters[:, a, b] = scatters[:, b, a] = products
        pooled = scatters.sum(axis=0) / weights.sum()
        # Up to a row's worth of the pooled spread stops a small component from collapsing onto its rows.
        priors = (1 / (1 + (weights / (2 * width + 2)) ** 2))[:, None, None]
        covariances = (scatters + priors * np.diag(pooled.diagonal())) / (weights[:, None, None] + priors)
        covariances = (pooled[None] if shape == "tied" else covariances) + np.diag(self._ridge)
        if shape in ("tied", "full"):
            whiteners = np.triu(np.linalg.inv(np.linalg.cholesky(covariances, upper=True)))
        else:
            variances = np.einsum("kii->ki", covariances)
            variances = variances.mean(axis=1, keepdims=True) if shape == "spherical" else variances
            whiteners = np.eye(width) / np.sqrt(variances)[:, None]
        offsets = np.log(weights / weights.sum()) + np.log(np.einsum("kii->ki", whiteners)).sum(axis=1)
        return means, np.broadcast_to(whiteners, scatters.shape), offsets

    def _coefficients(self, means: Floats, whiteners: Floats, offsets: Floats) -> Floats:
        """What multiplies each term in each component's log density."""
        precisions, (a, b) = whiteners @ whiteners.transpose(0, 2, 1), self._pairs
        linear = np.einsum("kij,kj->ki", precisions, means)
        constant = offsets - (linear * means).sum(axis=1) / 2
        return np.column_stack([constant, linear, precisions[:, a, b] * np.where(a == b, -0.5, -1)])
