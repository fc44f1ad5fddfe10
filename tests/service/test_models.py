"""Named models, and the jobs that follow them."""

import io
import json
from pathlib import Path

import duckdb
import httpx
import polars as pl
import pytest

from autok import AutoCluster, Model
from tests.service.calls import CSV, HOUR_LONG, ended, leaked_keys, metric, problem, redis_of, run, submit
from tests.support import Stack, blobs_csv, wait_for

FIRST_RELEASE = Path(__file__).parents[1] / "formats/version_1/models"
MOST_BYTES = 4 * 2**20
QUICK = {"method": "kmeans", "k": 3}
OTHER_KEY = {"Authorization": "Bearer theirs"}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    settings = {"api_keys": "mine,theirs", "max_model_bytes": MOST_BYTES, "max_storage_bytes": 24 * 2**20}
    with Stack(tmp_path_factory.mktemp("models"), concurrency=1, **settings) as stack:
        stack.http.headers["Authorization"] = "Bearer mine"
        yield stack


@pytest.fixture
def http(stack):
    """Whatever a test stored can be deleted without a trace."""
    yield stack.http
    for path, field in (("/jobs", "id"), ("/models", "name")):
        for item in stack.http.get(path).json()["items"]:
            stack.http.delete(f"{path}/{item[field]}")
    wait_for(lambda: not leaked_keys(stack))


@pytest.fixture(scope="module")
def saved():
    """A model's JSON for each K."""
    table = pl.read_csv(CSV)
    return {k: AutoCluster(method="kmeans", k=k).fit(table).model_.model_dump_json() for k in (2, 3)}


def publish(http, name="segments", **request):
    answer = http.put(f"/models/{name}", **request)
    assert answer.status_code == 201, answer.text
    assert http.get(answer.headers["location"]).json() == answer.json()
    return answer.json()


def labels(http, name="segments", **params):
    return http.post(f"/models/{name}/predict", content=CSV, params=params).json()["labels"]


def padded(model, size):
    """The same model, made larger by an unused column's long name."""
    stored = json.loads(model)
    stored["encoder"]["names"].append("x" * size)
    return json.dumps(stored)


def test_a_model_outlives_its_job_and_a_kill_of_redis(stack, http):
    job = run(http, **QUICK)
    model = publish(http, json={"job_id": job["id"], "cluster_names": {"1": "Regulars"}})
    assert model.items() >= {"name": "segments", "version": 1, "job_id": job["id"], "k": 3}.items()
    assert (model["columns"], model["cluster_names"]) == (["x0", "x1", "x2", "x3"], {"1": "Regulars"})
    http.delete(f"/jobs/{job['id']}")
    stack.restart("redis")
    assert labels(http) == job["result"]["labels"]
    assert {redis_of(stack).ttl(key) for key in leaked_keys(stack)} == {-1}


def test_a_version_keeps_its_number_and_its_model(http, saved):
    publish(http, content=saved[2])
    first = http.get("/models/segments/model").content
    assert publish(http, content=saved[3])["versions"] == [1, 2]
    assert http.get("/models/segments/model?version=1").content == first
    assert Model.from_json(first).model_dump_json() == saved[2]
    assert (len(set(labels(http))), len(set(labels(http, version=1)))) == (3, 2)

    problem(http.delete("/models/segments?verison=2"), 422)
    assert http.delete("/models/segments?version=2").status_code == 204
    problem(http.post("/models/segments/predict?version=2", content=CSV), 404)
    assert len(set(labels(http))) == 2
    assert publish(http, content=saved[3])["versions"] == [1, 3]

    http.delete("/models/segments")
    problem(http.get("/models/segments"), 404)
    assert publish(http, content=saved[3])["version"] == 1
    assert len(set(labels(http, version=1))) == 3  # not the cached model that had this name and number


