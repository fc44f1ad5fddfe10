"""The linkage, spanning tree and mixture kernels, beside SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from autok import AutoCluster
from autok.algorithms.mst import prim
from autok.numeric.distances import distance_matrix


@pytest.mark.parametrize(("method", "reference"), [("ward", "ward"), ("average_link", "average")])
@pytest.mark.parametrize("k", [2, 5, 20])
def test_a_cut_at_k_is_scipys_with_repeated_rows_counted(method, reference, k):
    rng = np.random.default_rng(k)
    X = np.repeat(rng.normal(size=(150, 4)), rng.integers(1, 5, 150), axis=0)
    labels = AutoCluster(method=method, k=k, scale="none").fit(X).labels_
    assert adjusted_rand_score(fcluster(linkage(X, reference), k, "maxclust"), labels) == 1


def test_the_spanning_tree_has_single_linkages_heights():
    X = np.random.default_rng(0).normal(size=(200, 3))
    pairs, heights = prim(distance_matrix(X), np.zeros(len(X)))
    np.testing.assert_allclose(np.sort(heights), linkage(X, "single")[:, 2], rtol=1e-5)
    np.testing.assert_allclose(heights, np.linalg.norm(X[pairs[:, 0]] - X[pairs[:, 1]], axis=1), rtol=1e-5)


@pytest.mark.parametrize("shape", ["spherical", "diagonal", "tied", "full"])
def test_the_mixture_picks_the_true_shape_with_scikit_learns_bic(shape):
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(3, 3))
    mixers = {
        "spherical": lambda: np.eye(3) * rng.uniform(0.5, 2),
        "diagonal": lambda: np.diag(rng.uniform(0.5, 2, 3)),
        "tied": lambda: shared,
        "full": lambda: np.eye(3) + 0.5 * rng.normal(size=(3, 3)),
    }
    X = np.vstack([rng.normal(size=(500, 3)) @ mixers[shape]() + 12 * centre for centre in np.eye(3)])
    result = AutoCluster(method="gmm", scale="none", k_max=6).fit(X).result_
    reference = GaussianMixture(3, covariance_type=shape.replace("diagonal", "diag"), random_state=0).fit(X)
    assert result.k == 3
    assert shape in result.explanation
    assert result.scores[1].score == pytest.approx(reference.bic(X), rel=1e-3)
