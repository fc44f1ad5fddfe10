"""Jobs that read a source and write a destination, as callers see them."""

import json
import uuid

import pytest

from autok import Client, InputError
from autok.errors import AutokError
from autok_jobs.settings import Settings
from tests.service.calls import CSV, WAIT, ended, leaked_keys, problem, redis_of
from tests.support import Stack, wait_for
from tests.support.sources import Folder

QUICK = {"method": "kmeans", "k": 3}


@pytest.fixture(scope="module")
def allowed(tmp_path_factory):
    return tmp_path_factory.mktemp("with space")


@pytest.fixture(scope="module")
def stack(tmp_path_factory, s3, allowed):
    urls = f"{s3.url}/sources, file://{allowed}"
    with Stack(tmp_path_factory.mktemp("sources"), env=s3.environment, data_urls=urls) as stack:
        yield stack


@pytest.fixture
def http(stack):
    return stack.http


@pytest.fixture
def bucket(s3):
    return Folder(f"{s3.url}/sources/{uuid.uuid4().hex}", s3)


@pytest.fixture
def local(allowed):
    return Folder(f"file://{allowed}/{uuid.uuid4().hex}")


def urls(folder, destination="out"):
    return {"source": (folder / "in").url, "destination": (folder / destination).url}


def succeeded(answer):
    assert answer.status_code == 200, answer.text
    assert answer.json()["status"] == "succeeded", answer.json()["error"]
    return answer.json()


def uploaded(http, frame, **spec):
    return succeeded(http.post("/jobs", content=frame.write_csv(), params=spec, headers=WAIT))


@pytest.mark.parametrize("place", ["bucket", "local"])
def test_a_source_gets_the_clusters_of_an_upload(http, request, place):
    folder = request.getfixturevalue(place)
    frame = (folder / "in").fill()
    job = succeeded(http.post("/jobs", json=urls(folder), headers=WAIT))
    expected, rows = uploaded(http, frame)["result"], (folder / "out").rows()
    assert (job["dataset_id"], job["scored_with"]) == (None, None)
    assert "labels" not in job["result"]
    assert job["result"]["sizes"] == expected["sizes"] == [100] * 3
    assert rows["cluster"].to_list() == expected["labels"]
    assert rows.select(frame.columns).equals(frame)


def test_every_form_of_request_takes_a_source(http, local):
    labels = uploaded(http, (local / "in").fill(), **QUICK)["result"]["labels"]
    spec = {"source": (local / "in").url, **QUICK}
    text = json.dumps(spec)
    for form in ({"json": spec}, {"content": text}, {"params": spec}, {"files": {"spec": (None, text)}}):
        assert succeeded(http.post("/jobs", headers=WAIT, **form))["result"]["labels"] == labels


def test_a_streamed_job_offers_all_but_its_rows(http, local):
    frame = (local / "in").fill()
    job_id = succeeded(http.post("/jobs", json=urls(local) | QUICK, headers=WAIT))["id"]
    labels, path = (local / "out").rows()["cluster"].to_list(), f"/jobs/{job_id}"
    assert "destination" in problem(http.get(f"{path}/rows"), 409)["detail"]
    assert "<svg" in http.get(f"{path}/report").text
    assert http.post(f"{path}/predict", content=frame.write_csv()).json()["labels"] == labels
    assert http.put("/models/streamed", json={"job_id": job_id}).json()["k"] == 3
    following = {"source": (local / "in").url, "previous": job_id, **QUICK}
    result = succeeded(http.post("/jobs", json=following, headers=WAIT))["result"]
    assert result["labels"] == labels
    assert result["changes"]


def test_what_cannot_work_is_refused_and_makes_no_job(http, s3, bucket, allowed, tmp_path):
    (bucket / "in").fill()
    (bucket / "full").fill()
    (allowed / "link").symlink_to(tmp_path)
    source, before = (bucket / "in").url, http.get("/jobs").json()
    refused = [
        ("source", {"params": {"source": source}, "content": CSV}),
        ("source", {"json": {"source": source, "data": [[1], [2]]}}),
        ("source", {"json": {"source": source, "dataset_id": "any"}}),
        ("source", {"json": {"source": f"{s3.url}/sources-2/in"}}),
        ("source", {"json": {"source": f"{s3.url}/sources/../in"}}),
        ("source", {"json": {"source": f"file://{allowed}/link"}}),
        ("source", {"json": {"source": 7}}),
        ("destination", {"params": {"destination": (bucket / "out").url}, "content": CSV}),
        ("destination", {"json": {"source": source, "destination": f"file://{tmp_path}"}}),
        ("destination", {"json": urls(bucket, "full")}),
        ("destination", {"json": urls(bucket, "in/out")}),
        ("webhook_url", {"json": {"source": source, "webhook_url": "http://127.0.0.1/"}}),
    ]
    for field, request in refused:
        assert problem(http.post("/jobs", **request), 422)["field"] == field, request
    assert problem(http.post("/comparisons", json={"source": source}), 422)["field"] == "source"
    assert http.get("/jobs").json() == before


def test_sources_are_off_by_default(service, tmp_path):
    answer = service.http.post("/jobs", json={"source": f"file://{tmp_path}"})
    assert "AUTOK_DATA_URLS" in problem(answer, 422)["detail"]


def test_a_bad_prefix_is_refused_at_the_start_without_being_shown(monkeypatch):
    monkeypatch.setenv("AUTOK_DATA_URLS", "s3://tables,s3://me:private@tables")
    with pytest.raises(AutokError, match=r"^AUTOK_DATA_URLS: it must") as refusal:
        Settings.load()
    assert "private" not in str(refusal.value)


