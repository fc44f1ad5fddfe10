"""SQL gives the labels that `predict` gives, for every kind of model, in real databases."""

from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import sqlglot

from autok import Model, Spec
from autok.core.assigners import Gaussians, LatentClasses, Prototypes
from autok.pipeline import cluster
from autok.preprocess.scaling import Ranks, Space, fit_space
from autok.sql.engines import ENGINES
from autok.tables import as_table, prepare

VERSION_1 = sorted((Path(__file__).parents[1] / "formats/version_1/models").glob("*.json"))
ANSWERS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
NUMBERS = ["spend", "age", "score"]
MIXED = [*NUMBERS, "plan", "member", "opinion", "lat", "lon"]
K = 5

pytestmark = pytest.mark.filterwarnings("ignore::autok.PredictionWarning")


def customers(rows, seed, gaps=0.12):
    """Groups that overlap, so that many rows lie near a border. Only seeds above 0 have unseen levels."""
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=rows)
    plans = np.array(["basic", "gold", "O'Neil", "trial"] if seed else ["basic", "gold", "O'Neil"])
    answers = np.array([*ANSWERS, "Slightly agree", "Don't know"] if seed else ANSWERS)
    columns = {
        "spend": np.exp(rng.normal(3 + group, 0.7)),
        "age": np.where(rng.random(rows) < gaps / 3, -999, rng.normal(30 + 12 * group, 6).astype(np.int64)),
        "score": rng.normal(2 * (group == 1), 1),
        "plan": plans[np.where(rng.random(rows) < 0.6, group, rng.integers(len(plans), size=rows))],
        "member": rng.random(rows) < 0.2 + 0.3 * group,
        "opinion": answers[(group + rng.integers(3 + 2 * bool(seed), size=rows))],
        "lat": rng.normal(20 * group - 10, 8),
        "lon": (rng.normal(150 + 25 * group, 12) + 180) % 360 - 180,
    }
    return pl.DataFrame(
        pl.Series(name, values).scatter(np.flatnonzero(rng.random(rows) < gaps), None)
        for name, values in columns.items()
    )


def assert_agrees(database, model, frame):
    expected = model.predict(frame).labels
    assert len(set(expected.tolist()) - {-1}) > 1
    assert np.mean(np.array(database.labels(model, frame)) == expected) >= 0.999


@cache
def built(kind, steps):
    """A model with random parts, which reaches combinations that fitting seldom gives."""
    rng = np.random.default_rng(0)
    spec = Spec(columns=MIXED if "mixed" in steps else NUMBERS)
    encoder, features = prepare(as_table(customers(300, 0)), spec)
    cells = features.layout.expand(features.values[~features.incomplete])
    width = cells.shape[1]
    space = Space(shift=np.zeros(width), factor=np.ones(width), unit_length="cosine" in steps)
    if "skew" in steps:
        ranks = Ranks(column=1, knots=np.array([20.0, 30, 45, 60]), ranks=np.array([0, 0.4, 0.7, 1]))
        space = space.with_logs(np.array([0]), np.array([5.0])).model_copy(update={"ranks": [ranks]})
    space = fit_space(cells, features.layout, "standard", space)
    if "unused" in steps:
        space = space.with_scaling(space.shift, space.factor * (np.arange(width) != 2))
    scaled = space.rescale(cells)[:K]
    if "projected" in steps or "turned" in steps:
        axes = np.linalg.qr(rng.normal(size=(width, width)))[0]
        space = space.model_copy(update={"projection": axes[:, : 2 if "projected" in steps else width]})
    points, clusters = space.transform(cells), np.arange(K)
    diagonal = np.eye(space.width) * rng.uniform(0.7, 1.5, (K, 1, space.width))
    full = diagonal + np.triu(rng.normal(0, 0.3, diagonal.shape), 1)
    squares = -rng.uniform(0.3, 1, scaled.shape) * (space.factor != 0)
    terms = np.stack([squares, -2 * squares * scaled, squares * scaled**2], axis=1)
    assigner = {
        "centres": Prototypes.of_centres(points[:K]),
        "noise": Prototypes(points=points[:30], clusters=np.arange(30) % (K + 1) - 1, reach=space.width**0.4),
        "full": Gaussians.of_components(points[:K], full, rng.normal(size=K)),
        "diagonal": Gaussians.of_components(points[:K], diagonal, rng.normal(size=K)),
        "classes": LatentClasses(
            centres=points[:K], priors=rng.normal(size=K), terms=terms, clusters=clusters
        ),
    }[kind]
    return Model(encoder=encoder, space=space, assigner=assigner, means=points[:K], gone=[0, 3])


@pytest.mark.parametrize("kind", ["centres", "noise", "full", "diagonal", "classes"])
@pytest.mark.parametrize("steps", ["mixed skew", "skew unused", "mixed projected", "turned", "cosine"])
def test_every_assigner_agrees_in_every_space(database, kind, steps):
    assert_agrees(database, built(kind, steps), customers(400, 1))


@cache
def fitted(method, scale):
    return cluster(
        as_table(customers(400, 0)), Spec(method=method, scale=scale, columns=MIXED, k_min=2)
    ).model


@pytest.mark.parametrize(
    ("method", "scale"),
    [("auto", "auto"), ("kmeans", "none"), ("gmm", "robust"), ("latent_class", "auto"), ("ward", "minmax")],
)
def test_a_fitted_model_agrees(database, method, scale):
    assert_agrees(database, fitted(method, scale), customers(400, 1))


@pytest.mark.parametrize("path", VERSION_1, ids=lambda path: path.stem)
def test_a_model_of_the_first_release_gives_the_labels_that_it_gave(database, path):
    rows = pl.read_csv(path.with_suffix(".csv"))
    assert database.labels(Model.load(path), rows) == rows["label"].to_list()


@pytest.mark.parametrize("kind", ["noise", "full", "classes"])
@pytest.mark.parametrize("steps", ["skew unused", "cosine"])
def test_extreme_values_stop_no_query(database, kind, steps):
    extremes = [0.0, 5e-324, -1e-200, 1e-30, 1e9, None, float("nan")]
    frame = pl.DataFrame([(a, b, 1.0) for a in extremes for b in extremes], NUMBERS, orient="row")
    model = built(kind, steps)
    assert database.labels(model, frame) == model.predict(frame).labels.tolist()
    assert None not in database.labels(model, frame.with_columns(spend=1.7e308, age=-1e200))


@pytest.mark.parametrize("dialect", sorted(set(ENGINES) - {"duckdb", "postgres", "sqlite"}))
def test_a_warehouse_gets_one_select_in_its_dialect(dialect):
    for model in [built("noise", "mixed skew"), built("full", "turned"), built("centres", "cosine")]:
        sql = model.to_sql("a.b", dialect)
        (select,) = sqlglot.parse(sql, dialect)
        assert isinstance(select, sqlglot.exp.Select)
        assert select.named_selects == ["*", "cluster"]
