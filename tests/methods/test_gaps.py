"""How a search fills gaps, and how a model labels a row that has some."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

from autok import AutoCluster
from autok.core.assigners import Gaussians, LatentClasses, Prototypes
from autok.core.assignment import assign_rows
from autok.errors import InputError
from autok.model import Model
from autok.preprocess.layout import Layout
from autok.preprocess.missing import HotDeck
from autok.preprocess.sampling import row_keys
from autok.preprocess.scaling import Space

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def with_gaps(rows, share=0.15):
    gaps = np.random.default_rng(1).random(rows.shape) < share
    return np.where(gaps & ~gaps.all(axis=1, keepdims=True), np.nan, rows)


def filled(values, categories=()):
    deck = HotDeck.fit(values, np.isin(np.arange(values.shape[1]), categories))
    return deck.fill(values, row_keys(values, 0), values)


@pytest.mark.parametrize(
    "centres",
    [
        [[0, 0], [12, 24], [24, 12], [36, 36]],
        [[0, 0, 0], [12, 12, 0], [12, 0, 12], [0, 12, 12]],  # any two of these columns are independent
    ],
)
def test_donors_are_chosen_by_the_columns_that_matter(centres):
    rng, width = np.random.default_rng(0), len(centres[0])
    rows = rng.normal(size=(800, 20))
    rows[:, :width] += np.tile(centres, (200, 1))
    gapped = with_gaps(rows)
    complete = filled(gapped)
    assert cdist(complete[:, :width], centres).min(axis=1).max() < 6
    assert (complete == gapped)[~np.isnan(gapped)].all()
    assert complete[:, -1][np.isnan(gapped[:, -1])].std() == pytest.approx(1, abs=0.25)


def test_equally_near_donors_are_drawn_by_lot():
    rng = np.random.default_rng(0)
    group = rng.integers(3, size=1500)
    gapped = with_gaps(np.column_stack([group, (group + 1) % 3, rng.normal(size=(1500, 2))]))
    complete = filled(gapped, categories=[0, 1])
    assert (complete[:, 1] == (complete[:, 0] + 1) % 3).all()
    taken = complete[np.isnan(gapped[:, 2]), 2]
    assert len(np.unique(taken)) > 0.7 * len(taken)


def test_a_column_that_no_donor_states_is_still_filled():
    assert np.isfinite(filled(np.array([[1, np.nan, 5], [2, np.nan, np.nan]]))).all()


def space_of(width, **parts):
    return Space(**{"shift": np.zeros(width), "factor": np.ones(width)} | parts)


def assign(rows, space, assigner):
    """Also checks that each row gets the same label when it comes alone."""

    def run(part):
        gapped = np.isnan(part).any(axis=1)
        return assign_rows(
            part, gapped if gapped.any() else None, Layout((0,) * part.shape[1]), space, assigner
        )

    points, labels = run(rows)
    assert np.isfinite(points).all()
    assert [run(row[None])[1][0] for row in rows[:60]] == labels[:60].tolist()
    return points, labels


def test_prototypes_go_by_the_stated_values():
    rng = np.random.default_rng(0)
    rows, centres = with_gaps(rng.normal(size=(500, 5)), 0.3), rng.normal(size=(9, 5))
    expected = np.nansum((rows[:, None] - centres) ** 2, axis=2).argmin(axis=1)
    assert (assign(rows, space_of(5), Prototypes.of_centres(centres))[1] == expected).all()


@pytest.mark.parametrize("unused", [0, 2])
def test_gaussians_go_by_the_marginal_density(unused):
    rng = np.random.default_rng(0)
    means, whiteners, priors = rng.normal(size=(5, 4)), rng.normal(size=(5, 4, 4)), rng.normal(size=5)
    covariances = np.linalg.inv(whiteners @ whiteners.transpose(0, 2, 1))
    gaussians = Gaussians.of_components(means, whiteners, priors + np.linalg.slogdet(whiteners)[1])
    rows = np.hstack([with_gaps(2 * rng.normal(size=(150, 4)), 0.3), np.full((150, unused), np.nan)])
    space = space_of(4 + unused, factor=np.arange(4 + unused) < 4, projection=np.eye(4 + unused, 4))
    for row, point, label in zip(rows[:, :4], *assign(rows, space, gaussians), strict=True):
        has = ~np.isnan(row)
        parts = means[:, has], covariances[:, has][:, :, has]
        densities = [multivariate_normal.logpdf(row[has], *each) for each in zip(*parts, strict=True)]
        assert label == (priors + densities).argmax()
        pull = np.linalg.solve(parts[1][label], row[has] - parts[0][label])
        assert point == pytest.approx(means[label] + covariances[label][:, has] @ pull)


def test_gaussians_on_principal_axes_are_not_swayed_by_columns_that_hardly_load():
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    axes = np.linalg.qr(np.vstack([rng.normal(size=(6, 2)), 1e-3 * rng.normal(size=(30, 2))]))[0]
    means = np.array([[0.0, 0], [25, 0]])
    gaussians = Gaussians.of_components(means, np.array([np.eye(2), np.eye(2) / 2]), np.log([1, 1 / 4]))
    rows = with_gaps(means[truth] @ axes.T + rng.normal(size=(400, 36)), 0.1)
    assert (assign(rows, space_of(36, projection=axes), gaussians)[1] == truth).all()


def test_under_the_cosine_metric_a_row_goes_by_the_angle_of_its_stated_values():
    directions = np.array([[3.0, 1, 1], [1, 3, 2]])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    space = space_of(3, shift=np.full(3, 0.4), factor=[1, 2, 3], unit_length=True)
    centres = space.transform(directions)
    points, labels = assign(
        np.array([[np.nan, 50, 50], [np.nan, 0.3, 0.2]]), space, Prototypes.of_centres(centres)
    )
    assert labels.tolist() == [0, 1]
    assert points == pytest.approx(centres)


def test_a_row_is_noise_by_its_stated_values_and_never_by_a_gap():
    prototypes = Prototypes(points=[[0, 0], [9, 9], [0.3, 40]], clusters=[0, 1, -1], reach=2)
    rows = np.array([[0.3, np.nan], [np.nan, 8], [20, np.nan], [np.nan, 40]])
    assert assign(rows, space_of(2), prototypes)[1].tolist() == [0, 1, -1, -1]


def test_many_prototypes_all_give_their_cluster():
    rng = np.random.default_rng(0)
    clusters = np.append(np.zeros(2000, int), 1)
    prototypes = Prototypes(points=rng.normal(size=(2001, 3)) + 20 * clusters[:, None], clusters=clusters)
    truth = np.arange(2400) % 2
    assert (
        assign(with_gaps(rng.normal(size=(2400, 3)) + 20 * truth[:, None]), space_of(3), prototypes)[1]
        == truth
    ).all()


def test_latent_classes_sum_over_the_stated_cells():
    rng = np.random.default_rng(0)
    (centres, squares, slopes, intercepts), priors = rng.normal(size=(4, 4, 5)), rng.normal(size=4)
    classes = LatentClasses(
        centres=centres,
        priors=priors,
        terms=np.stack([squares, slopes, intercepts], axis=1),
        clusters=np.arange(4),
    )
    rows = with_gaps(rng.normal(size=(200, 5)))
    expected = (
        priors + np.nansum(rows[:, None] ** 2 * squares + rows[:, None] * slopes + intercepts, axis=2)
    ).argmax(axis=1)
    assert (assign(rows, space_of(5), classes)[1] == expected).all()


@pytest.mark.parametrize(
    "damage",
    [
        {"shift": [None, 0]},
        {"factor": [1]},
        {"projection": [[1], [0]]},
        {"projection": [[1, None], [0, 1]]},
        {"log_columns": [-1], "log_knees": [1]},
        {"log_columns": [0], "log_knees": [0]},
        {"ranks": [{"column": 0, "knots": [0, None], "ranks": [0, 1]}]},
    ],
)
def test_a_model_file_with_a_damaged_space_is_refused(damage, tmp_path):
    model = AutoCluster(method="kmeans", k=2).fit(np.random.default_rng(0).normal(size=(40, 2))).model_
    stored = json.loads(model.model_dump_json())
    (path := tmp_path / "model.json").write_text(json.dumps(stored | {"space": stored["space"] | damage}))
    with pytest.raises(InputError, match="not a model"):
        Model.load(path)
