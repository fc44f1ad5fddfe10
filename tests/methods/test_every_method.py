"""What every classical method owes its user, checked through the estimator."""

import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster
from autok.model import Model
from autok.registry import METHODS

NAMES = [name for name, method in METHODS.items() if method.module.rpartition(".")[0] == "methods"]
every_method = pytest.mark.parametrize("method", NAMES)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def blobs(rows=400, seed=0):
    truth = np.arange(rows) % 4
    corners = np.array([[0, 0], [14, 0], [0, 14], [14, 14]])
    return corners[truth] + np.random.default_rng(seed).normal(size=(rows, 2)), truth


def codes(model):
    return {note.code for note in model.result_.notes}


@every_method
def test_finds_four_blobs_and_labels_new_rows(method, tmp_path):
    X, truth = blobs()
    model = AutoCluster(method=method).fit(X)
    assert model.n_clusters_ == 4
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert "4 clusters" in model.result_.explanation
    assert model.fe_count_ == len(model.result_.scores) > 0
    chosen = next(score for score in model.result_.scores if score.k == 4)
    assert chosen.inertia == pytest.approx(
        (((X - model.cluster_centers_[model.labels_]) / X.std(axis=0)) ** 2).sum()
    )
    model.model_.save(tmp_path / "model.json")
    assert (Model.load(tmp_path / "model.json").predict(blobs(seed=1)[0]).labels == model.labels_).all()


@pytest.mark.parametrize(("method", "objective"), [(n, o) for n in NAMES for o in METHODS[n].objectives])
def test_every_objective_finds_four_blobs(method, objective):
    result = AutoCluster(method=method, objective=objective, k_max=8).fit(blobs()[0]).result_
    best = min if objective in ("cs", "davies_bouldin", "bic") else max
    assert [score.k for score in result.scores] == list(range(2, 9))
    assert result.k == best(result.scores, key=lambda score: score.score).k == 4


@pytest.mark.parametrize("method", ["spectral", "hdbscan"])
@pytest.mark.parametrize("rows", [600, 20_000])
def test_finds_two_rings_and_follows_them(method, rows):
    X, truth = make_circles(rows + 200, noise=0.04, factor=0.5, random_state=0)
    model = AutoCluster(method=method).fit(X[:rows])
    assert model.n_clusters_ == 2
    assert adjusted_rand_score(truth, np.append(model.labels_, model.predict(X[rows:]))) > 0.99


@every_method
@pytest.mark.parametrize("k", [2, 3, 7, 60])
def test_gives_exactly_the_k_asked_for(method, k):
    assert AutoCluster(method=method, k=k).fit(np.repeat(blobs(60)[0], 2, axis=0)).n_clusters_ == k


@every_method
def test_stays_within_the_range_of_k(method):
    assert AutoCluster(method=method, k_max=3).fit(blobs()[0]).n_clusters_ in (2, 3)
    assert AutoCluster(method=method, k_min=6, k_max=8).fit(blobs()[0]).n_clusters_ in (6, 7, 8)


@every_method
@pytest.mark.parametrize("far", [[[200, 200]], [[1e5, -1e5]], [[90, 90], [-120, 60], [70, -150]]])
def test_outliers_do_not_decide_k(method, far):
    X, truth = blobs()
    model = AutoCluster(method=method).fit(np.vstack([X, far]))
    assert model.n_clusters_ == 4
    assert adjusted_rand_score(truth, model.labels_[: len(X)]) == 1


@every_method
@pytest.mark.parametrize(("rows", "place"), [(1000, [30, 7]), (1000, [150, 150]), (60_000, [60, 60])])
def test_finds_a_small_real_cluster(method, rows, place):
    small = np.random.default_rng(1).normal(place, 0.5, size=(12, 2))
    sizes = AutoCluster(method=method).fit(np.vstack([blobs(rows)[0], small])).result_.sizes
    assert len(sizes) == 5
    assert sizes[-1] == 12


