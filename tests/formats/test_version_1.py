"""What the first release stored opens whole. Its files in `version_1/` are never written again.

Each model has a CSV of new rows with the `label` and `length` that the release predicted for them.
`answers.json.gz` holds what the release answered over HTTP for the data in `redis/`.
"""

import gzip
import json
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from autok import Model
from autok.tables import read_table
from tests.service.calls import WAIT, ended, read
from tests.support import Stack

STORED = Path(__file__).parent / "version_1"
ANSWERS = json.loads(gzip.decompress((STORED / "answers.json.gz").read_bytes()))
MODELS = [
    "categories",
    "centres",
    "cosine",
    "gaussians",
    "logarithms",
    "projection",
    "rows",
    "rows_with_noise",
]


def assert_holds(answer, former):
    """Later versions may add fields, but change none."""
    if isinstance(former, dict):
        for name, value in former.items():
            assert_holds(answer[name], value)
    elif isinstance(former, list):
        for item, value in zip(answer, former, strict=True):
            assert_holds(item, value)
    else:
        assert answer == (pytest.approx(former) if isinstance(former, float) else former)


@pytest.mark.parametrize("name", MODELS)
def test_a_saved_model_predicts_as_it_did(name, tmp_path):
    rows = STORED / "models" / f"{name}.csv"
    expected = pl.read_csv(rows)
    model = Model.load(rows.with_suffix(".json"))
    model.save(tmp_path / "again.json")
    for opened in (model, Model.load(tmp_path / "again.json")):
        labels, distances = opened.predict(read_table(rows))
        assert labels.tolist() == expected["label"].to_list()
        np.testing.assert_allclose(distances, expected["length"].to_numpy(), rtol=1e-9)


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shutil.copytree(STORED / "redis", folder / "redis")
    with Stack(folder, concurrency=1) as stack:
        yield stack.http


@pytest.mark.parametrize("name", ["csv", "packed_csv", "parquet", "npy"])
def test_an_ended_job_keeps_its_result_rows_report_and_model(http, name):
    former = ANSWERS["jobs"][name]
    path = f"/jobs/{former['job']['id']}"
    assert_holds(http.get(path).json(), former["job"])
    assert http.get(f"{path}/rows").text == former["rows"]
    assert "<svg" in http.get(f"{path}/report").text
    assert_holds(http.post(f"{path}/predict", content=former["new_rows"]).json(), former["prediction"])
    model = Model.model_validate_json(http.get(f"{path}/model").content)
    assert (
        model.predict(model.encoder.read(former["new_rows"].encode())).labels.tolist()
        == (former["prediction"]["labels"])
    )


def test_a_canceled_job_stays_canceled(http):
    assert_holds(read(http, ANSWERS["canceled"]["id"]), ANSWERS["canceled"])


def test_a_waiting_job_runs(http):
    assert ANSWERS["waiting"]["status"] == "queued"
    assert ended(http, ANSWERS["waiting"]["id"])["result"]["sizes"] == [20, 20, 20]


def test_a_dataset_opens_and_can_be_clustered(http):
    former = ANSWERS["dataset"]
    assert_holds(read(http, former["id"], "/datasets"), former)
    job = http.post("/jobs", json={"dataset_id": former["id"], "k": 3}, headers=WAIT).json()
    assert len(job["result"]["labels"]) == former["n_rows"]


def test_a_comparison_keeps_its_result_and_report(http):
    former = ANSWERS["comparison"]
    assert_holds(read(http, former["id"], "/comparisons"), former)
    assert "<svg" in http.get(f"/comparisons/{former['id']}/report").text
