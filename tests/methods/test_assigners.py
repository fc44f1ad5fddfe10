"""Assigners agree with their definitions, in any batch, and refuse unsound models."""

import numpy as np
import pytest
from pydantic import ValidationError
from scipy.spatial.distance import cdist

from autok.core.assigners import Gaussians, Prototypes
from autok.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def assert_alike_in_any_batch(assigner, rows):
    rows = np.vstack([rows, np.full(rows.shape[1], 1e300), np.resize([-1e308, 1e308], rows.shape[1])])
    labels = assigner.assign(rows)
    assert (assigner.assign(rows[::-1])[::-1] == labels).all()
    assert [assigner.assign(row[None])[0] for row in rows[-40:]] == labels[-40:].tolist()
    assert assigner.assign(rows[:0]).shape == (0,)
    return labels[:-2]


@pytest.mark.parametrize(("count", "columns"), [(1, 1), (7, 3), (30, 100), (600, 2), (600, 8), (600, 40)])
@pytest.mark.parametrize("reach", [None, 1.5])
@pytest.mark.parametrize("spread", [0, 10])
def test_prototypes_give_the_nearest_and_the_first_of_a_tie(count, columns, reach, spread):
    rng = np.random.default_rng(0)
    groups = rng.integers(5, size=count + 2500)
    # Whole numbers make ties common and exact.
    points = (
        spread * rng.normal(size=(5, columns))[groups] + rng.normal(size=(len(groups), columns))
    ).round()
    reach = reach and reach * columns**0.4
    assigner = Prototypes(points=points[:count], clusters=groups[:count] - 1, reach=reach)
    distances = cdist(points[count:], assigner.points)
    expected = assigner.clusters[distances.argmin(axis=1)]
    expected[distances.min(axis=1) > (reach or np.inf)] = -1
    assert (assert_alike_in_any_batch(assigner, points[count:]) == expected).all()


@pytest.mark.parametrize("columns", [1, 4, 13])
@pytest.mark.parametrize("form", [np.triu, np.tril, np.asarray, lambda whiteners: whiteners[:, :, :2]])
def test_gaussians_give_the_likeliest_and_the_first_of_a_tie(columns, form):
    rng, twice = np.random.default_rng(0), np.arange(12) % 6
    means, offsets = 2 * rng.normal(size=(6, columns))[twice], rng.normal(size=6)[twice]
    whiteners = form(rng.normal(size=(6, columns, columns)))[twice]
    assigner = Gaussians(means=means, whiteners=whiteners, offsets=offsets, clusters=np.arange(12))
    rows = 2 * rng.normal(size=(1001, columns))
    densities = offsets[:6, None] - (((rows - means[:6, None]) @ whiteners[:6]) ** 2).sum(axis=2) / 2
    assert (assert_alike_in_any_batch(assigner, rows) == densities.argmax(axis=0)).all()


GAUSSIAN = {"means": [[0, 0]], "whiteners": [[[1, 0], [0, 1]]], "offsets": [0], "clusters": [0]}


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        (Prototypes, {"points": [[0], [1]], "clusters": [0]}),
        (Prototypes, {"points": [0, 1], "clusters": [0, 1]}),
        (Prototypes, {"points": [], "clusters": []}),
        (Prototypes, {"points": [[0]], "clusters": [-2]}),
        (Prototypes, {"points": [[None]], "clusters": [0]}),
        (Gaussians, GAUSSIAN | {"whiteners": [[[1]]]}),
        (Gaussians, GAUSSIAN | {"offsets": [0, 0]}),
    ],
)
def test_an_unsound_model_is_refused(kind, fields):
    with pytest.raises(ValidationError):
        kind.model_validate(fields)


@pytest.mark.parametrize("assigner", [Prototypes(points=[[0, 0]], clusters=[0]), Gaussians(**GAUSSIAN)])
def test_rows_of_another_width_are_refused(assigner):
    with pytest.raises(InputError, match="2 columns"):
        assigner.assign(np.zeros((1, 3)))
