"""What `auto` finds in tables with categories, copies, weights and codes."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster
from autok.tables import as_table
from tests.auto.tables import symptoms
from tests.support.data import blobs


def words(rng, rows, levels):
    return np.array([f"kind {level}" for level in range(levels)])[rng.integers(levels, size=rows)]


@pytest.mark.parametrize("seed", range(3))
def test_one_number_does_not_switch_off_the_categories(seed):
    frame, truth = symptoms(seed=seed)
    model = AutoCluster().fit(frame)
    assert model.n_clusters_ == 3
    assert adjusted_rand_score(truth, model.labels_) > 0.9
    assert np.array_equal(model.predict(frame), model.labels_)


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_categories_do_not_spoil_numeric_groups(seed):
    rng, (X, truth) = np.random.default_rng(seed), blobs(600, 2, 4, seed)
    frame = pd.DataFrame(X, columns=["x", "y"]).assign(shop=words(rng, 600, 2), region=words(rng, 600, 7))
    result = AutoCluster().fit(frame).result_
    assert adjusted_rand_score(truth, result.labels) == 1
    assert result.source_columns == ["x", "y"]


@pytest.mark.parametrize("seed", range(3))
def test_independent_answers_are_one_cluster_with_segments_on_offer(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"q{n}": words(rng, 1500, 2) for n in range(6)})
    result = AutoCluster().fit(frame).result_
    assert (result.k, result.structure) == (1, "none")
    offer = result.alternatives[0]
    assert AutoCluster(**offer.spec).fit(frame).n_clusters_ == offer.k > 1


def test_a_named_column_always_counts():
    X, truth = blobs(600, 2, 3)
    frame = pd.DataFrame(X, columns=["x", "y"]).assign(shop=words(np.random.default_rng(0), 600, 2))
    model = AutoCluster(columns=["x", "y", "shop"]).fit(frame)
    assert model.result_.source_columns == ["x", "y", "shop"]
    assert np.all(model.model_.space.factor != 0)
    assert pd.crosstab(model.labels_, truth).gt(0).sum(axis=1).eq(1).all()


def test_a_block_of_identical_rows_is_a_cluster():
    X = np.vstack([np.zeros((600, 3)), 20 + blobs(400, 3, 2)[0]])
    assert AutoCluster().fit(X).result_.sizes == [600, 200, 200]


def test_a_heavy_row_is_a_cluster():
    X = np.vstack([blobs(600, 3, 3)[0], np.full(3, -15)])
    result = AutoCluster(weight=3).fit(np.column_stack([X, np.append(np.ones(600), 2000)])).result_
    assert result.sizes == [200, 200, 200, 1]


def test_constant_columns_change_nothing():
    X = make_circles(4000, factor=0.5, noise=0.05, random_state=0)[0]
    padded = np.hstack([X, np.zeros((len(X), 2))])
    assert np.array_equal(AutoCluster().fit_predict(padded), AutoCluster().fit_predict(X))


@pytest.mark.parametrize("seed", range(3))
def test_rows_evenly_spaced_along_a_line_are_not_many_strong_clusters(seed):
    rng = np.random.default_rng(seed)
    along = np.cumsum(np.where(rng.random(600) < 0.05, 2.0, 1.0))
    result = AutoCluster().fit(np.column_stack([along / 7, along / 3])).result_
    assert result.structure in ("none", "weak")


def test_a_winner_pressed_against_k_max_is_not_strong():
    assert AutoCluster(k_max=10).fit(blobs(1200, 5, 12)[0]).result_.structure != "strong"


@pytest.mark.parametrize("shape", ["rings", "symptoms", "blobs"])
def test_no_stored_point_stands_for_fewer_than_five_rows(shape):
    X = {
        "rings": lambda: make_circles(800, factor=0.4, noise=0.05, random_state=0)[0],
        "symptoms": lambda: symptoms()[0],
        "blobs": lambda: blobs(300, 3, 4)[0],
    }[shape]()
    fitted = AutoCluster().fit(X)
    assert fitted.n_clusters_ > 1
    assert rows_by_stored_point(fitted.model_, X).min() >= 5


def rows_by_stored_point(model, data):
    values = model.encoder.encode(as_table(data))[0]
    points = model.space.transform(model.encoder.layout.expand(values))
    gaps = cdist(points, model.assigner.centres)
    assert gaps.min() > 0
    return np.bincount(gaps.argmin(axis=1), minlength=gaps.shape[1])


def test_one_cluster_takes_the_rows_that_have_only_a_category():
    rng = np.random.default_rng(0)
    amounts = np.where(rng.random((600, 2)) < 0.2, np.nan, rng.normal(size=(600, 2)))
    frame = pd.DataFrame(amounts, columns=["x", "y"]).assign(shop=words(rng, 600, 3))
    assert set(AutoCluster().fit_predict(frame)) == {0}


@pytest.mark.parametrize("levels", [5, 30, 1000])
def test_the_levels_of_a_named_category_do_not_become_clusters(levels):
    rng, (X, truth) = np.random.default_rng(0), blobs(3000, 2, 3)
    shares = 1 / np.arange(1, levels + 1)
    shops = 3 * rng.choice(levels, len(X), p=shares / shares.sum()) + truth
    frame = pd.DataFrame(X, columns=["x", "y"]).assign(shop=[f"shop {shop}" for shop in shops])
    result = AutoCluster(columns=["x", "y", "shop"]).fit(frame).result_
    assert adjusted_rand_score(truth, result.labels) > 0.99
    assert result.source_columns == ["x", "y", "shop"]
