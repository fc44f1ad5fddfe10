"""The methods with loops of their own, and their graph algorithms, beside SciPy and scikit-learn."""

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csgraph
from sklearn.cluster import HDBSCAN, SpectralClustering
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from autok import AutoCluster
from autok.algorithms.mst import kruskal, node_totals, prim
from autok.algorithms.spectral_embedding import spectrum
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


def random_graph(size):
    """Symmetric, and connected by a path through all its nodes."""
    rng = np.random.default_rng(size)
    path = sparse.diags_array(rng.uniform(0.5, 1, size - 1), offsets=1)
    upper = sparse.triu(sparse.random_array((size, size), density=8 / size, rng=rng), 1) + path
    return sparse.csr_array(upper + upper.T)


def test_kruskals_tree_is_as_short_as_scipys():
    graph = sparse.triu(random_graph(200)).tocoo()
    edges, children = kruskal(np.array(graph.coords, np.int32), np.argsort(graph.data), 200)
    assert graph.data[edges].sum() == pytest.approx(csgraph.minimum_spanning_tree(graph).sum())
    assert node_totals(children, np.ones(200))[-1] == 200


@pytest.mark.parametrize(("size", "count"), [(30, 30), (200, 8), (700, 8)])  # one for each solver
def test_the_spectrum_is_that_of_scipys_laplacian(size, count):
    graph = random_graph(size)
    laplacian = csgraph.laplacian(graph.toarray(), normed=True)
    values, vectors = spectrum(graph, graph.sum(axis=1), count)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(laplacian)[:count], atol=1e-7)
    np.testing.assert_allclose(laplacian @ vectors, vectors * values, atol=1e-6)


SHAPES = {
    "moons": lambda seed: make_moons(1000, noise=0.06, random_state=seed),
    "rings": lambda seed: make_circles(1000, noise=0.04, factor=0.5, random_state=seed),
    "blobs": lambda seed: make_blobs(1000, centers=7 * np.eye(4), random_state=seed),
}


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", SHAPES)
def test_spectral_finds_the_k_and_the_partition_of_scikit_learn_told_k(shape, seed):
    X, truth = SHAPES[shape](seed)
    reference = SpectralClustering(truth.max() + 1, affinity="nearest_neighbors", random_state=0)
    labels = AutoCluster(method="spectral", scale="none").fit_predict(X)
    assert adjusted_rand_score(reference.fit_predict(X), labels) > 0.99


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("shape", SHAPES)
def test_hdbscan_finds_scikit_learns_clusters_and_noise(shape, seed):
    X = SHAPES[shape](seed)[0]
    reach = np.ptp(X, axis=0) / 2
    scattered = np.random.default_rng(seed).uniform(X.min(0) - reach, X.max(0) + reach, (60, X.shape[1]))
    X = np.vstack([X, scattered])
    expected = HDBSCAN(min_cluster_size=30, min_samples=10, copy=True).fit_predict(X)
    labels = AutoCluster(method="hdbscan", scale="none", min_cluster_size=30, n_neighbors=10).fit_predict(X)
    assert labels.max() == expected.max() > 0
    assert adjusted_rand_score(expected, labels) > 0.99
    noise, expected_noise = labels < 0, expected < 0
    assert (noise & expected_noise).sum() >= 0.9 * (noise | expected_noise).sum() > 0


@pytest.mark.parametrize(("noise_columns", "fields"), [(0, {}), (3, {}), (0, {"k": 3})])
def test_gmm_finds_long_clusters_that_lie_side_by_side(noise_columns, fields):
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(3), 300)
    along, across = 6 * rng.normal(size=900), 0.3 * rng.normal(size=900) + 3 * groups
    X = np.column_stack([along - across, along + across, rng.normal(size=(900, noise_columns))])
    assert adjusted_rand_score(groups, AutoCluster(method="gmm", **fields).fit(X).labels_) == 1
