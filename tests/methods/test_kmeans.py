"""The k-means kernels, beside plain versions and scikit-learn."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score, silhouette_score

from autok import AutoCluster
from autok.algorithms.kmeans.lloyd import lloyd
from autok.algorithms.kmeans.sweep import sweep
from autok.numeric.parallel import core_allowance


def grid_of_blobs():
    centres = [(7 * x, 7 * y) for x in range(10) for y in range(5)]
    return make_blobs(2000, centers=centres, cluster_std=0.8, random_state=0)


@pytest.mark.parametrize(("rows", "columns", "k"), [(500, 1, 3), (333, 7, 5), (2100, 20, 9)])
def test_lloyd_takes_the_textbook_steps(rows, columns, k):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(rows, columns)), rng.random(rows)
    centres = X[:k]
    for _ in range(8):
        labels = cdist(X, centres).argmin(axis=1)
        centres = np.array(
            [np.average(X[labels == c], axis=0, weights=weights[labels == c]) for c in range(k)]
        )
    fit = lloyd(X, X[:k], weights, max_steps=8)
    np.testing.assert_allclose(fit.centres, centres, atol=1e-5)
    assert (fit.labels == cdist(X, centres).argmin(axis=1)).all()
    assert fit.inertia == pytest.approx(weights @ cdist(X, centres).min(axis=1) ** 2, rel=1e-5)


def test_lloyd_in_blocks_is_right_and_the_same_on_any_number_of_threads():
    X, fits = np.random.default_rng(0).normal(size=(140_000, 16)), []
    for cores in (1, 3):
        with core_allowance(lambda cores=cores: cores):
            fits.append(lloyd(X, X[:5], max_steps=4))
    assert fits[0].inertia == fits[1].inertia
    assert (fits[0].centres == fits[1].centres).all()
    assert fits[0].inertia == pytest.approx(
        KMeans(5, init=X[:5], max_iter=4, tol=0).fit(X).inertia_, rel=1e-5
    )


def test_lloyd_restarts_a_centre_that_wins_no_row():
    X = np.random.default_rng(0).normal(size=(50, 2))
    assert set(lloyd(X, np.array([[0, 0], [99, 99], [99, 99]])).labels) == {0, 1, 2}


@pytest.mark.parametrize("effort", [0, 1, 2])
def test_sweep_finds_fifty_clusters(effort):
    X, truth = grid_of_blobs()
    fits = sweep(X, 50, np.random.default_rng(0), effort=effort)
    assert [len(fit.centres) for fit in fits] == list(range(1, 51))
    assert (np.diff([fit.inertia for fit in fits]) < 0).all()
    assert adjusted_rand_score(truth, fits[-1].labels) > (0.99 if effort else 0.9)


def test_sweep_ends_at_the_number_of_distinct_rows():
    rng = np.random.default_rng(0)
    fits = sweep(np.repeat(rng.normal(size=(4, 3)), 33, axis=0), 10, rng, rng.random(132))
    assert len(fits) == 4


@pytest.mark.parametrize(
    ("X", "k"),
    [
        (grid_of_blobs()[0], 50),
        (make_blobs([1000, 1000, 30, 30, 30], random_state=3)[0], 5),
        (load_wine().data, 7),
        (load_digits().data[:600], 10),
        (np.random.default_rng(0).lognormal(size=(15_000, 4)), 6),
    ],
)
def test_inertia_is_no_worse_than_ten_starts_of_scikit_learn(X, k):
    model = AutoCluster(method="kmeans", k=k, scale="none").fit(X)
    inertia = ((X - model.cluster_centers_[model.labels_]) ** 2).sum()
    assert inertia <= KMeans(k, n_init=10, random_state=0).fit(X).inertia_ * (1 + 1e-9)
    assert model.result_.scores[0].inertia == pytest.approx(inertia, rel=1e-4)


def test_the_score_is_the_silhouette_of_all_rows_with_their_copies():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(100, 3)), rng.integers(1, 6, 100), axis=0)
    model = AutoCluster(method="kmeans", k=5, scale="none").fit(X)
    assert model.result_.scores[0].score == pytest.approx(silhouette_score(X, model.labels_), abs=1e-5)


@pytest.mark.parametrize("batch_size", [1, 64, None, 10**6])
def test_mini_batches_come_close_to_full_k_means(batch_size):
    X = make_blobs(20_000, 5, centers=6, cluster_std=2, random_state=0)[0]
    model = AutoCluster(method="minibatch_kmeans", k=6, scale="none", batch_size=batch_size).fit(X)
    inertia = ((X - model.cluster_centers_[model.labels_]) ** 2).sum()
    assert inertia < 1.01 * KMeans(6, n_init=3, random_state=0).fit(X).inertia_
