"""Datasets, and what a finished job offers: rows, predictions, its model and its report."""

import io
from functools import partial

import numpy as np
import polars as pl
import pytest

from autok import Model
from tests.service.calls import CSV, WAIT, problem, read, run
from tests.support import blobs

TABLE = pl.read_csv(CSV).with_columns(code=pl.format("00{}", pl.int_range(pl.len())))
FILE = TABLE.write_csv().encode()


@pytest.fixture(scope="module")
def job(service):
    return run(service.http, FILE, method="kmeans")


def test_a_dataset_shows_how_it_was_read_and_serves_many_jobs(http):
    answer = http.post("/datasets", files={"file": FILE})
    dataset = answer.json()
    assert (answer.status_code, dataset["n_rows"]) == (201, 150)
    assert [column["name"] for column in dataset["columns"]] == TABLE.columns
    assert http.get(answer.headers["location"]).json() == dataset
    for k in (2, 3):
        job = http.post("/jobs", json={"dataset_id": dataset["id"], "method": "kmeans", "k": k}, headers=WAIT)
        assert job.json()["result"]["k"] == k
    assert http.get(answer.headers["location"]).json()["expires_at"] > dataset["expires_at"]
    refused = http.post("/jobs", json={"dataset_id": dataset["id"], "decimal": ","})
    assert problem(refused, 422)["field"] == "decimal"
    assert problem(http.post("/datasets?k=3", content=FILE), 422)["field"] == "k"


def test_a_job_keeps_a_deleted_dataset_for_itself_alone(http):
    dataset_id = http.post("/datasets", content=FILE).json()["id"]
    job_id = http.post("/jobs", json={"dataset_id": dataset_id, "method": "kmeans"}, headers=WAIT).json()[
        "id"
    ]
    assert http.delete(f"/datasets/{dataset_id}").status_code == 204
    problem(http.get(f"/datasets/{dataset_id}"), 404)
    problem(http.post("/jobs", json={"dataset_id": dataset_id}), 404)
    assert pl.read_csv(http.get(f"/jobs/{job_id}/rows").content).height == 150


def test_a_jobs_own_data_can_be_used_again(http, job):
    assert http.get(f"/datasets/{job['dataset_id']}").json()["n_rows"] == 150
    again = http.post("/jobs", json={"dataset_id": job["dataset_id"], **job["spec"]}, headers=WAIT).json()
    assert again["result"]["labels"] == job["result"]["labels"]


@pytest.mark.parametrize(
    ("format", "reader"),
    [
        ("csv", lambda file: pl.read_csv(file, infer_schema=False)),
        ("parquet", pl.read_parquet),
        ("xlsx", partial(pl.read_excel, engine="openpyxl")),
    ],
)
def test_rows_come_back_as_typed_with_their_clusters(http, job, format, reader):
    rows = reader(io.BytesIO(http.get(f"/jobs/{job['id']}/rows", params={"format": format}).content))
    assert rows["code"].to_list() == TABLE["code"].to_list()
    assert rows["cluster"].cast(int).to_list() == job["result"]["labels"]


def test_predicting_the_training_rows_gives_their_labels(http, job):
    shuffled = TABLE.select(TABLE.columns[::-1])
    forms = [
        {"content": FILE},
        {"files": {"file": shuffled.write_csv().encode()}},
        {"json": {"data": shuffled.to_dicts()}},
        {"json": {"dataset_id": job["dataset_id"]}},
    ]
    distances = pl.read_csv(http.get(f"/jobs/{job['id']}/rows").content)["distance"].to_list()
    for form in forms:
        prediction = http.post(f"/jobs/{job['id']}/predict", **form).json()
        assert prediction["labels"] == job["result"]["labels"]
        assert prediction["distances"] == pytest.approx(distances)


def test_predicting_single_rows(http, job):
    def predict(row):
        return http.post(f"/jobs/{job['id']}/predict", json={"data": [row]})

    row = TABLE.row(1, named=True)
    for _ in range(2):  # the second finds the model loaded
        assert predict(row).json()["labels"] == [job["result"]["labels"][1]]
    empty = predict(dict.fromkeys(row)).json()
    assert (empty["labels"], empty["distances"], empty["confidence"]) == ([-1], [None], [None])
    del row["x2"]
    assert problem(predict(row), 422)["column"] == "x2"


def test_a_deleted_job_no_longer_predicts(http):
    job_id = run(http, method="kmeans")["id"]
    assert http.post(f"/jobs/{job_id}/predict", content=CSV).status_code == 200
    http.delete(f"/jobs/{job_id}")
    problem(http.post(f"/jobs/{job_id}/predict", content=CSV), 404)


def test_the_model_predicts_offline(http, job):
    model = Model.model_validate_json(http.get(f"/jobs/{job['id']}/model").content)
    assert model.predict(TABLE).labels.tolist() == job["result"]["labels"]


def test_the_report_is_served_under_a_strict_policy(http, job):
    answer = http.get(f"/jobs/{job['id']}/report")
    assert "<svg" in answer.text
    assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert answer.headers["x-content-type-options"] == "nosniff"


def test_a_table_and_labels_of_many_chunks(http):
    values, truth = blobs(600_000, 2, 3)
    file = io.BytesIO()
    pl.DataFrame(values, schema=["a", "b"]).write_parquet(file)
    dataset_id = http.post("/datasets", files={"file": file.getvalue()}).json()["id"]
    job = http.post("/jobs", json={"dataset_id": dataset_id, "method": "kmeans", "k": 3}, headers=WAIT).json()
    labels = job["result"]["labels"]
    assert len(set(zip(labels, truth, strict=True))) == 3
    assert read(http, job["id"])["result"]["labels"] == labels
    assert http.post(f"/jobs/{job['id']}/predict", content=file.getvalue()).json()["labels"] == labels
    rows = pl.read_parquet(http.get(f"/jobs/{job['id']}/rows?format=parquet").content)
    assert rows["cluster"].to_list() == labels
    assert np.array_equal(rows.select("a", "b").to_numpy(), values)
    http.delete(f"/jobs/{job['id']}")
    http.delete(f"/datasets/{dataset_id}")


def test_an_option_for_files_is_refused_beside_json_rows(http):
    answer = http.post("/jobs", json={"data": [[1, 2], [3, 4]], "sheet": "Q1"})
    assert problem(answer, 422)["field"] == "sheet"
