"""Features from the table's own columns, whatever the view: how well latent classes explain a partition."""

from typing import NamedTuple

import numpy as np

from autok.algorithms.em import Posterior, hard_shares
from autok.algorithms.latent_class import LatentClassFitter
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel

_COORDINATES = 64  # the most related ones, among which dependence is measured
_LEAST_VARIANCE = 0.05  # within classes; a level that they fix must not magnify its rounding


class Explained(NamedTuple):
    """All 0 where latent classes were not tried."""

    gain: float = 0
    aic: float = 0
    bic: float = 0
    aic_by_entropy: float = 0
    disagreement: float = 0
    doubt: float = 0
    columns_kept: float = 0
    two_best_columns: float = 0
    category_share: float = 0
    strongest_contrast: float = 0
    weakest_contrast: float = 0
    dependence: float = 0
    first_factor: float = 0
    dependence_left: float = 0
    significance_left: float = 0
    factor_left: float = 0


class LatentFeatures:
    """Measures partitions of the rows that `fitter` holds."""

    def __init__(self, fitter: LatentClassFitter) -> None:
        self._fitter, cells = fitter, fitter.standardised
        columns = np.searchsorted(fitter.starts, np.arange(len(cells)), "right")
        covariances, apart = cells @ cells.T / cells.shape[1], columns != columns[:, None]
        related = np.argsort(-(covariances**2 * apart).sum(axis=1), kind="stable")[:_COORDINATES]
        self._cells, pairs = cells[related], np.ix_(related, related)
        self._covariances, self._apart = covariances[pairs], apart[pairs]
        self._dependence = _dependence_in(self._covariances, self._apart, cells.shape[1])
        self._pairs = int(self._apart.sum())

    def measure(self, labels: Ints, sizes: Ints) -> Explained:
        fitter, k, n_rows = self._fitter, len(sizes), len(labels)
        classes, posterior = fitter.fit(labels, k, max_steps=1)
        gain, cost = posterior.likelihood / n_rows, classes.n_parameters / n_rows
        entropy, gains = -float(np.exp(classes.priors) @ classes.priors), sorted(classes.gains.tolist())
        all_gains = sum(gains) + 1e-9 * len(gains)
        contrasts, (left, strongest), (moved, certainty) = _compare(
            labels, sizes, posterior, self._cells, self._covariances, self._apart
        )
        spectrum, (whole, first) = np.linalg.eigvalsh(contrasts)[1:].clip(1e-6), self._dependence
        return Explained(
            gain=np.arcsinh(3 * gain),
            aic=np.arcsinh(3 * (gain - cost)),
            bic=np.arcsinh(3 * (gain - cost * np.log(n_rows) / 2)),
            aic_by_entropy=np.arcsinh(2 * (gain - cost) / entropy),
            disagreement=np.sqrt(moved),
            doubt=np.sqrt(max(0, 1 - certainty)),
            columns_kept=np.count_nonzero(classes.gains) / len(gains),
            two_best_columns=sum(gain + 1e-9 for gain in gains[-2:]) / all_gains,
            category_share=float(classes.gains @ fitter.is_category) / all_gains,
            strongest_contrast=np.log(spectrum[-1]),
            weakest_contrast=np.log(spectrum[0]),
            dependence=np.log1p(whole),
            first_factor=np.log(first),
            dependence_left=np.sqrt(min(2, left / (whole + 1e-3))),
            significance_left=np.log1p(left * n_rows / np.sqrt(self._pairs + 1)),
            factor_left=np.log(strongest),
        )


@kernel
def _compare(
    labels: Ints, sizes: Ints, posterior: Posterior, cells: Floats, covariances: Floats, apart: Mask
) -> tuple[Floats, tuple[float, float], tuple[float, float]]:
    """The products of the clusters' means, the dependence that they leave, and `_confirmation`."""
    k, n_rows = posterior.shares.shape
    weights = np.empty(n_rows, np.float32)
    for row in range(n_rows):
        weights[row] = 1 / np.sqrt(np.float32(sizes[labels[row]] * n_rows))
    means = np.dot(hard_shares(labels, k, weights), cells.T)
    left = _dependence_in(covariances - np.dot(means.T, means), apart, n_rows)
    return np.dot(means, means.T), left, _confirmation(labels, posterior)


@kernel
def _confirmation(labels: Ints, posterior: Posterior) -> tuple[float, float]:
    """The share of rows that the classes would move, and a row's mean share in its likeliest class."""
    moved = certainty = 0.0
    for row, likeliest in enumerate(posterior.labels):
        moved += likeliest != labels[row]
        certainty += posterior.shares[likeliest, row]
    return moved / len(labels), certainty / len(labels)


@kernel
def _dependence_in(covariances: Floats, apart: Mask, n_rows: int) -> tuple[float, float]:
    """The squared correlations between columns beyond chance, and about their largest eigenvalue."""
    count, excess, fourth_powers = len(apart), 0.0, 0.0
    scales, correlations = np.empty(count, np.float32), np.empty((count, count), np.float32)
    for i in range(count):
        scales[i] = 1 / np.sqrt(max(covariances[i, i], _LEAST_VARIANCE))
    for i in range(count):
        for j in range(count):
            correlations[i, j] = covariances[i, j] * apart[i, j] * scales[i] * scales[j]
            excess += correlations[i, j] ** 2 - apart[i, j] / n_rows
    for product in np.dot(correlations, correlations).ravel():
        fourth_powers += product * product
    return max(excess, 0.0), fourth_powers**0.25 + 0.05
