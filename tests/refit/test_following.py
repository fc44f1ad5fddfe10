"""Which clusters a run with `previous` keeps, adds and retires, for each kind of model."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from autok import AutoCluster, Model

pytestmark = pytest.mark.filterwarnings("ignore::autok.PredictionWarning")

ROWS = 200
FOUR = (ROWS, ROWS, ROWS, ROWS, 0)


def round_groups(group, rows, rng):
    return 50 + 9 * np.eye(5)[group] + rng.normal(size=(rows, 5))


def arcs(group, rows, rng):
    angles, radius = rng.uniform(0, 0.6 * np.pi, rows), 2.0 + 2 * group
    return radius * np.c_[np.cos(angles), np.sin(angles)] * (0.1 if group == 4 else 1) + rng.normal(
        -4 * (group == 4), 0.05, (rows, 2)
    )


def answers(group, rows, rng):
    usual = (group * (1 + np.arange(8) % 4) + np.arange(8)) % 5
    codes = np.where(rng.random((rows, 8)) < 0.85, usual, rng.integers(0, 5, (rows, 8)))
    return np.array(["oak", "elm", "ash", "yew", "fir"])[codes]


def embeddings(group, rows, rng):
    vectors = np.random.default_rng(group + 100).normal(size=96) + rng.normal(size=(rows, 96))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def customers(group, rows, rng):
    """One continuum, but for the last group."""
    if group == 4:
        return rng.normal([5, 150, 90_000], [1, 5, 3000], (rows, 3))
    keen, own = rng.normal(size=(rows, 1)), rng.normal(size=(rows, 3))
    return np.exp([3.8, 1.5, 6.3] + keen * [-0.7, 0.8, 1] + own * [0.7, 0.3, 0.6])


KINDS = {
    "centres": (round_groups, {}),
    "k-means": (round_groups, {"method": "kmeans", "objective": "elbow"}),
    "evolution": (round_groups, {"method": "tlbo", "max_evaluations": 500}),
    "Gaussians": (round_groups, {"method": "gmm"}),
    "density": (round_groups, {"method": "hdbscan"}),
    "shapes": (arcs, {"method": "spectral", "k_min": 3}),
    "latent classes": (answers, {"method": "latent_class"}),
    "embeddings": (embeddings, {"metric": "cosine"}),
    "wide Gaussians": (embeddings, {"method": "gmm", "k_max": 6}),
}


def draw(population, sizes, seed):
    rng = np.random.default_rng(seed)
    cells = np.vstack([population(group, rows, rng) for group, rows in enumerate(sizes) if rows])
    return pd.DataFrame(cells).add_prefix("x"), np.repeat(np.arange(5), sizes)


@cache
def first_model(kind):
    population, spec = KINDS[kind]
    model = AutoCluster(**spec).fit(draw(population, FOUR, 0)[0]).model_
    assert model.numbers == [0, 1, 2, 3]
    return model.model_copy(update={"cluster_names": {number: f"name {number}" for number in range(4)}})


def follow(kind, sizes, previous=None, seed=1, **more):
    population, spec = KINDS[kind]
    frame, groups = draw(population, sizes, seed)
    fitted = AutoCluster(previous=previous or first_model(kind), **spec | more).fit(frame)
    saved = Model.model_validate_json(fitted.model_.model_dump_json())
    assert np.array_equal(saved.predict(frame).labels, fitted.labels_)
    return fitted, frame, groups


def commonest(labels):
    return int(pd.Series(labels).mode()[0])


@pytest.mark.parametrize("kind", KINDS)
def test_a_fresh_sample_changes_nothing(kind):
    result = follow(kind, FOUR)[0].result_
    assert (result.changes.new, result.changes.gone) == ([], [])
    assert result.changes.kept_share > 0.98
    assert [each.name for each in result.clusters] == [f"name {number}" for number in range(4)]
    assert "No cluster is new or gone" in result.explanation


@pytest.mark.parametrize("rows", [40, 4 * ROWS])
@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_group_is_new(kind, rows):
    fitted, frame, groups = follow(kind, (*FOUR[:4], rows))
    assert (fitted.result_.changes.new, fitted.result_.changes.gone) == ([4], [])
    assert np.mean(fitted.labels_[groups == 4] == 4) > 0.9
    assert np.mean((fitted.labels_ == first_model(kind).predict(frame).labels)[groups < 4]) > 0.97
    assert "Cluster 4 is new" in fitted.result_.explanation


@pytest.mark.parametrize("kind", KINDS)
def test_a_vanished_group_is_gone_and_its_number_is_retired(kind):
    frame, groups = draw(KINDS[kind][0], FOUR, 0)
    lost = commonest(first_model(kind).predict(frame).labels[groups == 1])
    second = follow(kind, (ROWS, 0, ROWS, ROWS, 0))[0]
    left = [number for number in range(4) if number != lost]
    assert (second.result_.changes.new, second.result_.changes.gone) == ([], [lost])
    assert second.model_.cluster_names == {number: f"name {number}" for number in left}
    assert f"Cluster {lost} (name {lost}) is gone" in second.result_.explanation
    third = follow(kind, (ROWS, 0, ROWS, ROWS, ROWS), second.model_, seed=2)[0]
    assert [each.cluster for each in third.result_.clusters] == [*left, 4]


@pytest.mark.parametrize("kind", KINDS)
def test_a_group_that_only_shrank_stays(kind):
    assert follow(kind, (ROWS, 20, ROWS, ROWS, 0))[0].result_.changes.gone == []


@pytest.mark.parametrize("kind", ["centres", "Gaussians", "density"])
def test_groups_that_moved_together_are_not_new(kind):
    frame = draw(round_groups, FOUR, 1)[0]
    fitted = AutoCluster(previous=first_model(kind)).fit(frame + 1.2)
    assert (fitted.result_.changes.new, fitted.result_.changes.gone) == ([], [])
    assert fitted.result_.changes.kept_share > 0.98


def test_of_two_groups_that_merged_one_is_gone():
    frame, groups = draw(round_groups, FOUR, 1)
    frame += np.outer((groups == 0) * 1.0 - (groups == 1), [-4.5, 4.5, 0, 0, 0])
    fitted = AutoCluster(previous=first_model("centres")).fit(frame)
    assert (fitted.n_clusters_, fitted.result_.changes.new) == (3, [])
    assert len(set(fitted.labels_[groups < 2])) == 1


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("copies", [1, 10])
def test_one_row_or_its_copies_keep_their_number(kind, copies):
    frame = draw(KINDS[kind][0], FOUR, 0)[0].iloc[[0] * copies]
    fitted = AutoCluster(previous=first_model(kind)).fit(frame)
    assert np.array_equal(fitted.labels_, first_model(kind).predict(frame).labels)


@pytest.mark.parametrize("kind", KINDS)
def test_a_tiny_table_retires_no_cluster(kind):
    fitted, frame, _ = follow(kind, (4, 0, 3, 3, 0))
    assert (fitted.result_.changes.gone, fitted.result_.changes.kept_share) == ([], 1)
    assert fitted.model_.cluster_names == first_model(kind).cluster_names
    assert fitted.predict_proba(frame).shape == (10, 4)
    assert "model_unchanged" in {note.code for note in fitted.result_.notes}


def test_a_small_table_can_show_that_a_cluster_is_gone():
    assert len(follow("centres", (15, 0, 15, 15, 0))[0].result_.changes.gone) == 1


def test_a_small_group_in_a_million_rows_is_new():
    frame, groups = draw(round_groups, (*[250_000] * 4, 550), 1)
    fitted = AutoCluster(previous=first_model("centres")).fit(frame)
    assert (fitted.result_.changes.new, fitted.result_.changes.gone) == ([4], [])
    assert np.mean(fitted.labels_[groups == 4] == 4) > 0.99


def test_moves_count_the_rows_under_both_models():
    fitted, frame, _ = follow("centres", (ROWS, 0, ROWS, ROWS, 50))
    before, changes = first_model("centres").predict(frame).labels, fitted.result_.changes
    expected = pd.DataFrame({"before": before, "after": fitted.labels_}).value_counts().to_dict()
    assert {(move.previous, move.cluster): move.rows for move in changes.moves} == expected
    assert changes.kept_share == np.mean(before == fitted.labels_)


def test_a_stated_k_holds_back_a_new_group():
    assert follow("centres", (*FOUR[:4], 100), k=4)[0].n_clusters_ == 4


def test_row_order_does_not_matter():
    fitted, frame, _ = follow("centres", (*FOUR[:4], 40))
    backwards = AutoCluster(previous=first_model("centres")).fit(frame[::-1])
    assert np.array_equal(backwards.labels_[::-1], fitted.labels_)


def test_the_model_holds_no_row_though_the_previous_one_did():
    previous = first_model("shapes")
    assert len(previous.assigner.points) == 4 * ROWS
    fitted, frame, _ = follow("shapes", FOUR)
    rows = np.vstack([previous.assigner.points, previous.space.transform(frame.to_numpy())])
    assert np.linalg.norm(fitted.model_.assigner.points[:, None] - rows, axis=2).min() > 1e-6


def test_segments_follow_a_drifting_continuum_under_their_numbers():
    model = AutoCluster(k=4).fit(draw(customers, FOUR, 0)[0]).model_
    for month in range(1, 7):
        frame = draw(customers, FOUR, month)[0] * [1, 1.05**month, 1.08**month]
        fitted = AutoCluster(previous=model).fit(frame)
        model = fitted.model_
        assert model.numbers == [0, 1, 2, 3]
        assert fitted.result_.changes.kept_share >= 0.9

    def explained(labels):
        ranks = frame.rank()
        return ranks.groupby(labels).transform("mean").var().sum() / ranks.var().sum()

    assert explained(fitted.labels_) > 0.95 * explained(AutoCluster(k=4).fit(frame).labels_)


@pytest.mark.parametrize("rows", [25, ROWS, 6 * ROWS])
def test_a_group_beside_a_continuum_is_new(rows):
    model = AutoCluster(k=3).fit(draw(customers, FOUR, 0)[0]).model_
    frame, groups = draw(customers, (*FOUR[:4], rows), 1)
    fitted = AutoCluster(previous=model).fit(frame)
    assert (fitted.result_.changes.new, fitted.result_.changes.gone) == ([3], [])
    assert np.mean((fitted.labels_ == 3) == (groups == 4)) > 0.99


def test_a_far_group_shows_beyond_a_column_that_has_grown():
    rng = np.random.default_rng(0)

    def lapsed(rows, days):
        return np.c_[rng.uniform(0, days, rows), customers(0, rows, rng)[:, 1:]]

    model = AutoCluster(k=3).fit(lapsed(3000, 280)).model_
    fitted = AutoCluster(previous=model).fit(
        np.vstack([lapsed(3000, 310), rng.normal([700, 5, 500], [20, 0.5, 50], (40, 3))])
    )
    assert fitted.result_.changes.new == [3]
    assert (fitted.labels_[3000:] == 3).all()
