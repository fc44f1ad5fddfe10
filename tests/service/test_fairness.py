"""One caller's heavy requests do not stall another's, stop when nobody wants them, and leave nothing."""

import gzip
import signal
import socket
from contextlib import ExitStack

import httpx
import pytest

from tests.service.calls import problem, redis_of, run
from tests.support import Stack, blobs_csv, wait_for
from tests.support.greedy import begin_export, large_job, npy, word_columns

GREEDY, OTHER = "greedy", "other"
WIDE = 16  # columns, so that no export ends by itself during a test


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("scratch")
    settings = {"api_keys": f"{GREEDY},{OTHER}", "busy_seconds": 1, "env": {"TMPDIR": str(scratch)}}
    with Stack(tmp_path_factory.mktemp("fairness"), concurrency=1, **settings) as stack:
        stack.scratch = scratch
        stack.http.headers["Authorization"] = f"Bearer {GREEDY}"
        yield stack


@pytest.fixture(scope="module")
def large(stack):
    return large_job(stack.http, columns=WIDE)


@pytest.fixture
def other(stack):
    headers = {"Authorization": f"Bearer {OTHER}"}
    with httpx.Client(base_url=stack.url, headers=headers, trust_env=False, timeout=120) as client:
        yield client


def exports(stack):
    """Each export under way has a folder within its process's."""
    return len(list(stack.scratch.glob("autok-*/*")))


def begin_exports(stack, job_id, links, count):
    begun = [links.enter_context(begin_export(stack.url, job_id, GREEDY)) for _ in range(count)]
    wait_for(lambda: exports(stack) == count, 180)
    return begun


def test_a_greedy_caller_waits_and_no_other_does(stack, large, other):
    with ExitStack() as links:
        begin_exports(stack, large, links, 2)
        refused = stack.http.get(f"/jobs/{large}/rows")
        assert problem(refused, 503)["code"] == "busy"
        assert int(refused.headers["retry-after"]) > 0
        for caller in (other, stack.http):  # without keys, callers cannot be told apart
            job_id = run(caller, method="kmeans")["id"]
            assert caller.get(f"/jobs/{job_id}/report").is_success
            assert caller.get(f"/jobs/{job_id}/rows?format=csv").is_success
            assert caller.post("/datasets", content=blobs_csv(rows=20_000)).is_success
        assert other.post("/datasets", content=npy(1_000_000)).is_success

        disguised = gzip.compress(b"a,b\n" + b"one,1.5\ntwo,2.5\n" * 500_000)
        assert len(disguised) < 2**16
        small_when_stored = run(stack.http, disguised, method="kmeans", k=2, columns="b")["id"]
        assert problem(stack.http.get(f"/jobs/{small_when_stored}/rows?format=xlsx"), 503)["code"] == "busy"
        wait_for(lambda: exports(stack) == 2)
    wait_for(lambda: not exports(stack), 10)
    assert "pool process died" not in stack.log("api")


def test_a_wide_upload_is_not_read_in_the_api_process(stack):
    """Reading it there would hold the interpreter's lock, and every other request with it."""
    api = stack.process("api")

    def cpu_seconds(processes):
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    stack.http.post("/datasets", content=word_columns()).raise_for_status()
    pool = api.children()
    before = cpu_seconds([api]), cpu_seconds(pool)
    for _ in range(10):
        stack.http.post("/datasets", content=word_columns()).raise_for_status()
    assert cpu_seconds([api]) - before[0] < cpu_seconds(pool) - before[1]


def test_deleting_a_job_stops_its_export(stack):
    job_id = large_job(stack.http, columns=WIDE)
    with ExitStack() as links:
        (link,) = begin_exports(stack, job_id, links, 1)
        stack.http.delete(f"/jobs/{job_id}")
        assert link.recv(100).startswith(b"HTTP/1.1 404")
        wait_for(lambda: not exports(stack), 10)


def test_an_abandoned_upload_leaves_nothing_in_redis(stack):
    redis, content = redis_of(stack), npy(8_000_000)
    headers = f"Host: localhost\r\nAuthorization: Bearer {GREEDY}\r\nContent-Length: {len(content)}\r\n"
    datasets = set(redis.keys("autok:dataset:*"))
    with socket.create_connection(("127.0.0.1", stack.http.base_url.port)) as link:
        link.sendall(f"POST /datasets HTTP/1.1\r\n{headers}\r\n".encode() + content)
        wait_for(lambda: redis.keys("autok:staged:*"), interval=0.005)
        for process in stack.process("api").children():
            process.suspend()
    try:
        wait_for(lambda: not redis.keys("autok:staged:*"))
    finally:
        for process in stack.process("api").children():
            process.resume()
    assert set(redis.keys("autok:dataset:*")) == datasets


ENDINGS = {
    "SIGTERM": lambda stack: stack.stop("api"),
    "kill -9 of the API alone": lambda stack: stack.process("api").send_signal(signal.SIGKILL),
    "kill -9 of its group": lambda stack: stack.kill("api"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_no_file_outlives_the_api(stack, large, ending):
    if not stack.processes["api"].running:
        stack.start("api")
    with ExitStack() as links:
        begin_exports(stack, large, links, 1)
        ENDINGS[ending](stack)
        wait_for(lambda: not list(stack.scratch.glob("autok-*")), 30)
    stack.kill("api")
