"""Features from each cluster's mean and covariance: how well Gaussians explain a partition."""

import numpy as np

from autok.algorithms.covariances import squared_gaps, whiten, whitened_gaps
from autok.algorithms.gaussian_mixture import cluster_moments, log_likelihood
from autok.methods.auto.views.view import View
from autok.numeric.arrays import Floats, Ints
from autok.numeric.parallel import unlocked_property

LIKELIHOODS = ("hard_round", "hard_tied", "hard_free", "soft_round", "soft_tied", "soft_free")
_LIKELIHOOD_WORK = 10**7  # beyond this, the full mixture's likelihood is taken on part of the rows


class Shapes:
    """The Gaussians of one partition."""

    def __init__(self, view: View, labels: Ints, k: int) -> None:
        self._view = view
        weights, self._means, covariances = cluster_moments(view.columns.T, labels, k)
        self._whiteners, self._log_volumes = whiten(covariances)
        self._variances = np.einsum("kii->k", covariances) / len(view.columns)
        self._shares = weights / len(labels)
        self._log_shares = np.log(self._shares)
        self.pooled: Floats = covariances[0]
        self.entropy = float(-self._shares @ self._log_shares)

    @unlocked_property
    def plain_gaps(self) -> Floats:
        return squared_gaps(self._view.columns, self._means.astype(np.float32))

    @unlocked_property
    def whitened_gaps(self) -> Floats:
        """Squared distances where the pooled covariance is round."""
        return whitened_gaps(self._view.columns, self._means, self._whiteners[:1])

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
        columns, priors, volumes = self._view.columns, self._log_shares, self._log_volumes
        width, variances = len(columns), self._variances
        one_round, one_free = width * np.log(whole._variances[0]), whole._log_volumes[0]
        hard = [
            one_round - width * np.log(variances[0]),
            one_free - volumes[0],
            one_free - self._shares @ volumes[1:],
        ]
        step = 1 + columns.size * len(priors) * width // _LIKELIHOOD_WORK
        round_gaps = self.plain_gaps / variances[1:, None].astype(np.float32)
        free_gaps = whitened_gaps(np.ascontiguousarray(columns[:, ::step]), self._means, self._whiteners[1:])
        soft = [
            log_likelihood(round_gaps, priors + (width + one_round - width * np.log(variances[1:])) / 2),
            log_likelihood(self.whitened_gaps, priors + (width + one_free - volumes[0]) / 2),
            log_likelihood(free_gaps, priors + (width + one_free - volumes[1:]) / 2),
        ]
        return np.array([gain / 2 - self.entropy for gain in hard] + soft)

    def added_parameters(self) -> Floats:
        """What each of `gains` spends beyond one Gaussian."""
        width = len(self.pooled)
        each = (len(self._shares) - 1) * (width + 1)
        return np.array([each, each, each * (1 + width / 2)] * 2)
