"""Expectation-maximisation (Dempster, Laird and Rubin 1977): the one loop that fits every kind of mixture."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, short_kernel

Parameters = TypeVar("Parameters")

_NEGLIGIBLE = 9  # a component this far behind in log density would get under 0.02% of the row


class Posterior(NamedTuple):
    shares: Floats  # components x rows, float32; each row's shares sum to its weight
    labels: Ints  # each row's likeliest component
    likelihood: float  # the weighted sum of the rows' log densities


class MixtureFit(NamedTuple, Generic[Parameters]):
    parameters: Parameters
    posterior: Posterior


Step = Callable[[Floats], MixtureFit[Parameters]]
"""From shares to the parameters that suit them best, and the posterior that those give."""


def run_em(
    step: Step[Parameters], shares: Floats, total_weight: float, max_steps: int, tolerance: float
) -> MixtureFit[Parameters]:
    """Stops once the log likelihood of a row of average weight changes by less than `tolerance`."""
    likelihood = -np.inf
    for _ in range(max_steps):
        fit = step(shares)
        if abs(fit.posterior.likelihood - likelihood) < tolerance * total_weight:
            break
        shares, _, likelihood = fit.posterior
    return fit


@short_kernel
def hard_shares(labels: Ints, k: int, weights: Floats) -> Floats:
    """Each row wholly in its own cluster."""
    shares = np.zeros((k, len(labels)), np.float32)
    for row, label in enumerate(labels):
        if 0 <= label < k:
            shares[label, row] = weights[row]
    return shares


@kernel
def posterior_of(scores: Floats, weights: Floats) -> Posterior:
    """The E step, from float32 log densities with priors, components by rows. The shares overwrite them."""
    k, n_rows = scores.shape
    top, labels, totals = scores[0].copy(), np.zeros(n_rows, np.int32), np.zeros(n_rows, np.float32)
    for component in range(1, k):
        own, index = scores[component], np.int32(component)
        for row in range(n_rows):
            score, best, label = own[row], top[row], labels[row]
            top[row], labels[row] = max(score, best), index if score > best else label
    for component in range(k):
        own = scores[component]
        for row in range(n_rows):
            own[row] = _exp_of_negative(top[row] - own[row])
            totals[row] += own[row]
    likelihood = 0.0
    for row in range(n_rows):
        likelihood += weights[row] * (top[row] + _log_of_total(totals[row]))
        totals[row] = weights[row] / totals[row]
    for component in range(k):
        own = scores[component]
        for row in range(n_rows):
            own[row] *= totals[row]
    return Posterior(scores, labels, likelihood)


@kernel
def _exp_of_negative(gap: np.float32) -> np.float32:
    """exp(-gap) to five digits, as a Taylor series for gap / 16 squared four times: `np.exp` stays scalar."""
    one, x = np.float32(1), min(gap, np.float32(_NEGLIGIBLE)) * np.float32(-1 / 16)
    power = one
    for order in range(7, 0, -1):
        power = one + x * np.float32(1 / order) * power
    for _ in range(4):
        power *= power
    return power if gap < _NEGLIGIBLE else np.float32(0)


@kernel
def _log_of_total(total: np.float32) -> np.float32:
    """log(total) to five digits from 1 to 1,000, by the series for its eighth root: `np.log` stays scalar."""
    root = np.sqrt(np.sqrt(np.sqrt(total)))
    x, series = (root - np.float32(1)) / (root + np.float32(1)), np.float32(0)
    for order in range(11, 0, -2):
        series = np.float32(16 / order) + x * x * series
    return np.float32(x * series)
