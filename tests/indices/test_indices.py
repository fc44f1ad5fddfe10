import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.datasets import load_iris, load_wine, make_blobs

from autok import InputError, cs_score
from autok.indices import INDICES
from autok.indices.cs import estimate_cs
from autok.indices.silhouette import silhouette_samples, silhouette_scorer
from autok.numeric.distances import distance_matrix
from tests.indices.plain import AWKWARD, PLAIN, awkward_rows, plain_cs


def test_cs_matches_known_values():
    iris, wine = load_iris(), load_wine()
    assert cs_score([0, 1, 3, 10, 12], [0, 0, 0, 1, 1]) == pytest.approx(7 / 29)
    assert cs_score(iris.data, iris.target) == pytest.approx(0.9694, abs=5e-5)
    assert cs_score(iris.data, iris.target == 0) == pytest.approx(0.6269, abs=5e-5)
    assert cs_score(wine.data, wine.target_names[wine.target]) == pytest.approx(2.1723, abs=5e-5)


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("seed", range(5))
def test_each_index_matches_its_plain_version(kind, seed):
    X = awkward_rows(kind, seed)
    labels = cdist(X, X[: 2 + seed]).argmin(axis=1)
    labels[-1] = 9  # a cluster of one row, and numbers that go unused
    assert cs_score(X, labels) == pytest.approx(plain_cs(X - X[0], labels), rel=1e-10)
    for name, index in INDICES.items():
        assert index.score(X, labels) == pytest.approx(PLAIN[name](X - X[0], labels), rel=1e-5, abs=1e-6)


def test_each_index_prefers_the_true_clusters():
    X, labels = make_blobs(200, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    for index in INDICES.values():
        right, wrong = index.score(X, labels), index.score(X, np.roll(labels, 1))
        assert right < wrong if index.lower_is_better else right > wrong


def test_silhouettes_match_scikit_learn_row_by_row():
    X, labels = make_blobs(1500, 5, centers=6, cluster_std=4, random_state=0)
    expected = metrics.silhouette_samples(X, labels)
    np.testing.assert_allclose(silhouette_samples(X, labels), expected, atol=1e-5)


def test_a_weighted_silhouette_is_scikit_learns_on_repeated_rows():
    X, labels = make_blobs(300, 3, centers=4, cluster_std=4, random_state=0)
    copies = np.random.default_rng(0).integers(1, 5, len(X))
    labels[:2], copies[:2] = (4, 5), (1, 3)  # a row alone in its cluster, and one with only its copies
    expected = metrics.silhouette_score(X.repeat(copies, axis=0), labels.repeat(copies))
    score = silhouette_scorer(X, 0.5 * copies, 1.0 * copies)
    assert score(labels) == pytest.approx(expected, abs=1e-5)
    assert np.isnan(score(np.zeros_like(labels)))


def test_a_far_outlier_does_not_blur_other_distances():
    X = np.random.default_rng(0).normal(size=(100, 3))
    X[0] = 1e9
    np.testing.assert_allclose(distance_matrix(X), cdist(X, X), rtol=1e-6)


def test_cs_leaves_noise_out_and_its_input_alone():
    X, labels = load_iris(return_X_y=True)
    X[0], labels[:10] = np.nan, -1
    before = X.copy()
    expected = pytest.approx(plain_cs(X[10:], labels[10:]))
    assert cs_score(X, labels) == expected
    assert estimate_cs(X, labels) == (expected, False)
    np.testing.assert_array_equal(X, before)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_cs_ignores_the_unit(unit):
    X, labels = load_iris(return_X_y=True)
    assert cs_score(X * unit, labels) == pytest.approx(cs_score(X, labels))


def test_cs_is_infinite_when_the_means_coincide():
    assert cs_score([-1, 1, -2, 2], [0, 0, 1, 1]) == np.inf


@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        ([[1], [2]], [0, 0], "at least two clusters"),
        ([[1], [2]], [0, 1, 1], "each of the 2 rows"),
        ([[1], [np.inf]], [0, 1], "row 2"),
        ([[1], [2, 3]], [0, 1], "all of one length"),
        ([["a"], ["b"]], [0, 1], "numbers"),
        ([], [], "at least one row"),
        ([[1], [2], [3]], ["a", None, "b"], "none missing"),
        ([[1], [2], [3]], [0, np.nan, 1], "none missing"),
    ],
)
def test_cs_refuses_bad_input(X, labels, message):
    with pytest.raises(InputError, match=message):
        cs_score(X, labels)


def test_cs_of_many_narrow_rows_is_exact_without_a_square_matrix():
    X, labels = make_blobs(12_000, centers=4, random_state=0)
    expected = plain_cs(X, labels)
    assert estimate_cs(X, labels) == (pytest.approx(expected, rel=1e-10), False)
    tracemalloc.start()
    assert cs_score(X, labels) == pytest.approx(expected, rel=1e-10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * X.nbytes


@pytest.mark.parametrize("skewed", [False, True])
def test_the_estimate_is_close_and_ignores_row_order(skewed):
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=15_000)
    noise = rng.exponential(size=(len(labels), 200)) if skewed else rng.normal(size=(len(labels), 200))
    X = noise + 3 * rng.normal(size=(3, 200))[labels]
    cs, estimated = estimate_cs(X, labels)
    assert estimated
    assert cs == pytest.approx(cs_score(X, labels), rel=0.01)
    assert cs == pytest.approx(estimate_cs(X[::-1], labels[::-1])[0], rel=1e-9)
