"""Features from the table's own columns, whatever the view: how well latent classes explain a partition."""

from typing import NamedTuple

import numpy as np

from autok.algorithms.em import hard_shares
from autok.algorithms.latent_class import LatentClassFitter
from autok.numeric.arrays import Floats, Ints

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
        self._dependence = self._dependence_in(self._covariances)

    def measure(self, labels: Ints, sizes: Ints) -> Explained:
        fitter, k, n_rows = self._fitter, len(sizes), len(labels)
        classes, posterior = fitter.fit(labels, k, max_steps=1)
        gain, cost = posterior.likelihood / n_rows, classes.n_parameters / n_rows
        entropy, gains = -float(np.exp(classes.priors) @ classes.priors), np.sort(classes.gains)[::-1] + 1e-9
        members = hard_shares(labels, k, np.ones(n_rows, np.float32))
        means = members @ self._cells.T / np.sqrt(sizes * n_rows, dtype=np.float32)[:, None]
        spectrum = np.linalg.eigvalsh(means @ means.T)[1:].clip(1e-6)
        (left, strongest), (whole, first) = (
            self._dependence_in(self._covariances - means.T @ means),
            self._dependence,
        )
        return Explained(
            gain=np.arcsinh(3 * gain),
            aic=np.arcsinh(3 * (gain - cost)),
            bic=np.arcsinh(3 * (gain - cost * np.log(n_rows) / 2)),
            aic_by_entropy=np.arcsinh(2 * (gain - cost) / entropy),
            disagreement=np.sqrt(np.mean(posterior.labels != labels)),
            doubt=np.sqrt(max(0, 1 - posterior.shares.max(axis=0).mean())),
            columns_kept=float(np.mean(classes.gains > 0)),
            two_best_columns=gains[:2].sum() / gains.sum(),
            category_share=classes.gains @ fitter.is_category / gains.sum(),
            strongest_contrast=np.log(spectrum[-1]),
            weakest_contrast=np.log(spectrum[0]),
            dependence=np.log1p(whole),
            first_factor=np.log(first),
            dependence_left=np.sqrt(min(2, left / (whole + 1e-3))),
            significance_left=np.log1p(left * n_rows / np.sqrt(self._apart.sum() + 1)),
            factor_left=np.log(strongest),
        )

    def _dependence_in(self, covariances: Floats) -> tuple[float, float]:
        """The squared correlations between columns beyond chance, and about their largest eigenvalue."""
        spreads = np.sqrt(covariances.diagonal().clip(_LEAST_VARIANCE))
        correlations = covariances * self._apart / spreads / spreads[:, None]
        excess = float((correlations**2).sum()) - self._apart.sum() / self._cells.shape[1]
        return max(excess, 0), float(np.sqrt(np.linalg.norm(correlations @ correlations))) + 0.05