@every_method
@pytest.mark.parametrize(
    ("rows", "k", "least"), [(400, None, 30), (400, 5, 30), (400, 5, 80), (14_000, 5, 2500)]
)
def test_respects_a_stated_min_cluster_size(method, rows, k, least):
    X = np.vstack([blobs(rows)[0], np.random.default_rng(1).normal(40, size=(10, 2))])
    sizes = AutoCluster(method=method, k=k, min_cluster_size=least).fit(X).result_.sizes
    assert min(sizes) >= least
    assert len(sizes) == (k or 4)


@every_method
def test_a_large_table_is_fitted_on_a_sample_and_says_so(method):
    X, truth = blobs(30_000)
    model = AutoCluster(method=method, k_max=6).fit(X)
    assert adjusted_rand_score(truth, model.labels_) > 0.999
    assert "fitted_on_sample" in codes(model)


@every_method
def test_awkward_shapes(method):
    X, truth = blobs(120)
    rng = np.random.default_rng(0)
    wide = rng.normal(size=(4, 4000))[truth] + rng.normal(size=(120, 4000))
    one_column = 30.0 * truth[:, None] + rng.normal(size=(120, 1))
    for table in (wide, one_column, np.c_[X, np.ones(120)], X[truth]):
        assert adjusted_rand_score(truth, AutoCluster(method=method, k_max=6).fit(table).labels_) == 1
    assert (AutoCluster(method=method).fit(X[:3]).labels_ >= 0).all()


@every_method
def test_row_order_changes_nothing(method):
    X = np.random.default_rng(0).normal(size=(300, 3))
    order = np.random.default_rng(1).permutation(len(X))
    plain, shuffled = (AutoCluster(method=method, k_max=8).fit(table).labels_ for table in (X, X[order]))
    assert adjusted_rand_score(plain[order], shuffled) == 1


@every_method
def test_a_weightless_group_is_no_cluster(method):
    X, truth = blobs()
    table = {"x": X[:, 0], "y": X[:, 1], "w": np.where(truth == 3, 0.0, 1.0 + truth)}
    rows = [
        dict(zip(table, row, strict=True)) for row in zip(*(c.tolist() for c in table.values()), strict=True)
    ]
    assert AutoCluster(method=method, weight="w").fit(rows).n_clusters_ == 3


@every_method
def test_cosine_groups_by_direction(method):
    rng, truth = np.random.default_rng(0), np.arange(300) % 3
    X = (np.eye(8)[truth] + rng.normal(0, 0.05, size=(300, 8))) * rng.lognormal(0, 2, size=(300, 1))
    assert adjusted_rand_score(truth, AutoCluster(method=method, metric="cosine").fit(X).labels_) == 1


@every_method
def test_reports_progress_and_stops_when_told(method):
    X, seen = blobs()[0], []
    AutoCluster(method=method).fit(X, on_progress=seen.append)
    fractions = [progress.fraction for progress in seen]
    assert len(fractions) > 2
    assert fractions == sorted(fractions)
    assert AutoCluster(method=method).fit(X, on_progress=lambda _: True).result_.stopped_by == "callback"
    hurried = AutoCluster(method=method, k=4, time_limit=1e-9).fit(X).result_
    assert (hurried.stopped_by, hurried.k) == ("time_limit", 4)


@pytest.mark.parametrize("columns", [1, 2, 10])
def test_hdbscan_calls_structureless_rows_one_cluster(columns):
    model = AutoCluster(method="hdbscan").fit(np.random.default_rng(0).random((800, columns)))
    assert model.result_.sizes == [800]
    assert "k_min_not_reached" not in codes(model)


def test_hdbscan_calls_far_rows_noise():
    model = AutoCluster(method="hdbscan").fit(np.vstack([blobs()[0], [[60, 60]]]))
    assert model.labels_[-1] == -1
    assert model.predict(np.array([[-90.0, 0], [0, 0]])).tolist() == [-1, model.labels_[0]]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("unit", [1e-250, 1e250, (1e250, 1)])
def test_a_mixture_takes_numbers_whose_squares_no_float_holds(unit):
    points, truth = blobs(120)
    model = AutoCluster(method="gmm", scale="none", k=4).fit(points * unit)
    assert adjusted_rand_score(truth, model.labels_) == 1