def test_a_missing_source_fails_its_job_by_name(http, bucket):
    job = http.post("/jobs", json=urls(bucket), headers=WAIT).json()
    assert (job["status"], job["attempts"], job["error"]["code"]) == ("failed", 1, "invalid_input")
    assert (bucket / "in").url in job["error"]["detail"]


def test_a_repeat_gets_the_first_job_though_its_destination_is_full(http, bucket):
    (bucket / "in").fill()
    headers = WAIT | {"Idempotency-Key": bucket.url}
    first = succeeded(http.post("/jobs", json=urls(bucket) | QUICK, headers=headers))
    assert succeeded(http.post("/jobs", json=urls(bucket) | QUICK, headers=headers)) == first
    assert problem(http.post("/jobs", json=urls(bucket) | QUICK), 422)["field"] == "destination"


def test_a_named_model_scores_a_source_as_a_job(http, bucket):
    frame = (bucket / "in").fill()
    fitted = uploaded(http, frame, **QUICK)
    http.put("/models/scorer", json={"job_id": fitted["id"]})
    request = {"json": urls(bucket) | {"name": "June"}, "headers": WAIT | {"Idempotency-Key": bucket.url}}
    answer = http.post("/models/scorer/predict", **request)
    job = succeeded(answer)
    assert answer.headers["Location"] == f"/jobs/{job['id']}"
    assert (job["scored_with"], job["name"], job["spec"]) == ("scorer@1", "June", request["json"])
    assert (job["result"]["n_rows"], job["result"]["sizes"]) == (300, [100] * 3)
    assert job["result"]["drift"]["drifted"] is False
    assert (bucket / "out").rows()["cluster"].to_list() == fitted["result"]["labels"]
    assert http.get("/jobs").json()["items"][0] == job | {"result": None}
    http.put("/models/scorer", json={"job_id": fitted["id"]})
    assert succeeded(http.post("/models/scorer/predict", **request)) == job
    for part in ("rows", "report", "model"):
        problem(http.get(f"/jobs/{job['id']}/{part}"), 409)
    problem(http.put("/models/none", json={"job_id": job["id"]}), 409)
    problem(http.post("/jobs", content=CSV, params={"previous": job["id"]}), 409)


def test_a_scoring_job_has_its_own_copy_of_the_model(stack, http, local):
    http.put("/models/brief", json={"job_id": uploaded(http, (local / "in").fill(), **QUICK)["id"]})
    stack.process("worker").suspend()
    try:
        accepted = http.post("/models/brief/predict", json=urls(local))
        assert (accepted.status_code, accepted.json()["status"]) == (202, "queued")
        assert http.delete("/models/brief").status_code == 204
    finally:
        stack.process("worker").resume()
    assert ended(http, accepted.json()["id"])["result"]["sizes"] == [100] * 3


def test_a_jobs_model_scores_a_source_and_finds_its_drift(http, local):
    frame = (local / "first").fill()
    (local / "in").write("moved.parquet", frame.with_columns(frame["x0"] + 100))
    fitted = uploaded(http, frame, **QUICK)["id"]
    job = succeeded(http.post(f"/jobs/{fitted}/predict", params=urls(local), headers=WAIT))
    assert job["scored_with"] == fitted
    assert "x0" in job["result"]["drift"]["columns"]


def test_scoring_refuses_what_it_cannot_use_and_leaves_a_column_named_source_alone(http, local):
    frame = (local / "in").fill()
    path = f"/jobs/{uploaded(http, frame, **QUICK)['id']}/predict"
    refused = [
        ("destination", {"json": {"source": (local / "in").url}}),
        ("k", {"json": urls(local) | {"k": 2}}),
        ("format", {"json": urls(local), "params": {"format": "csv"}}),
        ("source", {"params": urls(local), "content": CSV}),
    ]
    for field, request in refused:
        assert problem(http.post(path, **request), 422)["field"] == field
    row = frame.row(0, named=True) | {"source": "web"}
    for form in (
        {"json": {"data": [row], "source": None}},
        {"content": json.dumps(row) + "\n" + json.dumps(row)},
    ):
        assert http.post(path, **form).json()["labels"]


def test_the_client_clusters_and_scores_a_source(stack, bucket):
    (bucket / "in").fill()
    with Client(stack.url) as client:
        job = client.submit(**urls(bucket), **QUICK)
        assert (job.wait().sizes, job.wait().labels) == ([100] * 3, None)
        scoring = job.publish("from the client").predict_source(**urls(bucket, "scored"))
        assert scoring.wait() == client.scoring_job(scoring.id).wait()
        assert scoring.wait().sizes == [100] * 3
        assert (bucket / "scored").rows()["cluster"].equals((bucket / "out").rows()["cluster"])
        with pytest.raises(InputError, match="source"):
            client.submit(k=3)


def test_no_credential_is_shown_or_stored_and_deleting_frees_everything(stack, http, s3, bucket):
    (bucket / "in").fill()
    job = ended(http, http.post("/jobs", json=urls(bucket) | QUICK).json()["id"])
    stored = b"".join(path.read_bytes() for path in (stack.folder / "redis/appendonlydir").iterdir())
    seen = json.dumps(job) + stack.log("api") + stack.log("worker") + stored.decode("latin-1")
    assert job["id"].encode() in stored
    assert s3.secret not in seen
    assert s3.environment["AWS_ACCESS_KEY_ID"] not in seen
    for path, name in (("/jobs", "id"), ("/models", "name")):
        for item in http.get(path, params={"limit": 1000}).json()["items"]:
            http.delete(f"{path}/{item[name]}")
    wait_for(lambda: not leaked_keys(stack))
    assert float(redis_of(stack).hget("autok:totals", "reserved")) == 0
