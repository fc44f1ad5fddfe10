"""Vectorised kernels against plain NumPy, at sizes on both sides of their tiles."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from autok.algorithms.covariances import weighted_scatters, whitened_gaps
from autok.algorithms.em import posterior_of
from autok.numeric.nearest.neighbours import nearest_neighbours
from autok.numeric.nearest.stated import Marginals
from autok.preprocess.layout import Layout

SHAPES = [(3, 1), (16, 2), (33, 5), (301, 18)]
shapes = pytest.mark.parametrize(("rows", "width"), SHAPES)
precisions = pytest.mark.parametrize("dtype", [np.float32, np.float64])


@shapes
@precisions
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("form", [np.triu, np.tril, lambda whole: whole[:, :, :3]])
def test_whitened_gaps(rows, width, dtype, count, form):
    rng = np.random.default_rng(rows)
    points, means = rng.normal(size=(rows, width)).astype(dtype), rng.normal(size=(3, width))
    whiteners = form(rng.normal(size=(count, width, width)))
    expected = (((points - means[:, None]) @ whiteners) ** 2).sum(axis=2)
    np.testing.assert_allclose(whitened_gaps(points.T.copy(), means, whiteners), expected, 1e-4, 1e-5)


@shapes
@precisions
def test_scatters_of_few_rows_and_of_many(rows, width, dtype):
    rng = np.random.default_rng(rows)
    points = rng.normal(5, size=(rows, width)).astype(dtype)
    shares = (rng.random((3, rows)) * (rng.random((3, rows)) < [[0.1], [0.7], [1]])).astype(np.float32)
    shares[:, -1] = 1
    weights, means, scatters = weighted_scatters(points.T.copy(), shares, True)
    np.testing.assert_allclose(weights, shares.sum(axis=1), 1e-5)
    np.testing.assert_allclose(means, shares @ points / weights[:, None], 1e-5)
    centred = points - means[:, None]
    np.testing.assert_allclose(scatters, np.einsum("kr,kri,krj->kij", shares, centred, centred), 1e-4, 1e-4)
    np.testing.assert_allclose(
        weighted_scatters(points.T.copy(), shares, False)[2], scatters * np.eye(width), 1e-4
    )


@pytest.mark.parametrize("components", [1, 2, 50, 1000])
def test_the_likelihood_of_a_mixture(components):
    scores = np.random.default_rng(0).normal(0, 0.3, (components, 70)).astype(np.float32)
    expected = logsumexp(scores, axis=0).mean()
    assert posterior_of(scores, np.ones(70, np.float32)).likelihood / 70 == pytest.approx(expected, abs=1e-4)


@shapes
def test_the_likeliest_class_goes_by_stated_cells(rows, width):
    rng = np.random.default_rng(rows)
    cells = np.where(rng.random((rows, width)) < 0.3, np.nan, rng.normal(size=(rows, width)))
    model, x = Marginals(rng.normal(size=5), *rng.normal(size=(3, width, 5))), cells[:, :, None]
    scores = model.priors + np.nansum(model.squares * x * x + model.slopes * x + model.intercepts, axis=1)
    assert model.likeliest(cells).tolist() == scores.argmax(axis=1).tolist()


@pytest.mark.parametrize(("rows", "width"), [*SHAPES, (1200, 3)])
def test_neighbours_are_the_nearest_rows(rows, width):
    points = np.random.default_rng(rows).normal(size=(rows, width))
    distances, found = cdist(points, points), nearest_neighbours(points, 7)
    np.testing.assert_allclose(
        np.take_along_axis(distances, found.indices, 1), np.sort(distances)[:, 1:8], 1e-4
    )


def test_codes_become_indicators():
    values = np.array([[1, 0.5, 2], [2, np.nan, np.nan]])
    expected = [[0, 1, 0.5, 0, 0, 1], [0, 0, np.nan, np.nan, np.nan, np.nan]]
    np.testing.assert_array_equal(Layout((2, 0, 3)).features(values), expected)
