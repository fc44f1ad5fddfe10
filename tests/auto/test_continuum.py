"""Rows that differ by degree get a few steady segments."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster
from autok.methods.auto.stability import overlaps
from tests.auto.tables import customers


@pytest.fixture(scope="module")
def frame():
    return customers()


@pytest.fixture(scope="module")
def runs(frame):
    parts = [frame[np.random.default_rng(seed).random(len(frame)) < 0.9] for seed in range(4)]
    return [AutoCluster(random_state=seed).fit(part) for seed, part in enumerate(parts)]


def test_a_continuum_gets_a_few_weak_segments(runs):
    for result in (run.result_ for run in runs):
        assert 3 <= result.k <= 6
        assert result.structure == "weak"
        assert "continuum" in result.explanation
        assert max(result.sizes) < 0.7 * sum(result.sizes)


def test_segments_recur_on_other_rows_and_seeds(frame, runs):
    labels = [run.predict(frame) for run in runs]
    assert min(adjusted_rand_score(*pair) for pair in combinations(labels, 2)) > 0.85


def test_stability_agrees_with_real_refits(frame, runs):
    first, *others = (run.predict(frame) for run in runs)
    seen = np.mean([overlaps(first, runs[0].n_clusters_, other) for other in others], axis=0)
    np.testing.assert_allclose([cluster.stability for cluster in runs[0].result_.clusters], seen, atol=0.07)


def test_the_chosen_k_has_the_best_score(runs):
    for result in (run.result_ for run in runs):
        assert len(result.scores) > 1
        assert max(result.scores, key=lambda each: each.score).k == result.k


def test_a_crumb_of_far_rows_is_not_the_answer(frame):
    whales = frame.assign(spend=frame.spend * np.where(np.arange(len(frame)) < 40, 3000, 1))
    sizes = AutoCluster().fit(whales).result_.sizes
    assert len(sizes) > 1
    assert max(sizes) < 0.7 * len(frame)


@pytest.mark.parametrize(
    ("spec", "allowed"), [({"k": 5}, [5]), ({"k_min": 4}, [4, 5, 6]), ({"k_max": 2}, [2])]
)
def test_bounds_choose_among_segments_and_offer_others(frame, spec, allowed):
    result = AutoCluster(**spec).fit(frame).result_
    assert result.k in allowed
    assert result.structure == "weak"
    assert min(result.sizes) > 0.05 * len(frame)
    assert result.alternatives
    assert result.k not in [offer.k for offer in result.alternatives]


def test_the_model_of_a_continuum_holds_no_one(frame, runs):
    saved = runs[0].model_.model_dump_json()
    assert len(runs[0].model_.assigner.centres) == runs[0].n_clusters_
    assert not any(f"{amount}" in saved for amount in frame.spend.nlargest(5))


def test_overlapping_classes_that_explain_every_relation_are_not_taken_for_a_continuum():
    rng, truth = np.random.default_rng(0), np.arange(2500) % 5
    chances = rng.dirichlet(np.full(4, 0.9), (10, 5)).cumsum(axis=2)
    answers = (rng.random((10, len(truth), 1)) > chances[:, truth]).sum(axis=2)
    model = AutoCluster().fit(pd.DataFrame(np.array(list("abcd"))[answers.T]).add_prefix("q"))
    assert model.n_clusters_ == 5
    assert adjusted_rand_score(truth, model.labels_) > 0.5


@pytest.mark.parametrize("seed", range(3))
def test_a_small_group_beside_a_plain_cloud_is_the_answer(seed):
    X = np.random.default_rng(seed).normal(size=(600, 40))
    X[:50] += 0.85
    assert AutoCluster().fit(X).result_.sizes == pytest.approx([550, 50], abs=4)


@pytest.mark.parametrize("rows", [7, 15, 30])
def test_a_handful_of_rows_is_no_continuum(rows):
    assert AutoCluster().fit(np.random.default_rng(rows).exponential(size=(rows, 23))).n_clusters_ == 1


def explained(column, labels):
    return column.groupby(labels).transform("mean").var() / column.var()


@pytest.mark.parametrize("seed", range(2))
def test_two_columns_that_state_one_fact_do_not_make_the_segments(seed):
    rng = np.random.default_rng(seed)
    activity, year = rng.normal(size=(2000, 1)), rng.integers(4, size=2000)
    frame = pd.DataFrame(rng.poisson(np.exp(0.7 * activity - 1), (2000, 12))).add_prefix("topic ")
    frame = frame.assign(year=2020 + year, age=19 - year + rng.normal(0, 0.4, 2000))
    labels = AutoCluster(k=3).fit_predict(frame)
    assert explained(frame.year, labels) < 0.05
    assert explained(frame.filter(like="topic").sum(axis=1), labels) > 0.6


def test_rare_flags_do_not_make_the_segments():
    rng = np.random.default_rng(0)
    answers = 0.45 * rng.normal(size=(2500, 1)) + rng.normal(size=(2500, 6))
    flags = pd.DataFrame(answers[:, :2] > 1.3, columns=["owns", "votes"], dtype=float)
    labels = AutoCluster().fit_predict(flags.join(pd.DataFrame(np.exp(answers[:, 2:])).add_prefix("q")))
    assert labels.max() > 0
    assert max(explained(flags[name], labels) for name in flags) < 0.3


def test_many_groups_are_found_under_what_varies_within_them_all():
    rng, truth = np.random.default_rng(2), np.arange(400) % 20
    lighting = rng.normal(size=(400, 3)) @ rng.normal(size=(3, 24))
    X = rng.normal(size=(20, 24))[truth] + 1.2 * lighting + 0.6 * rng.normal(size=(400, 24))
    model = AutoCluster().fit(X)
    assert "how near rows differ" in model.result_.explanation
    assert adjusted_rand_score(truth, model.labels_) > 0.65
    assert np.array_equal(model.predict(X), model.labels_)
