"""Texts and sparse rows with no topics, with few rows, or with one row many times over."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from autok import AutoCluster, Spec
from autok.pipeline import cluster
from autok.tables import as_table
from tests.text.corpora import corpus

RELATED_WORDS = [
    "lion tiger wolf zebra giraffe elephant rabbit monkey leopard otter badger squirrel donkey camel gorilla "
    "panda moose hyena llama bison",
    "violin piano trumpet guitar flute cello drums clarinet saxophone harp trombone banjo oboe accordion "
    "tuba ukulele harmonica bassoon mandolin xylophone",
    "mortgage loan invoice pension dividend tax salary interest deposit overdraft refund budget debt credit "
    "payment insurance savings profit rent bank",
]


def run(data, **fields):
    return cluster(as_table(data), Spec(**fields))


def noise(rows, columns, density):
    return sparse.random_array((rows, columns), density=density, rng=np.random.default_rng(0))


@pytest.mark.parametrize(
    "shape",
    [
        (30, 500, 0.02),
        (25, 5000, 0.002),
        (80, 3000, 0.003),
        (100, 2000, 0.01),
        (100, 5000, 0.002),
        (300, 2000, 0.01),
        (1000, 5000, 0.002),
        (3000, 300, 0.01),
    ],
)
def test_a_random_sparse_matrix_is_one_cluster(shape):
    result = run(noise(*shape)).result
    assert (result.k, result.structure) == (1, "none")


def test_the_same_as_a_plain_array_is_one_cluster_too():
    assert run(noise(1500, 400, 0.02).toarray()).result.k == 1


def test_a_random_sparse_matrix_with_whole_weights_is_one_cluster():
    weights = np.random.default_rng(0).integers(0, 3, 1000)
    assert AutoCluster().fit(noise(1000, 500, 0.01), sample_weight=weights).n_clusters_ == 1


@pytest.mark.parametrize("count", [30, 100, 380, 500])
def test_texts_of_random_words_are_one_cluster(count, no_model):
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("бвгджзклмнпрстфя"), 6)) for _ in range(300)]
    assert run({"text": [" ".join(rng.choice(words, 6)) for _ in range(count)]}).result.k == 1


@pytest.mark.parametrize("count", [100, 380])
def test_texts_of_random_english_words_are_one_cluster(count):
    rng, words = np.random.default_rng(0), " ".join(RELATED_WORDS).split()
    assert run({"text": [" ".join(rng.choice(words, 6)) for _ in range(count)]}).result.k == 1


@pytest.mark.parametrize("many_texts", [200, 0])
def test_texts_may_have_topics_and_share_no_word(many_texts, monkeypatch):
    monkeypatch.setattr("autok.tables.encode.embeddings.sentences._MANY_TEXTS", many_texts)
    texts = [f"I asked about the {word}" for words in RELATED_WORDS for word in words.split()]
    assert adjusted_rand_score(np.arange(60) // 20, run({"text": texts}).result.labels) > 0.7


def test_three_faint_topics_are_found_in_150_texts(no_model):
    rng, topics = np.random.default_rng(0), np.arange(150) % 3
    words = np.array(["".join(rng.choice(list("бвгджзклмнпрстфя"), 6)) for _ in range(124)])
    own, others = words[:24].reshape(3, 8), words[24:]
    texts = [" ".join([*rng.choice(own[topic], 2), *rng.choice(others, 4)]) for topic in topics]
    assert adjusted_rand_score(topics, run({"text": texts}).result.labels) > 0.7


def test_sparse_rows_may_differ_in_their_values_alone():
    rows, topics = noise(300, 400, 0.2).tocoo(), np.arange(300) % 4
    rows.data = np.where(rows.col % 4 == topics[rows.row], 2.0, 1.0) + rows.data
    rows.data **= 2
    assert adjusted_rand_score(topics, run(rows).result.labels) > 0.7


def test_sparse_topics_are_found_though_half_of_the_terms_are_random():
    rng, shape = np.random.default_rng(0), (2000, 12)
    topics = rng.integers(20, size=len(rows := np.arange(shape[0])))
    own = 200 * topics[:, None] + rng.integers(200, size=shape)
    terms = np.where(rng.random(shape) < 0.5, own, rng.integers(4000, size=shape))
    result = run(sparse.csr_array((np.ones(terms.size), (rows.repeat(shape[1]), terms.ravel())))).result
    assert result.structure != "strong"
    assert adjusted_rand_score(topics, result.labels) > 0.7


@pytest.mark.parametrize("count", [5, 12, 19])
def test_a_handful_of_texts_is_divided_by_topic_and_not_by_rank(count):
    texts, topics = corpus()
    fitted = run({"text": texts[:count]})
    assert adjusted_rand_score(topics[:count], fitted.result.labels) == 1
    assert not fitted.labelling.partition.space.ranks


def test_a_text_that_is_most_of_the_rows_leaves_the_topics_as_they_are():
    texts, topics = corpus()
    copied = run({"text": texts + texts[:1] * 2000})
    weighted = run({"text": texts, "count": [2001] + [1] * (len(texts) - 1)}, weight="count")
    for each in (copied, weighted):
        assert adjusted_rand_score(topics, each.result.labels[: len(texts)]) > 0.9
