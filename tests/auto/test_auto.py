"""What `auto` finds with no options."""

import numpy as np
import pytest
from sklearn.datasets import load_wine, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster
from tests.support.data import blobs


def normal(*shape, seed=1):
    return np.random.default_rng(seed).normal(size=shape)


def codes(rows, levels):
    return np.random.default_rng(2).integers(levels, size=rows)


def changed(change, rows=600, columns=4, k=4):
    X, truth = blobs(rows, columns, k)
    return change(X), truth


def uneven():
    truth = np.repeat([0, 1, 2], [1500, 200, 25])
    return normal(len(truth), 3) + 12 * np.eye(3)[truth], truth


def cigars():
    truth = np.arange(900) % 3
    return (normal(900, 2) * [10, 1] + np.outer(truth, [0, 9])) @ np.array([[0.8, 0.6], [-0.6, 0.8]]), truth


STRUCTURED = {
    "round": lambda: blobs(600, 4, 4),
    "one column": lambda: blobs(300, 1, 3),
    "many": lambda: blobs(2400, 6, 30),
    "elongated": cigars,
    "uneven": uneven,
    "moons": lambda: make_moons(600, noise=0.06, random_state=0),
    "rings": lambda: make_circles(800, factor=0.4, noise=0.05, random_state=0),
    "heavy tails": lambda: changed(lambda X: X + np.random.default_rng(3).standard_t(3, X.shape)),
    "amounts": lambda: changed(lambda X: np.exp(X / 5)),
    "mixed units": lambda: changed(lambda X: X * [1e-3, 1, 1e3, 1e6]),
    "useless columns": lambda: changed(lambda X: np.hstack([X, 20 * normal(600, 40)])),
    "a year": lambda: changed(lambda X: np.column_stack([X, 2007 + codes(600, 3)]), columns=2),
    "a wild row": lambda: changed(lambda X: np.vstack([X, [1e200, 0, 0, 0]])),
    "far from zero": lambda: changed(lambda X: X + 1e9),
    "wide": lambda: blobs(120, 1500, 3),
    "typed by hand": lambda: (
        np.array([[1, 1], [1.2, 0.9], [0.9, 1.1], [8, 8], [8.1, 7.9], [7.9, 8.2]]),
        [0] * 3 + [1] * 3,
    ),
}

STRUCTURELESS = {
    "normal": lambda: normal(800, 3),
    "uniform": lambda: np.random.default_rng(1).random((800, 2)),
    "correlated": lambda: normal(500, 6) @ normal(6, 6, seed=2),
    "amounts": lambda: np.exp(1.2 * normal(1500, 3)),
    "a flag": lambda: np.column_stack([normal(600, 2), codes(600, 2)]),
    "ratings": lambda: codes((1500, 3), 5),
    "every row ten times": lambda: np.repeat(normal(120, 3), 10, axis=0),
    "a usual row many times": lambda: np.vstack([normal(500, 3), np.full((200, 3), 0.2)]),
    "a stray row": lambda: np.vstack([normal(300, 2), [1e6, 1e6]]),
    "identical rows": lambda: np.ones((40, 3)),
    "one row": lambda: normal(1, 3),
}


@pytest.mark.parametrize("name", STRUCTURED)
def test_finds_the_groups(name):
    X, truth = STRUCTURED[name]()
    model = AutoCluster().fit(X)
    assert model.n_clusters_ == len(set(truth))
    assert adjusted_rand_score(truth, model.labels_[: len(truth)]) > 0.95
    assert np.array_equal(model.predict(X), model.labels_)


@pytest.mark.parametrize("name", STRUCTURELESS)
def test_says_when_there_is_nothing_to_find(name):
    result = AutoCluster().fit(STRUCTURELESS[name]()).result_
    assert (result.k, result.structure, result.cs) == (1, "none", None)
    assert set(result.labels) == {0}


def test_far_tails_stay_with_their_own_cluster():
    rng, truth = np.random.default_rng(0), np.arange(1500) % 12
    tails = rng.normal(size=(1500, 16)) / np.sqrt(rng.chisquare(3, (1500, 1)) / 3)
    X = 4 * rng.normal(size=(12, 16))[truth] + tails * np.linspace(0.6, 1.6, 12)[truth, None]
    assert adjusted_rand_score(truth, AutoCluster().fit_predict(X)) > 0.97


@pytest.mark.parametrize(("columns", "share"), [(2, 0.05), (4, 0.05), (8, 0.25)])
def test_missing_values_form_no_clusters(columns, share):
    X, truth = blobs(1500, columns, 4)
    gaps = np.random.default_rng(0).random(X.shape) < share
    model, whole = AutoCluster().fit(np.where(gaps, np.nan, X)), ~gaps.any(axis=1)
    assert model.n_clusters_ == 4
    assert adjusted_rand_score(truth[whole], model.labels_[whole]) > 0.99


def test_missing_values_give_one_group_no_structure():
    X = normal(1500, 3)
    X[:500, 0] = np.nan
    assert AutoCluster().fit(X).n_clusters_ == 1


def test_wine_has_three_cultivars():
    X, cultivars = load_wine(return_X_y=True)
    model = AutoCluster().fit(X)
    assert model.n_clusters_ == 3
    assert adjusted_rand_score(cultivars, model.labels_) > 0.8


@pytest.mark.parametrize("name", ["round", "moons", "a year"])
def test_row_order_changes_no_label(name):
    X = STRUCTURED[name]()[0]
    order = np.random.default_rng(0).permutation(len(X))
    assert np.array_equal(AutoCluster().fit_predict(X[order]), AutoCluster().fit_predict(X)[order])


def test_a_rare_group_survives_sampling():
    X = np.vstack([blobs(150_000, 6, 3)[0], normal(60, 6) - 30])
    result = AutoCluster().fit(X).result_
    assert result.sizes == [50_000, 50_000, 50_000, 60]
    assert "sampled" in {note.code for note in result.notes}


def test_new_rows_follow_the_shapes():
    X, truth = make_circles(1600, factor=0.4, noise=0.05, random_state=0)
    model = AutoCluster().fit(X[:800])
    assert adjusted_rand_score(truth[800:], model.predict(X[800:])) > 0.98


@pytest.mark.parametrize("seed", [49, 58, 70])
def test_the_tail_of_a_cluster_in_a_large_table_is_not_taken_for_a_rare_group(seed):
    rng = np.random.default_rng(seed)
    k, _ = rng.integers(3, 9), rng.integers(4)
    centres = rng.uniform(-20, 20, (k, 4))
    rows = centres[rng.choice(k, 260_000, p=rng.dirichlet(np.full(k, 4)))] + rng.standard_normal((260_000, 4))
    assert AutoCluster().fit(rows).n_clusters_ == k


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_group_beside_round_ones_in_the_plane_is_kept(seed):
    rng = np.random.default_rng(seed)
    centres = np.array([[0, 0], [30, 5], [10, 40], [-9, -9]])
    rows = centres[np.append(rng.choice(3, 200_000), [3] * 80)] + rng.standard_normal((200_080, 2))
    assert AutoCluster().fit(rows).result_.sizes[3:] == [80]