def test_clusters_can_be_named_and_renamed(http, saved):
    def rename(names, **params):
        return http.patch("/models/segments", json={"cluster_names": names}, params=params)

    for _ in range(2):
        publish(http, content=saved[3])
    before, odd = labels(http), '<b>"Büro"</b> \\/ 🙂'
    rename({"0": "Regulars", "2": "Lapsed"})
    assert rename({"1": odd, "2": None}).json()["cluster_names"] == {"0": "Regulars", "1": odd}
    assert labels(http) == before
    assert http.get("/models/segments?version=1").json()["cluster_names"] == {}
    assert rename({"2": "Old"}, version=1).json()["version"] == 1
    copy = publish(http, "copy", content=http.get("/models/segments/model").content)
    assert copy["cluster_names"] == {"0": "Regulars", "1": odd}
    for names in ({"3": "None such"}, {"first": "A"}, {"0": 5}, {"0": "x" * 201}, ["Regulars"]):
        assert problem(rename(names), 422)["field"] == "cluster_names"


def test_models_are_listed_in_pages(http, saved):
    for name in ("a", "Kunden 2027.1", "größe", "a"):
        publish(http, name, content=saved[2])
    first = http.get("/models?limit=2").json()
    rest = http.get("/models", params={"cursor": first["next_cursor"]}).json()
    listed = [(item["name"], item["version"]) for item in first["items"] + rest["items"]]
    assert (listed, rest["next_cursor"]) == ([("a", 2), ("größe", 1), ("Kunden 2027.1", 1)], None)
    for name in ("a@1", "a:b", "-a", "a%0A", "x" * 101):
        assert problem(http.put(f"/models/{name}", content=saved[2]), 422)["field"] == "name"


def test_another_key_sees_nothing(http):
    job_id = run(http, **QUICK)["id"]
    publish(http, json={"job_id": job_id})
    assert http.get("/models", headers=OTHER_KEY).json()["items"] == []
    for method, path, body in [
        ("GET", "/models/segments", None),
        ("GET", "/models/segments/model", None),
        ("DELETE", "/models/segments", None),
        ("PATCH", "/models/segments", b'{"cluster_names": {}}'),
        ("PUT", "/models/stolen", json.dumps({"job_id": job_id})),
        ("POST", "/models/segments/predict", CSV),
        ("POST", "/jobs?previous=segments", CSV),
        ("POST", f"/jobs?previous={job_id}", CSV),
    ]:
        problem(http.request(method, path, content=body, headers=OTHER_KEY), 404)
    problem(httpx.get(http.base_url.join("/models"), trust_env=False), 401)


def test_a_repeated_request_stores_one_version(http, saved):
    once = {"Idempotency-Key": "publish-7"}
    assert [publish(http, content=saved[2], headers=once)["version"] for _ in range(2)] == [1, 1]
    reused = http.put("/models/segments", content=saved[3], headers=once)
    assert problem(reused, 422)["code"] == "idempotency_key_reused"


def test_what_is_not_a_sound_model_is_refused(http, saved):
    stored = json.loads(saved[3])
    damaged = [stored | {"format_version": 99}, stored | {"means": [[0.0]]}, {"job_id": 7}, {}, [stored]]
    for body in [b"", CSV, b"\xff\xfe", b"[" * 10**5, saved[3][:-40], *map(json.dumps, damaged)]:
        problem(http.put("/models/segments", content=body), 422)
    problem(http.put("/models/segments", content=padded(saved[3], MOST_BYTES)), 413)
    problem(http.put("/models/segments", json={"job_id": submit(http, **HOUR_LONG)}), 409)
    assert http.get("/models").json()["items"] == []


def test_models_count_towards_storage(http, saved):
    large, used = padded(saved[3], 3 * 2**20), metric(http, "autok_storage_used_bytes")
    publish(http, content=large)
    assert metric(http, "autok_storage_used_bytes") > used + 2 * 2**20
    assert len(http.get("/models/segments/model").json()["encoder"]["names"][-1]) == 3 * 2**20
    statuses = [http.put("/models/segments", content=large).status_code for _ in range(8)]
    assert set(statuses) == {201, 507}
    http.delete("/models/segments")
    wait_for(lambda: http.put("/models/segments", content=large).status_code == 201)


