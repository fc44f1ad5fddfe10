"""Gaussian mixtures by EM, made for many quick fits to one float32 sample.

A row belongs to its two likeliest components alone, and covariances are drawn towards the pooled one.
"""

from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel

Components = tuple[Floats, Floats, Floats]  # means, whiteners and offsets, as an assigner takes them

_RIDGE = 1e-3  # of each pooled variance; keeps covariances invertible when columns are collinear
_TOLERANCE = 3e-4  # in log likelihood for each row; smaller gains move few labels
_DECISIVE_LEAD = 5  # in log density; the runner-up's share is then under 1%, and is dropped


class Moments(NamedTuple):
    """Each component's weight, mean and covariance. `covariances` starts with one more: the pooled one."""

    weights: Floats
    means: Floats
    covariances: Floats


def cluster_moments(points: Floats, labels: Ints, k: int) -> Moments:
    return _moments(points, labels[None], np.ones((1, len(labels)), np.float32), k)


def fit_mixture(points: Floats, labels: Ints, tied: bool, max_steps: int) -> tuple[Components, Ints]:
    """EM from a partition. Returns the mixture and each row's component. `tied` shares one covariance."""
    k, columns = int(labels.max()) + 1, np.ascontiguousarray(points.T)
    moments, likelihood = cluster_moments(points, labels, k), -np.inf
    for _ in range(max_steps):
        whiteners, log_determinants = whiten(moments.covariances[:1] if tied else moments.covariances[1:])
        means, offsets = moments.means, np.log(moments.weights + 1e-9) - log_determinants / 2
        gaps = whitened_gaps(columns, means, whiteners)
        members, shares, reached = _two_likeliest(gaps, offsets.astype(np.float32))
        if reached - likelihood < _TOLERANCE * len(points):
            break
        moments, likelihood = _moments(points, members, shares, k), reached
    whiteners = np.broadcast_to(whiteners, (k, *whiteners.shape[1:]))
    return (means, whiteners, offsets), members[0]


def log_likelihood(gaps: Floats, offsets: Floats) -> float:
    """The mean over rows, given squared Mahalanobis distances and each component's log prior density."""
    return float(_two_likeliest(gaps, offsets.astype(np.float32))[2] / gaps.shape[1])


def whitened_gaps(columns: Floats, means: Floats, whiteners: Floats) -> Floats:
    """Squared Mahalanobis distances, components by rows. One whitener may serve all components."""
    stacked = whiteners.transpose(0, 2, 1).reshape(-1, len(columns)).astype(np.float32)
    return squared_gaps(stacked @ columns, (means[:, None] @ whiteners)[:, 0].astype(np.float32))


@kernel
def squared_gaps(columns: Floats, centres: Floats) -> Floats:
    """Squared distances, centres by rows. `columns` is the data transposed, once or once for each centre."""
    k, width = centres.shape
    gaps = np.zeros((k, columns.shape[1]), np.float32)
    for centre in range(k):
        totals = gaps[centre]
        for column in range(width):
            values, target = columns[(centre * width + column) % len(columns)], centres[centre, column]
            for row in range(len(totals)):
                totals[row] += (values[row] - target) * (values[row] - target)
    return gaps


@kernel
def whiten(covariances: Floats) -> tuple[Floats, Floats]:
    """For each covariance, the triangular W with `x @ W` of unit covariance, and the log determinant."""
    count, width = covariances.shape[:2]
    whiteners, log_determinants = np.zeros((count, width, width)), np.zeros(count)
    lower = np.zeros((width, width))
    for matrix in range(count):
        inverse = whiteners[matrix]
        for i in range(width):
            for j in range(i + 1):
                rest = covariances[matrix, i, j]
                for m in range(j):
                    rest -= lower[i, m] * lower[j, m]
                lower[i, j] = np.sqrt(max(rest, 1e-12)) if i == j else rest / lower[j, j]
            log_determinants[matrix] += 2 * np.log(lower[i, i])
            for j in range(i + 1):
                rest = 1.0 if i == j else 0.0
                for m in range(i):
                    rest -= lower[i, m] * inverse[j, m]
                inverse[j, i] = rest / lower[i, i]
    return whiteners, log_determinants


