"""The five methods as users meet them."""

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import adjusted_rand_score

from autok import InputError, Spec
from autok.methods.evolution import search
from autok.methods.evolution.kernel.objectives import OBJECTIVES
from autok.pipeline import cluster
from autok.tables import as_table
from tests.indices.plain import AWKWARD, PLAIN, awkward_rows, plain_cs

METHODS = ["tlbo", "acde", "de", "gcuk", "dcpso"]
PAPER = {"scale": "none", "refine": False, "min_cluster_size": 2}
IRIS = load_iris().data
BLOBS, BLOB_LABELS = make_blobs(300, centers=[[0, 0], [12, 0], [0, 12], [12, 12]], random_state=0)


def run(X, on_progress=None, **fields):
    return cluster(as_table(X), Spec.parse({"method": "tlbo"} | fields), on_progress).result


def codes(result):
    return {note.code for note in result.notes}


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("method", METHODS)
def test_four_blobs_are_found_and_the_history_ends_at_the_result(method, objective):
    result = run(BLOBS, method=method, objective=objective, scale="none")
    assert adjusted_rand_score(BLOB_LABELS, result.labels) == 1
    assert result.stopped_by == "stall"
    scores = [best.score for best in result.history]
    assert scores == sorted(scores, reverse=objective in ("cs", "davies_bouldin"))
    assert result.history[-1].k == 4
    assert scores[-1] == pytest.approx(PLAIN[objective](BLOBS, BLOB_LABELS), rel=1e-4)


@pytest.mark.parametrize("budget", [1, 7, 5123])
@pytest.mark.parametrize("method", METHODS)
def test_the_budget_is_spent_exactly(method, budget):
    result = run(IRIS, method=method, max_evaluations=budget, **PAPER)
    assert (result.fe_count, result.stopped_by) == (budget, "budget")
    assert min(result.sizes) >= 2
    assert result.cs == pytest.approx(plain_cs(IRIS, np.array(result.labels)), rel=1e-9)


def test_a_stated_budget_outlasts_a_stall():
    assert run(BLOBS).fe_count < 30_000 == run(BLOBS, max_evaluations=30_000).fe_count


@pytest.mark.parametrize("method", METHODS)
def test_only_the_seed_decides_the_course(method, monkeypatch):
    fields = {"method": method, "max_evaluations": 6000, **PAPER}
    first = run(IRIS, **fields)
    assert run(IRIS, seed=1, **fields).history != first.history
    monkeypatch.setattr(search, "_LONGEST_STRIDE", 13)
    again = run(IRIS[::-1], **fields)
    assert again.history == first.history
    assert adjusted_rand_score(again.labels[::-1], first.labels) == 1


@pytest.mark.parametrize(
    ("method", "field", "value"),
    [
        ("tlbo", "population", 4),
        ("de", "differential_weight", 0.3),
        ("de", "crossover_rate", 0),
        ("acde", "crossover_rate", 0),
        ("acde", "final_crossover_rate", 0),
        ("gcuk", "crossover_rate", 0),
        ("gcuk", "mutation_rate", 0.2),
        ("dcpso", "p_ini", 0),
        ("dcpso", "inertia_weight", 0),
        ("dcpso", "acceleration", 0),
        ("dcpso", "swarm_iterations", 1),
    ],
)
def test_each_parameter_changes_the_search(method, field, value):
    X, fields = np.random.default_rng(0).normal(size=(200, 4)), {"max_evaluations": 3000, **PAPER}
    assert (
        run(X, method=method, **fields).history != run(X, method=method, **fields, **{field: value}).history
    )


