"""Limits on input, on the queue and on storage; and expiry."""

import gzip
import socket

import pytest

from tests.service.calls import CSV, HOUR_LONG, ended, leaked_keys, problem, read, submit, wait_until_running
from tests.support import Stack, blobs_csv, wait_for
from tests.support.greedy import npy

MIB = 2**20


def unfinished_form():
    """With no length and no end, so only a limit applied while it streams gives a 413."""
    yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\n'
    yield from [b"1" * MIB] * 3


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    limits = {"max_upload_bytes": MIB, "max_rows": 200, "max_columns": 5, "max_json_depth": 6}
    with Stack(
        tmp_path_factory.mktemp("strict"), workers=0, max_queued_jobs=2, allowed_hosts="api", **limits
    ) as stack:
        yield stack


@pytest.mark.parametrize(
    "request_",
    [
        {"content": blobs_csv(rows=201)},
        {"content": blobs_csv(columns=6)},
        {"content": b"1" * (MIB + 1)},
        {"content": (b"1" * 1024 for _ in range(1025))},
        {"files": {"file": b"1" * (MIB + 1)}},
        {"content": unfinished_form(), "headers": {"content-type": "multipart/form-data; boundary=x"}},
        {"files": {"file": CSV, "spec": b" " * (MIB + 1)}},
        {"content": gzip.compress(b"1,2\n" * 10 * MIB)},
        {"json": {"data": [[[[[[[[1]]]]]]]]}},
    ],
    ids=["rows", "columns", "bytes", "chunked", "multipart", "chunked multipart", "spec", "gzip", "nesting"],
)
def test_input_over_a_limit_is_refused(strict, request_):
    assert "limit" in problem(strict.http.post("/jobs", **request_), 413)["detail"]


def test_a_declared_size_is_refused_before_the_body_is_sent(strict):
    with socket.create_connection((strict.http.base_url.host, strict.http.base_url.port), timeout=30) as link:
        link.sendall(b"POST /jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n")
        assert link.recv(100).startswith(b"HTTP/1.1 413")


def test_a_listed_host_is_allowed(strict):
    assert strict.http.get("/jobs", headers={"Host": "api:8000"}).status_code == 200


def test_without_a_worker_the_service_is_alive_but_not_ready(strict):
    assert strict.http.get("/healthz").status_code == 200
    assert "worker" in problem(strict.http.get("/readyz"), 503)["detail"]


def test_a_full_queue_refuses_new_jobs_but_not_repeats(strict):
    http, key = strict.http, {"Idempotency-Key": "first"}
    first, second = submit(http, headers=key), submit(http)
    for path in ("/jobs", "/comparisons"):
        answer = http.post(path, content=CSV)
        problem(answer, 429)
        assert int(answer.headers["retry-after"]) > 0
    assert submit(http, headers=key) == first
    http.post(f"/jobs/{second}/cancel")
    assert submit(http) not in (first, second)


@pytest.mark.parametrize(
    "bound",
    [{"redis_options": ("--maxmemory", "60mb")}, {"max_storage_bytes": 48 * MIB}],
    ids=["maxmemory", "no maxmemory"],
)
def test_uploads_are_refused_while_there_is_room_to_finish(tmp_path, bound):
    with Stack(tmp_path, workers=0, **bound) as stack:
        http, accepted = stack.http, []
        problem(http.post("/datasets", content=npy(4_000_000)), 507)
        while (answer := http.post("/jobs?method=kmeans&k=2", content=npy(150_000))).status_code == 202:
            accepted.append(answer.json()["id"])
            assert len(accepted) < 20
        problem(answer, 507)
        stack.start("worker")
        stack.wait_until_ready()
        assert {ended(http, job_id)["status"] for job_id in accepted} == {"succeeded"}
        for job_id in accepted:
            http.delete(f"/jobs/{job_id}")
        wait_for(lambda: not leaked_keys(stack))
        assert http.post("/jobs?method=kmeans&k=2", content=npy(150_000)).status_code == 202


def test_what_has_ended_expires_and_what_lives_keeps_its_data(tmp_path):
    with Stack(tmp_path, retention_days=2 / 86400) as stack:
        http = stack.http
        dataset_id = http.post("/datasets", content=CSV).json()["id"]
        live = http.post("/jobs", json={"dataset_id": dataset_id, **HOUR_LONG}).json()["id"]
        large = submit(http, npy(600_000), {"Idempotency-Key": "any"}, method="kmeans", k=2)
        comparison = submit(http, path="/comparisons", methods="kmeans", runs=2)
        for path in (f"/jobs/{large}", f"/comparisons/{comparison}"):
            wait_for(
                lambda path=path: http.get(path, params={"labels": False}).status_code == 404, interval=0.3
            )
        assert read(http, live)["expires_at"] is None
        stack.stop("worker")
        stack.start("worker")
        wait_until_running(http, live, attempts=2)  # so its table is still there
        http.post(f"/jobs/{live}/cancel")
        wait_for(lambda: not leaked_keys(stack))
        assert http.get("/jobs").json() == {"items": [], "next_cursor": None}