def test_a_model_of_the_first_release_can_be_published(http):
    publish(http, files={"file": (FIRST_RELEASE / "categories.json").read_bytes()})
    rows = FIRST_RELEASE / "categories.csv"
    answer = http.post("/models/segments/predict", content=rows.read_bytes())
    assert answer.json()["labels"] == pl.read_csv(rows)["label"].to_list()


@pytest.mark.parametrize("holder", ["job", "model"])
def test_rows_and_sql_agree_with_the_labels(http, holder):
    job = run(http, **QUICK)
    publish(http, json={"job_id": job["id"]})
    path = f"/jobs/{job['id']}" if holder == "job" else "/models/segments"
    table = pl.read_csv(CSV).with_row_index("customer")
    for format, read in (("csv", pl.read_csv), ("parquet", pl.read_parquet)):
        answer = http.post(f"{path}/predict", content=table.write_csv(), params={"format": format})
        rows = read(io.BytesIO(answer.content))
        assert rows["cluster"].to_list() == job["result"]["labels"]
        assert rows["customer"].cast(int).to_list() == list(range(len(table)))

    database = duckdb.connect()
    database.register("new rows", table.to_pandas())
    sql = http.get(f"{path}/model", params={"format": "sql", "table": '"new rows"'}).text
    assert database.sql(sql).order("customer").df()["cluster"].tolist() == job["result"]["labels"]

    assert problem(http.post(f"{path}/predict?format=xml", content=CSV), 422)["field"] == "format"
    for query, field in (("format=xml", "format"), ("format=sql&dialect=x", "dialect"), ("table=t", "table")):
        assert problem(http.get(f"{path}/model?{query}"), 422)["field"] == field


def test_a_list_shows_each_jobs_name(http):
    for spec in ({}, {"name": 'März <"1">'}):
        submit(http, **QUICK, **spec)
    assert [job["name"] for job in http.get("/jobs").json()["items"]] == ['März <"1">', None]


def test_a_waiting_job_follows_the_model_as_it_was_at_submission(stack, http, saved):
    job = run(http, **QUICK)
    publish(http, json={"job_id": job["id"], "cluster_names": {"1": "Regulars"}})
    large = json.loads(padded(http.get("/models/segments/model").text, 2 * 2**20))  # of several chunks
    publish(http, "large", json=large)
    stack.stop("worker")
    named = [submit(http, previous=name) for name in ("segments", "large")]
    by_id = submit(http, previous=job["id"])
    publish(http, content=saved[2])
    named.append(submit(http, previous="segments@1"))
    for path in ("/models/segments", "/models/large", f"/jobs/{job['id']}"):
        assert http.delete(path).status_code == 204
    stack.start("worker")
    for job_id in (*named, by_id):
        result = ended(http, job_id)["result"]
        assert result["labels"] == job["result"]["labels"]
        assert result["clusters"][1]["name"] == (None if job_id == by_id else "Regulars")
    assert publish(http, json={"job_id": named[0]})["cluster_names"] == {"1": "Regulars"}
    assert not redis_of(stack).keys("autok:previous:*")


def test_a_previous_that_cannot_be_followed_makes_no_job(http, saved):
    publish(http, content=saved[3])
    for missing in ("other", "segments@2", "segments@issued", "segments@"):
        assert (
            "previous"
            in problem(http.post("/jobs", content=CSV, params={"previous": missing}), 404)["detail"]
        )
    assert "x3" in problem(http.post("/jobs?previous=segments", content=blobs_csv(columns=3)), 422)["detail"]
    assert http.get("/jobs").json()["items"] == []
    problem(http.post("/jobs", content=CSV, params={"previous": submit(http, **HOUR_LONG)}), 409)
