"""Other languages and sparse matrices, through TF-IDF and SVD."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from autok import InputError, Model, Spec
from autok.pipeline import cluster
from autok.tables import as_table
from tests.text.corpora import OTHER_LANGUAGES, corpus


def run(data, **fields):
    return cluster(as_table(data), Spec(**{"method": "kmeans", "k": 3} | fields))


def codes(result):
    return {note.code for note in result.notes}


def saved(model):
    return Model.model_validate_json(model.model_dump_json())


@pytest.mark.parametrize("language", OTHER_LANGUAGES)
def test_a_language_is_clustered_and_named_by_its_own_words(language, no_model):
    texts, topics = corpus(OTHER_LANGUAGES[language])
    fitted = run({"text": texts})
    assert "text_by_words" in codes(fitted.result)
    assert adjusted_rand_score(topics, fitted.result.labels) > 0.9
    for each in fitted.result.clusters:
        words = OTHER_LANGUAGES[language][0][topics[each.typical_row.row - 1]].lower().split()
        assert set(each.keywords[:3]) <= set(words)
    labels = saved(fitted.model).predict({"text": [*texts[:9], "zzzz qqqq"]}).labels
    assert labels.tolist() == [*fitted.result.labels[:9], -1]
    assert run({"text": texts[::-1]}).result.labels == fitted.result.labels[::-1]


def test_a_model_holds_no_word_of_a_single_text(no_model):
    texts = [*corpus(OTHER_LANGUAGES["German"])[0], "Die Rechnung ist für Frau Wzyx"]
    terms = run({"text": texts}).model.encoder.embedding.terms
    assert "rech" in terms
    assert "wzyx" not in terms


@pytest.mark.parametrize(("each", "code"), [(3, "text_languages_mixed"), (15, "text_by_words")])
def test_mixed_languages_are_never_passed_over(each, code):
    texts = corpus(each=20)[0] + corpus(OTHER_LANGUAGES["Chinese"], each)[0]
    assert code in codes(run({"text": texts}).result)


def word_counts(n_rows=600, n_columns=2**20):
    """Each row has 12 of its topic's 60 columns, and 4 of any."""
    rng, topics = np.random.default_rng(0), np.arange(n_rows) % 3
    own = 60 * topics[:, None] + rng.integers(0, 60, (n_rows, 12))
    columns = np.hstack([own, rng.integers(0, n_columns, (n_rows, 4))]).ravel()
    cells = np.ones(len(columns), int), (np.repeat(np.arange(n_rows), 16), columns)
    return sparse.coo_array(cells, shape=(n_rows, n_columns)), topics


def test_a_sparse_matrix_is_clustered_without_being_made_dense():
    matrix, topics = word_counts()
    run(word_counts(n_columns=200)[0])  # imports and compiles
    tracemalloc.start()
    fitted = run(matrix)
    labels = saved(fitted.model).predict(sparse.csc_matrix(matrix)).labels
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # dense, it would take 5 GB
    assert adjusted_rand_score(topics, labels) == 1
    assert labels.tolist() == fitted.result.labels
    assert "sparse_reduced" in codes(fitted.result)
    for each in fitted.result.clusters:
        topic = topics[each.typical_row.row - 1]
        assert {int(word.removeprefix("column_")) // 60 for word in each.keywords} == {topic}


def test_sparse_rows_give_one_result_in_any_order_and_as_an_array():
    matrix = word_counts(n_columns=300)[0].tocsr() * 0.37
    fitted = run(matrix)
    assert run(matrix[::-1]).result.labels == fitted.result.labels[::-1]
    rows = np.vstack([matrix[:5].toarray(), np.zeros(300)])
    assert fitted.model.predict(rows).labels.tolist() == [*fitted.result.labels[:5], -1]


def test_a_narrow_sparse_matrix_is_its_array():
    values = np.random.default_rng(0).normal(size=(60, 3))
    assert run(sparse.csr_array(values)).result.centers == run(values).result.centers


def test_what_does_not_suit_a_sparse_matrix_is_refused():
    matrix = word_counts(n_columns=300)[0].tocsr().astype(float)
    with pytest.raises(InputError, match="takes a matrix of 300 columns"):
        run(matrix).model.predict(matrix[:, :200])
    with pytest.raises(InputError, match="not fitted on a sparse matrix"):
        run(matrix[:30].toarray()).model.predict(matrix)
    with pytest.raises(InputError, match="columns does not apply"):
        run(matrix, columns=[0])
    matrix.data[matrix.indptr[7]] = np.inf
    with pytest.raises(InputError, match="row 8: infinity"):
        run(matrix)
