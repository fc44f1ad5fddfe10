"""Drift fires on a real change, names its columns, and is quiet otherwise."""

import json

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_array

from autok import AutoCluster, Model, PredictionWarning
from autok.prediction import predictor
from benchmarks import drift as generated
from tests.prediction.samples import VERSION_1, customers


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        (pl.col("spend") * 100, 3),
        (pl.col("spend") / 100, 10),
        (pl.col("age") + 5, 500),
        ((pl.col("age") - 45) * 2 + 45, 500),
        (pl.col("plan").replace("gold", "Gold plan"), 200),
        (pl.col("plan").replace({"gold": "basic", "basic": "gold"}), 50),
        (pl.when(pl.col("age") > 45).then("visits"), 50),
    ],
)
def test_the_column_that_changed_is_named(model, change, rows):
    batch, name = customers(rows, 1).with_columns(change), change.meta.output_name()
    with pytest.warns(PredictionWarning) as warned:
        prediction = model.predict(batch)
    assert (prediction.drift.drifted, prediction.drift.columns) == (True, [name])
    assert prediction.drift == model.drift(batch)
    assert str(warned[0].message).startswith(f"'{name}' has drifted")
    assert warned[0].filename == __file__


def test_a_trivial_change_in_a_large_batch_is_not_drift(model):
    batch = customers(200_000, 1).with_columns(
        pl.col("age") + 0.5, pl.col("spend") * 1.02, pl.col("visits") + 0.001
    )
    drift = model.drift(batch)
    assert not drift.drifted
    for each in drift.shares:
        assert each.share == pytest.approx(each.training_share, abs=0.03)


@pytest.mark.parametrize("make", [generated.blobs, generated.heavy_tails, generated.wide, generated.mixed])
def test_fresh_rows_seldom_drift(make):
    rng, fired = np.random.default_rng(0), []
    for rows in [20, 100, 1000] * 4:
        fitted = generated.fit(make, rng, rows)
        fired += [fitted.drift(make(rng, size)).drifted for size in [1, 2, 5, 30, 300] * 3 + [3000]]
    assert np.mean(fired) < 0.01


def term_counts(rows, shares, seed):
    """Documents on three subjects, which have the given `shares`."""
    subjects, rng = np.random.default_rng(0).dirichlet(np.full(1500, 0.05), 3), np.random.default_rng(seed)
    return csr_array(rng.multinomial(20, subjects[rng.choice(3, rows, p=shares)]))


@pytest.mark.parametrize("rows", [60, 600])
def test_an_embedding_drifts_as_one(rows, monkeypatch):
    fitted = AutoCluster(method="kmeans", k=3).fit(term_counts(rows, [1 / 3] * 3, 1)).model_
    for size in (1, 50, 3000):
        assert not fitted.drift(term_counts(size, [1 / 3] * 3, 2)).drifted
    batch = term_counts(500, [0, 0, 1], 3)
    whole = fitted.drift(batch)
    assert whole.columns == ["matrix"]
    monkeypatch.setattr(predictor, "_CHUNK_CELLS", 10_000)
    assert fitted.model_copy().drift(batch) == whole


def test_a_users_own_embedding_gets_one_warning():
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(4, 128))

    def vectors(rows, among):
        found = topics[rng.choice(among, rows)] + rng.normal(size=(rows, 128))
        return found / np.linalg.norm(found, axis=1, keepdims=True)

    fitted = AutoCluster().fit(vectors(300, [0, 1, 2])).model_
    assert not fitted.drift(vectors(1000, [0, 1, 2])).drifted
    with pytest.warns(PredictionWarning) as warned:
        assert fitted.predict(vectors(50, [3])).drift.drifted
    assert len(warned) == 1


def test_the_reference_holds_nobodys_value():
    X = np.random.default_rng(0).lognormal(size=(400, 3))
    X[:, 2] = np.where(np.arange(400) < 3, 1e4 * X[:, 2], 0)

    def edges(values):
        reference = AutoCluster(method="kmeans", k=2).fit(values).model_.reference
        return [histogram.edges for histogram in reference.histograms]

    assert not np.isin(np.concatenate(edges(X)), X).any()
    assert edges(np.where(X.max(axis=0) == X, 7 * X, X)) == edges(X)


def test_the_reference_ignores_the_order_of_rows():
    frame = customers(12_000, 0)
    first, second = (AutoCluster(method="kmeans", k=3).fit(f).model_ for f in (frame, frame.reverse()))
    assert first.reference.histograms == second.reference.histograms


@pytest.mark.parametrize("path", sorted(VERSION_1.glob("*.json")), ids=lambda path: path.stem)
def test_a_model_of_version_1_says_how_little_it_knows(path):
    model = Model.load(path)
    answer = json.loads(model.predict(model.encoder.read(path.with_suffix(".csv"))).to_json())
    assert (answer["drift"]["drifted"], answer["drift"]["fully_checked"]) == (False, False)
    assert {share["training_share"] for share in answer["drift"]["shares"]} == {None}
    assert "drift_partly_checked" in [note["code"] for note in answer["notes"]]
    assert [each is None for each in answer["confidence"]] == [label < 0 for label in answer["labels"]]


def test_a_model_of_version_1_notices_other_units():
    model = Model.load(VERSION_1 / "centres.json")
    name = model.encoder.names[model.encoder.positions[0]]
    batch = pl.read_csv(VERSION_1 / "centres.csv").with_columns(pl.col(name) * 100)
    assert model.drift(batch).columns == [name]
