"""Odd cells in new rows, large batches, and the same answer by the command."""

import json
import tracemalloc

import numpy as np
import polars as pl
import pytest

from autok import AutoCluster, InputError, Model, Prediction, PredictionWarning
from autok.prediction import predictor
from tests.prediction.samples import VERSION_1, customers
from tests.support.command import autok


def with_words(rows, words):
    spend = pl.when(pl.int_range(pl.len()) < words).then(pl.lit("REDACTED")).otherwise(pl.col("spend"))
    return customers(rows, 1).with_columns(spend=spend)


@pytest.mark.parametrize(("rows", "words"), [(1, 1), (50, 50), (50, 30)])
def test_a_number_column_of_mostly_words_is_refused(model, rows, words):
    with pytest.raises(InputError, match="'spend' as numbers, but it is mostly words: 'REDACTED'") as raised:
        model.predict(with_words(rows, words))
    assert (raised.value.column, raised.value.row) == ("spend", 1)


def test_a_model_of_version_1_refuses_words_too():
    model = Model.load(VERSION_1 / "centres.json")
    name = model.encoder.names[model.encoder.positions[0]]
    with pytest.raises(InputError, match="mostly words"):
        model.predict(pl.read_csv(VERSION_1 / "centres.csv").with_columns(pl.lit("REDACTED").alias(name)))


def test_words_that_training_had_as_often_are_no_error():
    frame = with_words(200, 130)
    fitted = AutoCluster(method="kmeans", k=2, roles={"spend": "number"}, columns=["spend", "age"]).fit(frame)
    with pytest.warns(PredictionWarning, match="counts as missing"):
        assert np.array_equal(fitted.predict(frame), fitted.labels_)


def test_a_few_odd_cells_get_notes(model):
    rows = with_words(200, 1).to_dicts()
    rows[1]["plan"], rows[2] = "platinum", dict.fromkeys(rows[2])
    with pytest.warns(PredictionWarning) as warned:
        prediction = model.predict(rows)
    assert [(note.code, note.column) for note in prediction.notes] == [
        ("stray_text", "spend"),
        ("rows_unusable", None),
        ("missing_imputed", "spend"),
        ("unseen_category", "plan"),
    ]
    assert len(warned) == 2
    again = Prediction.from_json(json.loads(prediction.to_json()))
    assert (again.notes, again.drift) == (prediction.notes, prediction.drift)
    np.testing.assert_array_equal(again.confidence, prediction.confidence)


@pytest.mark.filterwarnings("ignore::autok.PredictionWarning")
def test_chunks_change_nothing(model, monkeypatch):
    values = customers(500, 1).with_columns(pl.when(pl.col("age") > 25).then(pl.all()))
    values = values.with_columns(pl.when(pl.col("visits") > 0).then("spend"))
    whole = model.predict(values)
    monkeypatch.setattr(predictor, "_CHUNK_CELLS", 100)
    chunked = model.model_copy().predict(values)
    assert (whole.labels < 0).any()
    assert np.array_equal(whole.labels, chunked.labels)
    np.testing.assert_allclose([whole.distances, whole.confidence], [chunked.distances, chunked.confidence])


def test_categories_are_never_expanded_for_all_rows_at_once():
    codes = np.random.default_rng(0).integers(50, size=(20_000, 40))
    roles = dict.fromkeys(range(40), "category")
    wide = AutoCluster(method="kmeans", k=2, columns=list(roles), roles=roles).fit(codes[:400]).model_
    tracemalloc.start()
    wide.drift(codes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(codes) * wide.space.width / 2


def test_the_command_warns_and_keeps_the_ids(model, tmp_path):
    model.save(tmp_path / "model.json")
    batch = customers(40, 1).with_columns(pl.col("spend") * 100, id=pl.format("00{}", pl.int_range(pl.len())))
    batch.write_csv(tmp_path / "new.csv")
    ran = autok(
        "predict", tmp_path / "model.json", tmp_path / "new.csv", "-o", tmp_path / "out.csv", "--json"
    )
    assert "Warning: 'spend' has drifted" in ran.stderr
    assert json.loads(ran.stdout)["drift"]["columns"] == ["spend"]
    assert pl.read_csv(tmp_path / "out.csv", infer_schema=False)["id"].equals(batch["id"])