def test_the_papers_setting_reaches_the_lowest_known_cs():
    assert run(IRIS, max_evaluations=20_000, **PAPER).cs < 0.5918 * 1.1
    assert run(load_wine().data, max_evaluations=20_000, **PAPER).cs == pytest.approx(0.6021, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_give_wine_no_tiny_cluster(seed):
    assert min(run(load_wine().data, seed=seed).sizes) > 10


@pytest.mark.parametrize("objective", ["cs", "silhouette"])
def test_a_target_stops_the_run_or_is_only_recorded(objective):
    fields = {"target_cs": 0.65, "target_k": 2, "objective": objective, "max_evaluations": 9000, **PAPER}
    stopped, recorded = run(IRIS, k=2, **fields), run(IRIS, k=2, stop_at_target=False, **fields)
    assert (stopped.stopped_by, stopped.k) == ("target", 2)
    assert stopped.cs <= 0.65
    assert stopped.fe_count == stopped.fe_to_target == recorded.fe_to_target
    assert (recorded.stopped_by, recorded.fe_count) == ("budget", 9000)


def test_a_target_is_judged_on_every_row():
    X = make_blobs(40_000, centers=[[0, 0], [12, 0], [0, 12]], random_state=0)[0]
    free = run(X, max_evaluations=500)
    between = (free.history[-1].score + free.cs) / 2
    assert free.history[-1].score < between < free.cs
    assert run(X, max_evaluations=500, target_cs=between).stopped_by == "budget"


def test_a_target_that_cannot_be_met_is_refused():
    with pytest.raises(InputError, match="target_k"):
        run(IRIS, target_k=25)


def test_a_time_limit_returns_the_best_so_far():
    result = run(IRIS, max_evaluations=10**12, time_limit=0.05)
    assert result.stopped_by == "time_limit"
    assert result.k >= 2


def test_the_callback_sees_progress_and_can_stop_the_run():
    seen = []
    result = run(IRIS, lambda now: seen.append(now) or now.fe_count >= 3000, max_evaluations=100_000)
    searching = [now for now in seen if now.stage == "searching"]
    assert result.stopped_by == "callback"
    assert 3000 <= result.fe_count == searching[-1].fe_count < 6000
    assert [now.fraction for now in seen] == sorted(now.fraction for now in seen)
    assert (searching[-1].k, searching[-1].score) == (result.k, pytest.approx(result.cs, rel=1e-5))


@pytest.mark.parametrize("refine", [True, False])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("kind", AWKWARD)
def test_bounds_hold_on_awkward_data(kind, method, refine):
    fields = {"k_min": 3, "k_max": 6, "min_cluster_size": 5, "max_evaluations": 300}
    result = run(awkward_rows(kind, 0), method=method, refine=refine, **fields)
    assert 3 <= result.k <= 6
    assert min(result.sizes) >= 5


@pytest.mark.parametrize(("k", "least"), [(3, 50), (7, 21), (40, 3)])
def test_sizes_hold_when_they_leave_no_slack(k, least):
    clustering = cluster(as_table(IRIS), Spec(method="de", k=k, min_cluster_size=least, max_evaluations=50))
    assert clustering.result.k == k
    assert min(clustering.result.sizes) >= least
    assert clustering.model.predict(IRIS).labels.tolist() == clustering.result.labels


@pytest.mark.parametrize("method", METHODS)
def test_every_different_row_can_be_a_cluster(method):
    assert run(np.array([[0.5], [1.7]]), method=method).sizes == [1, 1]
    assert run(IRIS, method=method, k=149, max_evaluations=5).k == 149


def test_k_holds_when_copies_of_one_row_fill_the_sample():
    X = np.vstack([np.zeros((50_000, 2)), np.random.default_rng(0).normal(size=(10, 2))])
    assert run(X, k=5, max_evaluations=200).k == 5
    impossible = run(X, min_cluster_size=20, max_evaluations=200)
    assert impossible.k == 1
    assert "k_min_not_reached" in codes(impossible)


def test_a_swarm_still_searches_when_k_is_fixed():
    X, labels = make_blobs(400, centers=[[x, y] for x in (0, 15, 30) for y in (0, 15, 30)], random_state=0)
    for seed in range(3):
        assert adjusted_rand_score(labels, run(X, method="dcpso", k=9, seed=seed).labels) == 1


@pytest.mark.parametrize(("n", "d", "code"), [(30_000, 4, "sampled"), (200, 1500, "projected")])
def test_large_data_is_searched_in_small_and_labelled_in_full(n, d, code):
    X, labels = make_blobs(n, centers=20 * np.eye(d)[:4], cluster_std=0.2, random_state=0)
    result = run(X, scale="none", max_evaluations=1000)
    assert adjusted_rand_score(labels, result.labels) == 1
    assert code in codes(result)


def test_sizes_hold_on_rows_that_the_search_never_saw():
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    for seed in range(3):
        assert min(run(X, min_cluster_size=3000, max_evaluations=2000, seed=seed).sizes) >= 3000


def test_rows_of_no_weight_do_not_shape_the_clusters():
    weighted = np.column_stack([BLOBS, BLOB_LABELS < 2])
    result = run(weighted, weight=2, scale="none")
    assert result.k == 2
    assert adjusted_rand_score(BLOB_LABELS[BLOB_LABELS < 2], np.array(result.labels)[BLOB_LABELS < 2]) == 1
