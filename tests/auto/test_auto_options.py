"""How `auto` follows the spec, and what it says of its choice."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_iris
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster
from autok.numeric.parallel import core_allowance
from tests.support.data import blobs


def note_codes(result):
    return {note.code for note in result.notes}


def test_segments_of_structureless_data_are_balanced_and_compact():
    X = np.random.default_rng(0).normal(size=(1500, 3))
    model = AutoCluster(k=5).fit(X)
    inertia = ((X - model.cluster_centers_[model.labels_]) ** 2).sum()
    assert model.result_.structure == "none"
    assert min(model.result_.sizes) > 200
    assert inertia < 1.02 * KMeans(5, n_init=10, random_state=0).fit(X).inertia_


def test_segments_of_skewed_data_are_balanced():
    X = np.exp(1.5 * np.random.default_rng(0).normal(size=(2000, 2)))
    assert min(AutoCluster(k=5).fit(X).result_.sizes) > 150


@pytest.mark.parametrize("k", [1, 2, 3, 7, 13, 60])
def test_a_fixed_k_is_met(k):
    assert AutoCluster(k=k).fit(blobs(400, 3, 4)[0]).n_clusters_ == k


def test_k_never_exceeds_the_distinct_rows():
    X = np.repeat([[0.0, 0], [5, 5]], 30, axis=0)
    result = AutoCluster(k=4).fit(X).result_
    assert result.sizes == [30, 30]
    assert "k_min_not_reached" in note_codes(result)


def test_reaching_k_max_is_noted():
    result = AutoCluster(k_max=5).fit(blobs(900, 5, 12)[0]).result_
    assert result.k <= 5
    assert "k_max_reached" in note_codes(result)


def test_more_clusters_than_the_default_k_max_are_noted():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3500, 5)) + 30 * rng.normal(size=(70, 5))[np.arange(3500) % 70]
    assert "k_max_reached" in note_codes(AutoCluster().fit(X).result_)
    assert AutoCluster(k_max=90).fit(X).n_clusters_ == 70


def test_min_cluster_size_holds():
    X = np.vstack([blobs(600, 3, 3)[0], np.random.default_rng(0).normal(size=(20, 3)) - 30])
    assert min(AutoCluster().fit(X).result_.sizes) == 20
    assert min(AutoCluster(min_cluster_size=50).fit(X).result_.sizes) >= 50


def test_each_alternative_is_one_request_away():
    X = load_iris().data
    result = AutoCluster().fit(X).result_
    assert 1 <= len(result.alternatives) <= 3
    for alternative in result.alternatives:
        other = AutoCluster(**alternative.spec).fit(X)
        assert other.n_clusters_ == alternative.k != result.k
        assert adjusted_rand_score(other.labels_, result.labels) < 0.95


def test_clear_clusters_are_strong_and_stable_and_segments_are_not():
    clear = AutoCluster().fit(blobs(600, 4, 4)[0]).result_
    forced = AutoCluster(k=4).fit(np.random.default_rng(0).normal(size=(600, 6))).result_
    assert clear.structure == "strong"
    assert clear.explanation.startswith("4 clusters")
    assert min(cluster.stability for cluster in clear.clusters) > 0.95
    assert np.mean([cluster.stability for cluster in forced.clusters]) < 0.8


def test_a_time_limit_returns_the_best_so_far():
    X, truth = blobs(900, 4, 4)
    result = AutoCluster(time_limit=1e-6).fit(X).result_
    assert result.stopped_by == "time_limit"
    assert adjusted_rand_score(truth, result.labels) > 0.95


def test_cosine_ignores_length():
    rng = np.random.default_rng(0)
    truth = np.arange(600) % 5
    X = (rng.normal(size=(5, 64))[truth] + rng.normal(size=(600, 64)) / 2) * rng.lognormal(0, 2, (600, 1))
    assert adjusted_rand_score(truth, AutoCluster(metric="cosine").fit_predict(X)) == 1
    assert AutoCluster(metric="cosine").fit(np.outer(rng.uniform(1, 9, 200), [1, 2, 3])).n_clusters_ == 1


def test_weightless_rows_form_no_cluster():
    X, truth = blobs(600, 3, 3)
    result = AutoCluster(weight=3).fit(np.column_stack([X, truth < 2])).result_
    assert result.k == 2


def test_the_number_of_cores_changes_nothing():
    X = load_iris().data
    results = []
    for cores in (1, 3):
        with core_allowance(lambda cores=cores: cores):
            results.append(AutoCluster().fit(X).result_.model_dump(exclude={"seconds"}))
    assert results[0] == results[1]
