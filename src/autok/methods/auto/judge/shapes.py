"""Features from each cluster's mean and covariance: how well Gaussians explain a partition."""

import numpy as np

from autok.algorithms.covariances import squared_gaps, whiten, whitened_gaps
from autok.algorithms.gaussian_mixture import cluster_moments, gaussian_posterior
from autok.methods.auto.views.view import View
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel

LIKELIHOODS = ("hard_round", "hard_tied", "hard_free", "soft_round", "soft_tied", "soft_free")
_LIKELIHOOD_WORK = 10**7  # beyond this, the full mixture's likelihood is taken on part of the rows


class Shapes:
    """The Gaussians of one partition."""

    def __init__(self, view: View, labels: Ints, k: int) -> None:
        self._shares, self.pooled, self._variances, self._log_volumes, gaps, self._as_mixtures = _fit(
            view.columns, labels, k
        )
        self.plain_gaps, self.whitened_gaps = gaps  # squared; the second where the pooled covariance is round
        self._log_shares = np.log(self._shares)
        self.entropy = float(-self._shares @ self._log_shares)

    def cluster_features(self) -> dict[str, Floats]:
        """Each cluster's size and spread beside the others', and its elongation."""
        spreads = np.log(self._variances[1:])
        return {
            "relative_size": self._log_shares + np.log(len(spreads)),
            "relative_spread": spreads - np.log(self._variances[0]),
            "elongation": spreads - self._log_volumes[1:] / len(self.pooled),
        }

    def gains(self, whole: "Shapes") -> Floats:
        """Log likelihood a row over that of `whole`, one Gaussian: for round, alike and free shapes.

        First with each row in its own cluster alone, then as a mixture, which is kinder to overlap.
        """
        width, volumes, one_free = len(self.pooled), self._log_volumes, whole._log_volumes[0]
        of_one = np.array([width * np.log(whole._variances[0]), one_free, one_free])
        of_all = np.array([width * np.log(self._variances[0]), volumes[0], self._shares @ volumes[1:]])
        return np.concatenate(
            [(of_one - of_all) / 2 - self.entropy, self._as_mixtures + (width + of_one) / 2]
        )

    def added_parameters(self) -> Floats:
        """What each of `gains` spends beyond one Gaussian."""
        width = len(self.pooled)
        each = (len(self._shares) - 1) * (width + 1)
        return np.array([each, each, each * (1 + width / 2)] * 2)


@kernel
def _fit(
    columns: Floats, labels: Ints, k: int
) -> tuple[Floats, Floats, Floats, Floats, tuple[Floats, Floats], Floats]:
    """What `Shapes` keeps, in one call so that threads seldom wait for the GIL."""
    (width, n_rows), (shares, means, covariances) = columns.shape, cluster_moments(columns.T, labels, k)
    whiteners, log_volumes = whiten(covariances)
    variances = np.zeros(k + 1)
    for matrix in range(k + 1):
        for column in range(width):
            variances[matrix] += covariances[matrix, column, column] / width
    plain, tied = (
        squared_gaps(columns, means.astype(np.float32)),
        whitened_gaps(columns, means, whiteners[:1]),
    )
    step = 1 + columns.size * k * width // _LIKELIHOOD_WORK
    free = whitened_gaps(np.ascontiguousarray(columns[:, ::step]), means, whiteners[1:])
    rounded, offsets = np.empty(plain.shape, np.float32), np.empty((3, k))
    for cluster in range(k):
        shares[cluster] /= n_rows
        variance = np.float32(variances[cluster + 1])
        for row in range(n_rows):
            rounded[cluster, row] = plain[cluster, row] / variance
        for shape, volume in enumerate(
            (width * np.log(variances[cluster + 1]), log_volumes[0], log_volumes[cluster + 1])
        ):
            offsets[shape, cluster] = np.log(shares[cluster]) - volume / 2
    likelihoods = np.empty(3)
    for shape, gaps in enumerate((rounded, tied.copy(), free)):
        weights = np.ones(gaps.shape[1], np.float32)
        likelihoods[shape] = gaussian_posterior(gaps, offsets[shape], weights).likelihood / len(weights)
    return shares, covariances[0], variances, log_volumes, (plain, tied), likelihoods
