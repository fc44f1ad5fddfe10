"""Submitting, reading, listing, following and deleting jobs."""

import gzip
import json
from datetime import datetime, timedelta

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from autok import pipeline
from autok.registry import METHODS
from autok.spec import Spec
from autok.tables import read_table
from autok_service.api.http.schemas import Job
from tests.service.calls import CSV, HOUR_LONG, WAIT, ended, problem, read, run, submit, wait_until_running
from tests.support import blobs, blobs_csv

ROWS = [[float(cell) for cell in line.split(",")] for line in CSV.decode().splitlines()[1:]]
OBJECTS = [{f"x{column}": cell for column, cell in enumerate(row)} for row in ROWS]
SPEC = {"method": "kmeans", "k_max": 5}
PART = b'--x\r\nContent-Disposition: form-data; name="%b"\r\n\r\n%b\r\n'
CUT_SHORT = PART % (b"file", CSV) + PART % (b"spec", b'{"k": 2')
FORMS = {
    "arrays": {"json": {"data": ROWS, **SPEC}},
    "objects": {"json": {"data": OBJECTS, **SPEC}},
    "JSON with no content type": {"content": json.dumps({"data": ROWS, **SPEC})},
    "a JSON file": {"json": OBJECTS, "params": SPEC},
    "multipart": {"files": {"file": CSV}, "data": {"spec": json.dumps(SPEC)}},
    "multipart and a query": {"files": {"file": CSV}, "params": SPEC},
    "a part with no file name": {"files": {"file": (None, gzip.compress(CSV))}, "params": SPEC},
    "a spec sent as a file": {"files": {"file": CSV, "spec": json.dumps(SPEC).encode()}},
    "raw": {"content": CSV, "params": SPEC},
    "gzip": {"content": gzip.compress(CSV), "params": SPEC},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_librarys_result(http, form):
    answer = http.post("/jobs", headers=WAIT, **FORMS[form])
    assert answer.status_code == 200, answer.text
    result, expected = (
        Job.model_validate(answer.json()).result,
        pipeline.cluster(read_table(CSV), Spec(**SPEC)).result,
    )
    assert (result.labels, result.centers, result.cs) == (expected.labels, expected.centers, expected.cs)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_four_blobs(http, method):
    result = run(http, blobs_csv(400, 3, 4), method=method)["result"]
    assert result["k"] == 4
    assert adjusted_rand_score(blobs(400, 3, 4)[1], result["labels"]) > 0.98


def test_a_job_is_accepted_then_polled(http):
    answer = http.post(
        "/jobs", content=CSV, params={"method": "tlbo", "max_evaluations": 10**9, "time_limit": 1}
    )
    assert (answer.status_code, answer.json()["result"], answer.json()["expires_at"]) == (202, None, None)
    job = Job.model_validate(http.get(answer.headers["location"], headers=WAIT).json())
    assert (job.status, job.attempts, job.result.stopped_by) == ("succeeded", 1, "time_limit")
    assert job.created_at <= job.started_at < job.finished_at
    assert abs(job.expires_at - job.finished_at - timedelta(days=30)) < timedelta(seconds=1)


def test_labels_can_be_left_out(http):
    job = http.post("/jobs?labels=false&method=kmeans", content=CSV, headers=WAIT).json()
    assert "labels" not in job["result"]
    assert "labels" not in http.get(f"/jobs/{job['id']}?labels=false").json()["result"]
    assert len(read(http, job["id"])["result"]["labels"]) == len(ROWS)
    assert problem(http.get(f"/jobs/{job['id']}?labels=perhaps"), 422)["field"] == "labels"


@pytest.mark.parametrize("query", ["columns=x0,x2", "columns=x0&columns=x2", "columns=0,2", "exclude=x1,3"])
def test_columns_in_a_query_string(http, query):
    job = http.post(f"/jobs?method=kmeans&k=3&{query}", content=CSV, headers=WAIT).json()
    assert job["result"]["columns"] == ["x0", "x2"]


@pytest.mark.parametrize(
    ("request_", "place"),
    [
        ({"json": {"data": [[1, 2], [3]]}}, {"row": 2}),
        ({"json": {"data": []}}, {"field": "data"}),
        ({"json": {"k": 2}}, {"field": "data"}),
        ({"json": {"data": ROWS, "dataset_id": "a"}}, {"field": "data"}),
        ({"json": {"dataset_id": 7}}, {"field": "dataset_id"}),
        ({"json": {"data": ROWS, "k_min": 5, "k_max": 2}}, {"field": "k_min"}),
        ({"json": {"data": ROWS, "kk": 2}}, {"field": "kk"}),
        ({"json": {"data": ROWS, "k": 2}, "params": {"k": 3}}, {"field": "k"}),
        ({"json": {"data": ROWS[:3], "k": 9}}, {"field": "k"}),
        ({"content": b"a,b\n1.5,2\n3.5,inf\n4.2,7\n"}, {"row": 2, "column": "b"}),
        ({"content": b""}, {"field": "data"}),
        ({"content": CSV, "params": {"columns": "nope"}}, {"column": "nope"}),
        ({"content": CSV, "params": {"method": "kmeans", "population": 9}}, {"field": "population"}),
        ({"content": b"{", "headers": {"content-type": "application/json"}}, {}),
        ({"content": CSV, "headers": {"content-type": "multipart/form-data"}}, {}),
        ({"content": CSV, "headers": {"content-type": "multipart/form-data; boundary=x"}}, {}),
        ({"content": CUT_SHORT, "headers": {"content-type": "multipart/form-data; boundary=x"}}, {}),
        ({"files": [("file", CSV), ("file", CSV)]}, {"field": "file"}),
        ({"files": {"spec": b"{}"}}, {"field": "file"}),
        ({"files": {"table": CSV}}, {"field": "table"}),
        ({"files": {"file": CSV}, "data": {"spec": "[1]"}}, {"field": "spec"}),
        ({"files": {"file": CSV}, "data": {"spec": "k=3"}}, {"field": "spec"}),
    ],
)
def test_bad_input_names_its_place_and_creates_no_job(http, request_, place):
    def newest():
        return [job["id"] for job in http.get("/jobs?limit=1").json()["items"]]

    before = newest()
    assert problem(http.post("/jobs", **request_), 422).items() >= place.items()
    assert newest() == before


@pytest.mark.parametrize(
    "call",
    [
        *(f"GET /jobs/none{part}" for part in ("", "/events", "/rows", "/model", "/report")),
        *(f"POST /jobs/none/{part}" for part in ("cancel", "predict")),
        *(f"{verb} /{things}/none" for verb in ("GET", "DELETE") for things in ("datasets", "comparisons")),
        "DELETE /jobs/none",
        "GET /nowhere",
    ],
)
def test_an_unknown_id_is_a_404(http, call):
    problem(http.request(*call.split()), 404)


def test_an_id_cannot_name_another_kind_of_key(http):
    comparison = submit(http, path="/comparisons", methods="tlbo", max_evaluations=10**10)
    for job_id in (comparison, f"{comparison}.0", f"{comparison}:steps"):
        problem(http.get(f"/jobs/{job_id}"), 404)
        problem(http.delete(f"/jobs/{job_id}"), 404)
    assert http.delete(f"/comparisons/{comparison}").status_code == 204


def test_a_wrong_method_is_a_problem_too(http):
    answer = http.put("/jobs")
    problem(answer, 405)
    assert set(answer.headers["allow"].split(", ")) == {"GET", "POST"}
    assert problem(http.get("/jobs?status=done"), 422)["field"] == "status"


def test_the_list_pages_newest_first_without_results(http):
    ids = [run(http, method="kmeans", k=2)["id"] for _ in range(5)]
    first = http.get("/jobs?limit=3&status=succeeded").json()
    http.delete(f"/jobs/{first['items'][-1]['id']}")
    second = http.get("/jobs", params={"limit": 2, "cursor": first["next_cursor"]}).json()
    items = first["items"] + second["items"]
    assert [job["id"] for job in items] == ids[::-1]
    assert {job["result"] for job in items} == {None}
    assert not {job["id"] for job in http.get("/jobs?status=queued").json()["items"]} & set(ids)


def test_a_wait_that_runs_out_returns_the_job_as_it_is(http):
    answer = http.post("/jobs", content=CSV, params=HOUR_LONG, headers={"Prefer": "respond-async, wait=1"})
    assert answer.status_code == 202
    assert answer.elapsed >= timedelta(seconds=1)
    http.delete(answer.headers["location"])


def test_cancel_is_final(http):
    job_id = submit(http, **HOUR_LONG)
    wait_until_running(http, job_id)
    problem(http.get(f"/jobs/{job_id}/rows"), 409)
    canceled = http.post(f"/jobs/{job_id}/cancel").json()
    assert canceled["status"] == "canceled"
    assert http.post(f"/jobs/{job_id}/cancel").json() == canceled == ended(http, job_id)
    problem(http.post(f"/jobs/{run(http, method='kmeans')['id']}/cancel"), 409)


def test_events_show_progress_then_the_end(http):
    job_id = submit(http, **HOUR_LONG, time_limit=2)
    answer = http.get(f"/jobs/{job_id}/events")
    assert answer.headers["content-type"].startswith("text/event-stream")
    events = [event.split("\n") for event in answer.text.split("\n\n") if event.startswith("event")]
    assert [name for name, _ in events] == ["event: progress"] * (len(events) - 1) + ["event: done"]
    jobs = [json.loads(data.removeprefix("data: ")) for _, data in events]
    counts = [job["progress"]["fe_count"] for job in jobs if job["progress"]]
    assert len(set(counts)) > 1
    assert np.all(np.diff(counts) >= 0)
    assert jobs[-1]["result"]["k"] == 3
    assert datetime.fromisoformat(jobs[-1]["finished_at"]).tzinfo


def test_deleting_a_job_ends_its_events(http):
    job_id = submit(http, **HOUR_LONG)
    with http.stream("GET", f"/jobs/{job_id}/events") as stream:
        lines = stream.iter_lines()
        assert next(lines) == "event: progress"
        assert http.delete(f"/jobs/{job_id}").status_code == 204
        assert "event: done" not in list(lines)
    problem(http.get(f"/jobs/{job_id}"), 404)
