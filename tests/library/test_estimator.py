"""`AutoCluster` as scikit-learn and its users expect it."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import random_array
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import autok
from autok import AutoCluster, InputError, Model, Spec, cs_score
from tests.support.data import blobs


@pytest.mark.parametrize("method", ["auto", "tlbo", "kmeans"])
def test_passes_scikit_learns_checks(method):
    assert check_estimator(AutoCluster(method=method), on_skip=None)


def test_works_in_a_pipeline():
    X, truth = blobs(300, 8, 3)
    pipeline = make_pipeline(PCA(2), AutoCluster()).fit(X)
    assert adjusted_rand_score(truth, pipeline.predict(X)) == 1


def test_parameters_are_the_specs_fields_with_their_defaults():
    defaults = {name: field.default for name, field in Spec.model_fields.items()}
    del defaults["webhook_url"]  # it needs a service
    del defaults["source"], defaults["destination"]  # an estimator is given its rows
    defaults["random_state"] = defaults.pop("seed")
    assert vars(AutoCluster()) == AutoCluster().get_params() == defaults
    assert AutoCluster(**{name: name for name in defaults}).get_params() == {name: name for name in defaults}
    assert clone(AutoCluster(k_max=7)).k_max == 7
    with pytest.raises(TypeError, match="kmax"):
        AutoCluster(kmax=7)
    with pytest.raises(InputError, match="k_min"):
        AutoCluster(k_min=5, k_max=3).fit(blobs()[0])


def test_attributes_are_in_the_users_units():
    X = blobs(200, 3, 4)[0] * [1, 100, 0.01]
    model = AutoCluster(method="kmeans", scale="none", k=4).fit(X)
    means = [X[model.labels_ == cluster].mean(axis=0) for cluster in range(4)]
    np.testing.assert_allclose(model.cluster_centers_, means)
    assert model.cs_ == pytest.approx(cs_score(X, model.labels_))
    assert model.result_.sizes == sorted(np.bincount(model.labels_), reverse=True)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frames_are_read_by_name(frame):
    X = blobs()[0]
    columns = {"id": np.arange(len(X)), **{f"x{i}": X[:, i] for i in range(4)}, "shop": ["a", "b"] * 75}
    model = AutoCluster().fit(frame(columns))
    assert model.result_.columns == ["x0", "x1", "x2", "x3"]
    assert np.array_equal(model.labels_, AutoCluster().fit_predict(X))
    assert np.array_equal(model.predict(frame(dict(reversed(columns.items())))), model.labels_)


def test_a_row_with_no_value_keeps_its_place():
    X = blobs()[0]
    X[7] = np.nan
    labels = AutoCluster().fit_predict(X)
    assert np.flatnonzero(labels < 0).tolist() == [7]


def test_the_callback_can_stop_a_run():
    model = AutoCluster(method="tlbo", max_evaluations=10**9)
    model.fit(blobs()[0], on_progress=lambda progress: progress.fe_count > 0)
    assert model.result_.stopped_by == "callback"


def test_a_saved_model_predicts_alike_and_a_damaged_one_is_refused(tmp_path):
    X, path = blobs()[0], tmp_path / "model.json"
    model = AutoCluster().fit(X)
    model.model_.save(path)
    assert np.array_equal(Model.load(path).predict(X).labels, model.labels_)
    stored = json.loads(path.read_text())
    for damage in (
        {"means": stored["means"][:1]},
        {"format_version": 99},
        {"space": {"shift": [0], "factor": []}},
    ):
        path.write_text(json.dumps(stored | damage))
        with pytest.raises(InputError, match="not a model"):
            Model.load(path)


def test_a_notebook_shows_the_report():
    assert "<iframe" in AutoCluster().fit(blobs()[0])._repr_html_()
    assert "<iframe" not in AutoCluster()._repr_html_()


def test_every_public_name_loads():
    assert all(getattr(autok, name) for name in autok.__all__)


def test_it_feeds_a_later_step_of_a_pipeline():
    X, truth = blobs()
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(len(X)) + 100)
    pipeline = make_pipeline(AutoCluster(), LogisticRegression()).set_output(transform="pandas")
    assert pipeline.fit(frame, truth).score(frame, truth) == 1
    distances, fitted = pipeline[0].transform(frame), pipeline[0]
    assert list(distances) == ["autocluster0", "autocluster1", "autocluster2"]
    assert distances.index.equals(frame.index)
    np.testing.assert_allclose(distances.min(axis=1), fitted.model_.predict(frame).distances)
    assert fitted.score(frame) == pytest.approx(-(distances.min(axis=1) ** 2).sum())
    assert fitted.score(frame, sample_weight=np.full(len(X), 2)) == pytest.approx(2 * fitted.score(frame))


@pytest.mark.parametrize("whole", [False, True])
def test_weights_move_the_centres(whole):
    X, rng = blobs()[0], np.random.default_rng(0)
    weights = rng.integers(5, size=len(X)) if whole else rng.exponential(size=len(X))
    fitted = AutoCluster(method="kmeans", k=3).fit(X, sample_weight=weights)
    means = [np.average(X, axis=0, weights=weights * (fitted.labels_ == cluster)) for cluster in range(3)]
    np.testing.assert_allclose(fitted.cluster_centers_, means)
    assert sum(fitted.result_.sizes) == len(X)
    assert np.array_equal(fitted.predict(X), fitted.labels_)


def test_bad_weights_are_refused():
    X = blobs()[0]
    for weights in (-np.ones(150), np.ones(3), np.zeros(150)):
        with pytest.raises(InputError, match="sample_weight"):
            AutoCluster().fit(X, sample_weight=weights)
    with pytest.raises(InputError, match="not both"):
        AutoCluster(weight=0).fit(abs(X), sample_weight=np.ones(150))


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist])
def test_an_array_may_mix_words_and_numbers(form):
    X, truth = blobs()
    mixed = np.column_stack([X.astype(object), np.array(["north", "south", "east"], object)[truth]])
    mixed[0, 0] = None
    fitted = AutoCluster(columns=[0, 4]).fit(form(mixed))
    assert "column_4=north" in fitted.result_.columns
    assert adjusted_rand_score(truth, fitted.predict(form(mixed))) == 1
    with pytest.raises(ValueError, match="expecting 5 features"):
        fitted.predict(form(mixed[:, 1:]))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_the_profiles_are_a_frame_of_the_kind_that_was_fitted(frame):
    fitted = AutoCluster().fit(frame(dict(zip(["size", "b"], blobs(columns=2)[0].T, strict=True))))
    profiles = fitted.profiles_
    assert isinstance(profiles, frame)
    assert list(profiles["size"]) == fitted.result_.sizes
    assert list(profiles["mean_size"]) == list(fitted.cluster_centers_[:, 0])


def test_a_wide_sparse_matrix_is_taken_by_every_method():
    matrix = random_array((60, 150), density=0.2, rng=0)
    fitted = AutoCluster(method="kmeans", k=2).fit(matrix, sample_weight=np.arange(60) / 7)
    assert fitted.n_features_in_ == 150
    assert np.array_equal(fitted.predict_proba(matrix).argmax(axis=1), fitted.labels_)
    assert fitted.transform(matrix).shape == (60, 2)
