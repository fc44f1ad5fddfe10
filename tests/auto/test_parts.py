"""The compiled parts of `auto`, each held to a plain version."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from autok.algorithms.covariances import whiten
from autok.algorithms.density_trees import density_trees
from autok.algorithms.gaussian_mixture import cluster_moments, fit_mixture
from autok.algorithms.knn_graph import build_graph
from autok.core.assigners import Gaussians
from autok.methods.auto.candidates.agreement import measure_agreement
from autok.numeric.nearest.neighbours import nearest_neighbours
from tests.support.data import blobs
from training.examples import make_example
from training.generators import SETS, generate


@pytest.mark.parametrize("columns", [1, 3, 5, 40])
def test_neighbours_are_the_nearest_rows(columns):
    points = np.random.default_rng(columns).normal(size=(400, columns))
    gaps = cdist(points, points) + np.diag(np.full(400, np.inf))
    found = nearest_neighbours(points, 7)
    np.testing.assert_allclose(found.distances, np.sort(gaps)[:, :7], atol=1e-3)
    np.testing.assert_allclose(np.take_along_axis(gaps, found.indices, 1), found.distances, atol=1e-3)


def test_agreement_estimates_the_adjusted_rand_index():
    rng = np.random.default_rng(0)
    fine = rng.integers(6, size=900)
    labelings = np.array(
        [fine, fine // 2, rng.integers(4, size=900), np.where(rng.random(900) < 0.2, 0, fine)]
    )
    agreement = measure_agreement(labelings)
    expected = [[adjusted_rand_score(a, b) for b in labelings] for a in labelings]
    np.testing.assert_allclose(agreement.rand, expected, atol=0.03)
    assert agreement.nesting[1, 0] == pytest.approx(1, abs=1e-4)
    assert agreement.nesting[0, 1] < 0.6


def test_every_tree_bridges_islands_and_cuts_between_them():
    points = blobs(400, 2, 5)[0].astype(np.float32)
    islands = fcluster(linkage(points, "single"), 5, "maxclust")
    for tree in density_trees(build_graph(points, nearest_neighbours(points, 18))):
        assert tree.cut(1).max() == 0
        assert adjusted_rand_score(islands, tree.cut(5)) == 1


@pytest.mark.parametrize("seed", range(5))
def test_moments_and_whiteners_match_numpy(seed):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(6000, 1 + seed)) @ rng.normal(size=(1 + seed, 1 + seed))).astype(np.float32)
    labels = rng.integers(2, size=6000, dtype=np.int32)
    _, means, covariances = cluster_moments(points, labels, 2)
    whiteners, log_determinants = whiten(covariances)
    np.testing.assert_allclose(means[1], points[labels == 1].mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(
        covariances[2], np.atleast_2d(np.cov(points[labels == 1].T)), rtol=0.01, atol=0.01
    )
    np.testing.assert_allclose(whiteners[1].T @ covariances[1] @ whiteners[1], np.eye(1 + seed), atol=1e-6)
    np.testing.assert_allclose(log_determinants, np.linalg.slogdet(covariances)[1], atol=1e-6)


@pytest.mark.parametrize("tied", [False, True])
def test_em_agrees_with_scikit_learn(tied):
    rng = np.random.default_rng(0)
    points = np.vstack([rng.normal(size=(900, 2)) * [1, 2], rng.normal(size=(600, 2)) * [0.7, 1] + [4, 1]])
    start = (points[:, 0] > 1).astype(np.int32)
    components, labels = fit_mixture(points.astype(np.float32), start, tied, 50)
    reference = GaussianMixture(2, covariance_type="tied" if tied else "full", tol=1e-6, random_state=0)
    assert adjusted_rand_score(labels, reference.fit_predict(points)) > 0.98
    assert np.mean(Gaussians.of_components(*components).assign(points) == labels) > 0.999


@pytest.mark.parametrize("seed", [*range(12), *range(SETS - 3, SETS)])
def test_training_examples_are_seeded_and_finite(seed):
    assert np.array_equal(generate(seed)[1].values, generate(seed)[1].values, equal_nan=True)
    example = make_example(seed)
    assert np.isfinite(example.features).all()
    assert len(example.features) == len(example.rand) == len(example.together)
