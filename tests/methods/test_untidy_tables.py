"""Gaps, wild values, copies, heavy weights and constant columns, for every named method."""

import numpy as np
import polars as pl
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster
from autok.registry import METHODS

NAMED = [name for name in METHODS if name not in ("auto", "latent_class")]
every_method = pytest.mark.parametrize("method", NAMED)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
SQUARE = [[0, 0], [12, 0], [0, 12], [12, 12]]


def fit(data, method, **spec):
    budget = {"max_evaluations": 1500} if "max_evaluations" in METHODS[method].fields else {}
    return AutoCluster(method=method, **budget | spec).fit(data)


def blobs(centres, rows=400):
    truth = np.arange(rows) % len(centres)
    return np.array(centres)[truth] + np.random.default_rng(0).normal(size=(rows, len(centres[0]))), truth


def with_gaps(X):
    gaps = np.random.default_rng(1).random(X.shape) < 0.15
    return np.where(gaps & ~gaps.all(axis=1, keepdims=True), np.nan, X)


def codes(model):
    return [note.code for note in model.result_.notes]


@every_method
@pytest.mark.parametrize("columns", [2, 5, 20])
def test_gaps_make_no_clusters(method, columns):
    levels = np.random.default_rng(0).permuted(np.tile(np.arange(4), (columns, 1)), axis=1).T
    X, truth = blobs(12 * levels)
    X = with_gaps(X)
    model = fit(X, method)
    assert model.n_clusters_ == 4
    assert adjusted_rand_score(truth, model.labels_) > 0.98
    assert (model.predict(X) == model.labels_).all()


@pytest.mark.parametrize("method", ["kmeans", "gmm", "tlbo"])
def test_row_order_changes_nothing_where_there_are_gaps(method):
    X = with_gaps(np.random.default_rng(0).normal(size=(6000, 4)))
    order = np.random.default_rng(1).permutation(len(X))
    plain, shuffled = (fit(table, method, k_max=5).labels_ for table in (X, X[order]))
    assert adjusted_rand_score(plain[order], shuffled) == 1


@pytest.mark.parametrize("method", ["kmeans", "gmm"])
def test_a_rare_group_with_gaps_stays_whole(method):
    X = np.vstack([blobs(10 * np.eye(3, 6) + 10 * np.eye(3, 6, 3), 30_000)[0], blobs([[-30] * 6], 40)[0]])
    assert fit(with_gaps(X), method, k_max=8).result_.sizes[3:] == [40]


@pytest.mark.parametrize("method", ["kmeans", "gmm", "ward"])
def test_gaps_under_the_cosine_metric(method):
    X, truth = blobs([[90, 30, 30, 60], [30, 90, 60, 10], [10, 30, 90, 30]], 600)
    X *= np.random.default_rng(0).lognormal(0, 2, (600, 1))
    model = fit(with_gaps(X), method, metric="cosine")
    assert model.n_clusters_ == 3
    assert adjusted_rand_score(truth, model.labels_) > 0.93


@pytest.mark.parametrize("method", ["kmeans", "ward", "tlbo"])
@pytest.mark.parametrize("columns", [2, 8])
def test_a_stated_size_holds_where_there_are_gaps(method, columns):
    X = with_gaps(blobs(np.tile([[0], [0], [0], [10], [20]], columns), 500)[0])
    sizes = fit(X, method, k=3, min_cluster_size=140).result_.sizes
    assert len(sizes) == 3
    assert min(sizes) >= 140


@every_method
@pytest.mark.parametrize(
    ("spec", "value", "count"),
    [
        ({}, 1e4, 1),
        ({"scale": "minmax"}, -1e6, 5),
        ({"scale": "none"}, 1e6, 2),
        ({"scale": "robust", "k": 4}, 1e4, 3),
    ],
)
def test_wild_values_neither_make_clusters_nor_flatten_the_rest(method, spec, value, count):
    X, truth = blobs(SQUARE)
    X[:count, 0] = value + np.arange(count)
    model = fit(X, method, **spec)
    assert (model.n_clusters_, model.result_.structure) == (4, "strong")
    assert adjusted_rand_score(truth[count:], model.labels_[count:]) == 1
    assert codes(model).count("wild_values") == 1


@pytest.mark.parametrize("method", ["kmeans", "minibatch_kmeans"])
def test_wild_values_stay_out_of_the_steps_on_every_row(method):
    X, truth = blobs(SQUARE, 30_000)
    X[:20, 1] = np.geomspace(1e4, 1e8, 20)
    assert adjusted_rand_score(truth[20:], fit(X, method, k=4).labels_[20:]) == 1


def test_many_far_rows_are_a_group():
    X, _ = blobs(SQUARE, 4000)
    X[:60] = blobs([[1e4, 1e4]], 60)[0]
    assert fit(X, "kmeans").result_.sizes == [985] * 4 + [60]


def test_long_tails_are_not_wild():
    X = np.random.default_rng(0).lognormal(0, 2, (1000, 12))
    model = fit(X, "kmeans", k=2)
    assert "wild_values" not in codes(model)
    assert model.model_.space.factor == pytest.approx(1 / X.std(axis=0))


@every_method
def test_a_block_of_identical_rows_is_a_cluster(method):
    X = np.vstack([blobs([[12, 12, 9], [30, 24, 27]])[0], np.zeros((600, 3))])
    assert fit(X, method).result_.sizes == [600, 200, 200]


@every_method
def test_a_heavy_row_is_a_cluster(method):
    X = np.vstack([blobs([[20, 20], [20, 0], [0, 20]], 300)[0], [[0, 0]]])
    table = pl.DataFrame({"x": X[:, 0], "y": X[:, 1], "w": [1] * 300 + [1000]})
    assert fit(table, method, weight="w").result_.sizes == [100, 100, 100, 1]


@every_method
def test_constant_columns_change_nothing(method):
    X = np.random.default_rng(0).gamma(2, size=(5500, 2))
    padded = np.column_stack([np.zeros(len(X)), X, np.full((len(X), 3), 7)])
    plain, named = fit(X, method, k_max=5), fit(padded, method, k_max=5, columns=list(range(6)))
    assert adjusted_rand_score(plain.labels_, named.labels_) > 0.999


@pytest.mark.parametrize("method", ["spectral", "hdbscan", "ward", "average_link"])
def test_a_model_that_holds_rows_says_so(method):
    rings = fit(make_circles(600, noise=0.04, factor=0.5, random_state=0)[0], method)
    assert len(rings.model_.assigner.points) == 600
    assert "model_holds_rows" in codes(rings)
    round_groups = fit(blobs(SQUARE)[0], method)
    assert len(round_groups.model_.assigner.points) == 4
    assert "model_holds_rows" not in codes(round_groups)


def test_a_heavy_row_does_not_make_a_mixture_split_the_others():
    X = np.vstack([blobs([[20, 20], [20, 30], [30, 25]], 300)[0], [[0, 0]]])
    table = pl.DataFrame({"x": X[:, 0], "y": X[:, 1], "w": [1] * 300 + [1000]})
    assert fit(table, "gmm", weight="w").result_.sizes == [100, 100, 100, 1]
