"""What `auto` and `leiden` do with embeddings and other very wide rows."""

from functools import cache

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster
from autok.methods.auto.topics.remainder import is_only_noise_around
from autok.model import Model
from benchmarks.generated_topics import generate_topics

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both_methods = pytest.mark.parametrize("method", ["auto", "leiden"])


@cache
def topics(rows=800, count=12, **shape):
    return generate_topics(rows, count, 0, **{"columns": 128, "unevenness": 0.3} | shape)


def nested():
    """Six themes of about seven topics each."""
    return topics(3000, 40, themes=1.2, subtopics=0.5)


def unit(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def codes(model):
    return {note.code for note in model.result_.notes}


@both_methods
def test_finds_hundreds_of_topics_in_a_small_model_that_gives_the_labels_again(method, tmp_path):
    X, truth = topics(5000, 200)
    model = AutoCluster(method=method).fit(X[:4500])
    assert 180 <= model.n_clusters_ <= 200
    assert "k_max_reached" not in codes(model)
    model.model_.save(tmp_path / "model.json")
    saved = Model.load(tmp_path / "model.json")
    labels = saved.predict(X).labels
    assert (labels[:4500] == model.labels_).all()
    assert adjusted_rand_score(truth, labels) > 0.97
    assert len(saved.assigner.points) == model.n_clusters_


@pytest.mark.parametrize("count", [4, 6, 8])
def test_finds_a_few_broad_topics_that_hold_smaller_ones(count):
    X, truth = topics(2000, count, columns=384, noise=2.8, subtopics=1.1, decay=0.3)
    assert adjusted_rand_score(truth, AutoCluster().fit_predict(X)) > 0.9


@pytest.mark.parametrize(("rows", "count"), [(24, 2), (45, 3), (100, 5), (300, 20)])
def test_finds_topics_in_few_rows(rows, count):
    X, truth = topics(rows, count)
    assert adjusted_rand_score(truth, AutoCluster().fit_predict(X)) > 0.9


def test_a_large_table_is_sampled_and_its_rare_topics_are_still_found():
    X, truth = topics(30_000, 300, unevenness=1, columns=96, noise=0.9)
    model = AutoCluster().fit(X)
    assert "sampled" in codes(model)
    assert model.n_clusters_ > 0.9 * np.count_nonzero(np.bincount(truth) >= 20)
    assert adjusted_rand_score(truth, model.labels_) > 0.98
    assert min(model.result_.sizes) >= 5


def test_alternatives_are_a_coarser_and_a_finer_level_that_their_specs_give():
    X, truth = nested()
    model = AutoCluster().fit(X)
    assert adjusted_rand_score(truth, model.labels_) > 0.97
    coarser, finer = sorted(model.result_.alternatives, key=lambda each: each.k)
    assert coarser.k == 6 < model.n_clusters_ < finer.k
    for offer in (coarser, finer):
        result = AutoCluster(**offer.spec).fit(X).result_
        assert (
            [(each.k, each.score) for each in result.scores]
            == [(result.k, offer.score)]
            == [(offer.k, offer.score)]
        )


def test_the_ratings_tell_real_topics_from_forced_ones():
    X = topics()[0]
    real, forced = AutoCluster().fit(X).result_, AutoCluster(k=60).fit(X).result_
    assert (real.k, real.structure, forced.structure) == (12, "strong", "weak")
    assert max(real.scores, key=lambda each: each.score).k == 12
    assert min(each.stability for each in real.clusters) > 0.9
    assert np.mean([each.stability for each in forced.clusters]) < 0.5


@pytest.mark.parametrize("rows", [50, 300, 1500])
@pytest.mark.parametrize("decay", [0, 0.5, 1])
def test_one_cloud_is_one_cluster(rows, decay):
    X = np.random.default_rng(rows).normal(size=(rows, 128)) * np.arange(1, 129.0) ** -decay + 0.1
    result = AutoCluster().fit(unit(X)).result_
    assert (result.k, result.structure) == (1, "none")


@pytest.mark.parametrize("noise", [0.05, 0.5, 1.5, 4])
@pytest.mark.parametrize("smaller", [0.5, 0.1])
def test_two_clouds_are_two_clusters(noise, smaller):
    rng, truth = np.random.default_rng(0), (np.arange(600) < 600 * smaller).astype(int)
    X = unit(rng.normal(size=(2, 256))[truth] + noise * rng.normal(size=(600, 256)))
    assert adjusted_rand_score(truth, AutoCluster().fit_predict(X)) > (0.99 if noise < 4 else 0.8)


def test_wide_noise_is_one_cluster_and_can_be_segmented_all_the_same():
    X = np.random.default_rng(0).normal(size=(1100, 150))
    assert AutoCluster().fit(X).n_clusters_ == 1
    result = AutoCluster(k=3).fit(unit(X)).result_
    assert (result.k, result.structure) == (3, "none")


@pytest.mark.parametrize("along_one_line", [False, True])
def test_a_few_gaussian_groups_in_many_columns_keep_their_lengths(along_one_line):
    rng, truth = np.random.default_rng(0), np.arange(1200) % 4
    centres = np.outer(range(4), np.ones(200)) if along_one_line else rng.normal(size=(4, 200))
    model = AutoCluster().fit(centres[truth] + rng.normal(size=(1200, 200)))
    assert adjusted_rand_score(truth, model.labels_) == 1
    assert not model.model_.space.unit_length


@pytest.mark.parametrize("seed", range(3))
def test_smaller_groups_show_in_what_a_few_centres_leave(seed):
    rng = np.random.default_rng(seed)
    clouds = 3 * rng.normal(size=(8, 128))[np.arange(1000) % 8] + rng.normal(size=(1000, 128))
    correlated = clouds @ (rng.normal(size=(128, 128)) / np.arange(1, 129)[:, None] ** 0.5)
    faint = clouds + 0.6 * rng.normal(size=(300, 128))[rng.integers(300, size=1000)]
    found = [is_only_noise_around(12, X.astype(np.float32)) for X in (clouds, correlated, faint)]
    assert found == [True, True, False]


def test_recognises_embeddings_that_are_not_of_length_1():
    X, truth = topics(2000, 80)
    lengths = np.random.default_rng(0).lognormal(2, 0.3, (len(X), 1))
    assert adjusted_rand_score(truth, AutoCluster().fit_predict(X * lengths)) > 0.97


@pytest.mark.parametrize("words", [600, 1500])
def test_recognises_a_dense_matrix_of_word_counts(words):
    rng, truth = np.random.default_rng(0), np.arange(600) % 10
    usual = 1 / np.arange(10, words + 10)
    own = rng.dirichlet(np.full(words, 10 / words), 10)
    counts = rng.multinomial(25, (own + usual / usual.sum())[truth] / 2)
    tf_idf = counts * np.log(len(counts) / (1 + np.count_nonzero(counts, axis=0)))
    for X in (unit(tf_idf), tf_idf, counts):
        assert adjusted_rand_score(truth, AutoCluster().fit_predict(X)) > 0.9


@both_methods
@pytest.mark.parametrize("k", [2, 7, 31, 150, 500])
def test_gives_exactly_the_k_asked_for(method, k):
    assert AutoCluster(method=method, k=k).fit(topics()[0]).n_clusters_ == k


def test_stays_within_the_range_of_k_and_says_when_there_is_more():
    X = topics(2000, 80)[0]
    capped = AutoCluster(k_max=20).fit(X)
    assert capped.n_clusters_ <= 20
    assert "k_max_reached" in codes(capped)
    assert capped.result_.structure != "strong"
    assert AutoCluster(k_min=100).fit(X).n_clusters_ >= 100


@both_methods
@pytest.mark.parametrize(("k", "least"), [(None, 60), (None, 300), (5, 120), (None, 500)])
def test_respects_a_stated_min_cluster_size(method, k, least):
    sizes = AutoCluster(method=method, k=k, k_min=1, min_cluster_size=least).fit(topics()[0]).result_.sizes
    assert min(sizes) >= least
    assert len(sizes) == k or (k is None and len(sizes) >= min(2, 800 // least))


def test_a_weightless_topic_is_no_cluster():
    X, truth = topics()
    table = pl.DataFrame(X).with_columns(w=np.where(truth == 3, 0.0, 1.0 + truth % 3))
    assert AutoCluster(weight="w").fit(table).n_clusters_ == 11


def test_copies_change_nothing_unless_they_are_a_topic_by_themselves():
    X, truth = topics()
    assert adjusted_rand_score(np.tile(truth, 3), AutoCluster().fit_predict(np.tile(X, (3, 1)))) == 1
    block = np.tile(unit(np.random.default_rng(1).normal(size=(1, 128))), (300, 1))
    assert adjusted_rand_score([*truth, *[-1] * 300], AutoCluster().fit_predict(np.vstack([X, block]))) == 1


def test_gaps_and_empty_vectors_do_no_harm():
    X, truth = topics()
    X = np.where(np.random.default_rng(0).random(X.shape) < 0.002, np.nan, X)
    X[:3] = 0
    model = AutoCluster().fit(X)
    assert adjusted_rand_score(truth[3:], model.labels_[3:]) > 0.99
    assert (model.predict(X) == model.labels_).all()


def test_row_order_changes_nothing():
    X = topics(noise=3.5)[0]
    order = np.random.default_rng(1).permutation(len(X))
    assert adjusted_rand_score(AutoCluster().fit_predict(X)[order], AutoCluster().fit_predict(X[order])) == 1


def test_reports_progress_and_stops_when_told():
    X, seen = topics()[0], []
    AutoCluster().fit(X, on_progress=seen.append)
    fractions = [progress.fraction for progress in seen]
    assert len(fractions) > 3
    assert fractions == sorted(fractions)
    assert AutoCluster().fit(X, on_progress=lambda _: True).result_.stopped_by == "callback"
    hurried = AutoCluster(k=4, time_limit=1e-9).fit(X).result_
    assert (hurried.stopped_by, hurried.k) == ("time_limit", 4)
