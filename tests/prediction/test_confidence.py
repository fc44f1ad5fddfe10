"""Confidence is a probability, for every kind of assigner."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal
from sklearn.datasets import make_moons

from autok import AutoCluster

pytestmark = pytest.mark.filterwarnings("ignore::autok.PredictionWarning")


def pair(rows, gap, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.arange(rows) % 2
    return rng.normal(size=(rows, 3)) + np.outer(truth, [gap, 0, 0]), truth


@pytest.mark.parametrize("method", ["auto", "kmeans", "gmm", "latent_class", "spectral", "ward"])
def test_it_is_high_inside_a_cluster_and_a_half_on_the_border(method):
    X = make_moons(400, noise=0.05, random_state=0)[0] if method == "spectral" else pair(600, 6)[0]
    fitted = AutoCluster(method=method, k=2, scale="none").fit(X)
    assert np.median(fitted.model_.predict(X).confidence) > 0.95
    line = np.linspace(X[fitted.labels_ == 0][0], X[fitted.labels_ == 1][0], 5000)
    prediction, probabilities = fitted.model_.predict(line), fitted.predict_proba(line)
    border = np.flatnonzero(np.diff(prediction.labels))[0]
    assert 0.5 <= prediction.confidence[border] < 0.52
    assert np.array_equal(probabilities.argmax(axis=1), prediction.labels)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_allclose(probabilities.max(axis=1), prediction.confidence)


@pytest.mark.parametrize("method", ["kmeans", "gmm", "latent_class"])
def test_it_is_about_the_share_of_rows_that_are_right(method):
    model = AutoCluster(method=method, k=2, scale="none").fit(pair(3000, 3)[0]).model_
    X, truth = pair(20_000, 3, seed=1)
    prediction = model.predict(X)
    right = prediction.labels == truth
    right = right if right.mean() > 0.5 else ~right
    for low, high in [(0.5, 0.7), (0.7, 0.9), (0.9, 1)]:
        among = (prediction.confidence > low) & (prediction.confidence <= high)
        assert prediction.confidence[among].mean() == pytest.approx(right[among].mean(), abs=0.05)


@pytest.mark.parametrize("method", ["kmeans", "gmm", "latent_class"])
def test_a_row_that_lacks_the_telling_column_is_unsure(method):
    model = AutoCluster(method=method, k=2, scale="none").fit(pair(2000, 6)[0]).model_
    lacking_first, lacking_last = model.predict(np.array([[np.nan, 0.3, 0.1], [0, 0.3, np.nan]])).confidence
    assert lacking_first < 0.6
    assert lacking_last > 0.99


def test_a_mixture_gives_the_posterior_of_the_stated_values():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal(size=(900, 3)) @ rng.normal(size=(3, 3)) + shift for shift in (0, 1)])
    fitted = AutoCluster(method="gmm", k=2).fit(X)
    gaussians, space = fitted.model_.assigner, fitted.model_.space
    rows = np.where(rng.random((40, 3)) < [0, 0.5, 0.5], np.nan, X[::45])
    for row, found in zip(rows, fitted.predict_proba(rows), strict=True):
        stated, scores = ~np.isnan(row), []
        for mean, whitener, offset in zip(
            gaussians.means, gaussians.whiteners, gaussians.offsets, strict=True
        ):
            covariance = np.linalg.inv(whitener @ whitener.T)[stated][:, stated]
            density = multivariate_normal(mean[stated], covariance).logpdf(
                space.rescale(row[None])[0, stated]
            )
            scores.append(density + offset - np.linalg.slogdet(whitener)[1])
        temperature = fitted.model_.reference.temperatures[np.argmax(scores)]
        np.testing.assert_allclose(found, softmax(np.array(scores) / temperature), atol=1e-6)


def test_a_row_with_no_cluster_has_no_confidence():
    fitted = AutoCluster(method="hdbscan").fit(pair(400, 12)[0])
    rows = np.array([[500, 0, 0], [np.nan] * 3, [0, 0, 0]])
    prediction = fitted.model_.predict(rows)
    assert prediction.labels[:2].tolist() == [-1, -1]
    assert np.isnan(prediction.confidence).tolist() == [True, True, False]
    assert fitted.predict_proba(rows).sum(axis=1) == pytest.approx([0, 0, 1])
    assert prediction.drift.shares[-1].cluster == -1


def test_numbers_that_skip_are_used_throughout():
    frame = pd.DataFrame(pair(200, 9)[0], columns=list("abc"))
    model = AutoCluster(k=2).fit(frame).model_
    before = model.predict(frame)
    after = model.model_copy(update={"gone": [0, 2]}).predict(frame)
    assert np.array_equal(after.labels, np.array([1, 3])[before.labels])
    assert np.array_equal(after.confidence, before.confidence)
    assert [share.cluster for share in after.drift.shares] == [1, 3]
