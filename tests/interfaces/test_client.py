"""The Python client, against a real service."""

import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest

from autok import AutoCluster, Client, InputError, Result
from autok.client import ServiceError
from tests.support import Stack, blobs, blobs_csv, free_port

POINTS = blobs()[0]
ENDLESS = {"method": "tlbo", "max_evaluations": 10**10}


@pytest.fixture
def client(service):
    with Client(service.url) as client:
        yield client


def newest_jobs(service):
    return service.http.get("/jobs").json()["items"]


@contextmanager
def unreliable_proxy(service, faults):
    """Passes requests on. A fault is "lose", for an answer that never arrives, or "busy"."""

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fault = faults.pop(0) if faults else None
            status, content = 429, b""
            if fault != "busy":
                answer = service.http.request(
                    self.command, self.path, content=body, headers=self.headers.items()
                )
                status, content = answer.status_code, answer.content
            if fault != "lose":
                self.send_response(status)
                self.send_header("Retry-After", "1")
                self.end_headers()
                self.wfile.write(content)

        do_GET = do_POST = relay

    with HTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()


@pytest.mark.parametrize(
    "data",
    [
        POINTS,
        POINTS.tolist(),
        pd.DataFrame(POINTS),
        pd.DataFrame(POINTS, columns=list("abcd")).assign(kind="x"),
    ],
    ids=["array", "rows", "unnamed frame", "frame"],
)
def test_the_result_is_the_librarys(client, data):
    result = client.cluster(data, k_max=8)
    assert isinstance(result, Result)
    expected = AutoCluster(k_max=8).fit(data).result_
    varying = {"seconds": True, "alternatives": {"__all__": {"spec"}}}  # an array's spec names its columns
    assert result.model_dump(exclude=varying) == expected.model_dump(exclude=varying)


@pytest.mark.parametrize("fields", [{}, {"weight": 0}, {"exclude": [2]}])
def test_an_array_keeps_columns_that_a_file_would_lose(client, fields):
    array = np.column_stack([np.arange(1, 151), np.ones(150), POINTS])
    result, expected = client.cluster(array, **fields), AutoCluster(**fields).fit(array).result_
    assert (result.columns, result.labels) == (expected.columns, expected.labels)


def test_a_job_predicts_and_downloads_until_it_is_deleted(client):
    job = client.job(client.submit(pd.DataFrame(POINTS, columns=list("abcd"))).id)
    labels = job.wait().labels
    assert job.predict(POINTS).labels.tolist() == labels
    assert job.predict(POINTS[:2].tolist()).labels.tolist() == labels[:2]
    assert job.model().predict(POINTS).labels.tolist() == labels
    assert b"a,b,c,d,cluster" in job.rows()
    assert "<svg" in job.report()
    job.delete()
    with pytest.raises(ServiceError) as refusal:
        job.wait()
    assert refusal.value.status == 404


def test_a_comparison_runs_on_the_service(client):
    comparison = client.compare(POINTS, methods=["tlbo", "de"], runs=2, max_evaluations=200)
    assert sorted(run.method for run in comparison.runs) == ["de", "de", "tlbo", "tlbo"]


def test_bad_input_raises_the_librarys_error(client):
    with pytest.raises(InputError, match="height") as refusal:
        client.cluster(blobs_csv(), columns=["height"])
    assert refusal.value.field == "columns"


def test_a_timeout_leaves_the_job_running_until_it_is_canceled(client):
    job = client.submit(POINTS, **ENDLESS)
    with pytest.raises(TimeoutError):
        job.wait(timeout=1)
    job.cancel()
    with pytest.raises(ServiceError, match="canceled"):
        job.wait()


def test_ctrl_c_cancels_the_job(client, service):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.cluster(POINTS, on_progress=interrupt, **ENDLESS)
    assert newest_jobs(service)[0]["status"] == "canceled"


def test_lost_answers_start_one_job(service):
    with unreliable_proxy(service, ["lose", "lose", None, "lose"]) as url, Client(url) as client:
        assert client.cluster(POINTS, seed=8675309).k == 3
    assert [job["spec"]["seed"] for job in newest_jobs(service)].count(8675309) == 1


def test_retry_after_is_control(service):
    with unreliable_proxy(service, ["busy", "busy"]) as url, Client(url) as client:
        start = time.monotonic()
        job = client.submit(POINTS)
        assert time.monotonic() - start >= 2
        assert job.wait().k == 3


def test_an_absent_service_is_named_without_its_password():
    address = f"127.0.0.1:{free_port()}"
    with (
        Client(f"http://me:secret@{address}", patience=0.3) as client,
        pytest.raises(ServiceError) as failure,
    ):
        client.cluster(blobs_csv())
    assert str(failure.value).startswith(f"cannot reach http://{address}")


def test_the_key_comes_from_the_argument_or_the_environment(tmp_path, monkeypatch):
    key = "a-key-for-this-test-alone"
    with Stack(tmp_path, workers=0, api_keys=key) as stack:
        with pytest.raises(ServiceError) as refusal:
            Client(stack.url).submit(blobs_csv())
        assert refusal.value.status == 401
        job = Client(stack.url, key).submit(blobs_csv())
        monkeypatch.setenv("AUTOK_API_KEY", key)
        Client(stack.url).job(job.id).delete()