def _moments(points: Floats, members: Ints, shares: Floats, k: int) -> Moments:
    weights, means, scatters = _scatters(points, members, shares, k)
    return Moments(weights, means, _shrink(weights, scatters))


@kernel
def _shrink(weights: Floats, scatters: Floats) -> Floats:
    """The pooled covariance, then each component's as if it had a few more rows of that shape."""
    k, width = scatters.shape[:2]
    covariances, total, trace = np.zeros((k + 1, width, width)), 0.0, 0.0
    pooled = covariances[0]
    for weight in weights:
        total += weight
    for component in range(k):
        for i in range(width):
            trace += scatters[component, i, i] / total
            for j in range(width):
                pooled[i, j] += scatters[component, i, j] / total
    for i in range(width):
        pooled[i, i] += _RIDGE * pooled[i, i] + 1e-6 * trace / width + 1e-9
    for component in range(k):
        own_trace = 0.0
        for i in range(width):
            own_trace += scatters[component, i, i]
        # The added rows take the component's own scale, so that a tight cluster stays tight.
        prior = (width + 1) * (own_trace / (trace + 1e-9) + 1) / (weights[component] + 1)
        for i in range(width):
            for j in range(width):
                padded = scatters[component, i, j] + prior * pooled[i, j]
                covariances[component + 1, i, j] = padded / (weights[component] + width + 1)
    return covariances


@kernel
def _scatters(points: Floats, members: Ints, shares: Floats, k: int) -> tuple[Floats, Floats, Floats]:
    n_rows, width = points.shape
    weights, means, starts = np.zeros(k), np.zeros((k, width)), np.zeros(k + 1, np.int64)
    for rank in range(len(members)):
        for row in range(n_rows):
            if shares[rank, row] > 0:
                component = members[rank, row]
                starts[component + 1] += 1
                weights[component] += shares[rank, row]
                for column in range(width):
                    means[component, column] += shares[rank, row] * points[row, column]
    for component in range(k):
        starts[component + 1] += starts[component]
        for column in range(width):
            means[component, column] /= max(weights[component], 1e-9)
    # Laid out by component and column, each entry of a scatter matrix is one vectorised dot product.
    centred, filled = np.empty((width, starts[k]), np.float32), starts.copy()
    for rank in range(len(members)):
        for row in range(n_rows):
            if shares[rank, row] > 0:
                component, root = members[rank, row], np.sqrt(shares[rank, row])
                for i in range(width):
                    centred[i, filled[component]] = root * (points[row, i] - means[component, i])
                filled[component] += 1
    scatters = np.empty((k, width, width))
    for component in range(k):
        first, last = np.uintp(starts[component]), np.uintp(starts[component + 1])
        for i in range(width):
            for j in range(i + 1):
                total = np.float32(0)
                for place in range(first, last):
                    total += centred[i, place] * centred[j, place]
                scatters[component, i, j] = scatters[component, j, i] = total
    return weights, means, scatters


@kernel
def _two_likeliest(gaps: Floats, offsets: Floats) -> tuple[Ints, Floats, float]:
    """Each row's two components, its shares in them, and the log likelihood."""
    k, n_rows = gaps.shape
    members, shares = np.zeros((2, n_rows), np.int32), np.empty((2, n_rows), np.float32)
    first, second, best, runner_up = members[0], members[1], shares[0], shares[1]
    for row in range(n_rows):
        best[row] = runner_up[row] = -np.inf
    for component in range(k):
        own, offset, index = gaps[component], offsets[component], np.int32(component)
        for row in range(n_rows):
            score, top, below = offset - np.float32(0.5) * own[row], best[row], runner_up[row]
            leader, follower = first[row], second[row]
            follower = index if score > below else follower
            second[row] = leader if score > top else follower
            first[row] = index if score > top else leader
            runner_up[row], best[row] = max(below, min(top, score)), max(top, score)
    likelihood = 0.0
    for row in range(n_rows):
        lead, odds = best[row] - runner_up[row], 0.0
        likelihood += best[row]
        if lead < _DECISIVE_LEAD:
            odds = np.exp(-lead)
            likelihood += np.log1p(odds)
        best[row], runner_up[row] = 1 / (1 + odds), odds / (1 + odds)
    return members, shares, likelihood
