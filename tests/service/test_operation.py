"""Long polls at scale, metrics, logs and settings."""

import json
import resource
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest
from prometheus_client.parser import text_string_to_metric_families

from autok.errors import AutokError
from autok_jobs.settings import Settings
from tests.service import misbehaving_worker as seeds
from tests.service.calls import CSV, ended, metric, problem, redis_of, run, submit
from tests.support import wait_for

POLLS = 1000


def test_a_thousand_long_polls_share_one_subscription_and_survive_its_loss(one_slot):
    http, client, api = one_slot.http, redis_of(one_slot), one_slot.process("api")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * POLLS), hard))
    job_id = submit(http, method="kmeans", seed=seeds.ENDLESS)
    threads, files = api.num_threads(), api.num_fds()
    with ExitStack() as stack:
        address = (http.base_url.host, http.base_url.port)
        polls = [stack.enter_context(socket.create_connection(address, timeout=60)) for _ in range(POLLS)]
        for poll in polls:
            poll.sendall(
                f"GET /jobs/{job_id} HTTP/1.1\r\nHost: localhost\r\nPrefer: wait=300\r\n\r\n".encode()
            )
        wait_for(lambda: api.num_fds() >= files + POLLS - 5)
        assert http.get(f"/jobs/{job_id}").json()["finished_at"] is None
        assert api.num_threads() <= threads + 5
        assert len(client.client_list()) < 40
        assert client.client_kill_filter(_type="pubsub") == 1
        http.post(f"/jobs/{job_id}/cancel")
        assert all(b'"status":"canceled"' in answer_from(poll) for poll in polls)


def answer_from(poll):
    answer = b""
    while not answer.endswith(b"}"):
        answer += poll.recv(4096) or pytest.fail("the connection was closed")
    return answer


def test_every_prefer_header_is_read(http):
    headers = [("Prefer", "respond-async"), ("Prefer", "wait=100"), ("Prefer", "handling=strict")]
    spec = {"method": "tlbo", "max_evaluations": 10**10, "time_limit": 0.5}
    assert http.post("/jobs", content=CSV, params=spec, headers=headers).json()["status"] == "succeeded"


def test_metrics_count_what_happened(one_slot):
    http, succeeded = one_slot.http, 'autok_jobs_finished_total{kind="job",status="succeeded"}'
    before = metric(http, succeeded), metric(http, "autok_job_duration_seconds_count")
    run(http, method="kmeans")
    assert (metric(http, succeeded) - 1, metric(http, "autok_job_duration_seconds_count") - 1) == before
    for _ in range(3):
        submit(http, method="tlbo", max_evaluations=10**10)
    wait_for(lambda: metric(http, "autok_queue_depth") == 2)
    assert metric(http, "autok_queue_oldest_age_seconds") > 0
    wait_for(lambda: metric(http, "autok_live_workers") == metric(http, "autok_running_tasks") == 1)
    assert "autok_job_retries" in {
        family.name for family in text_string_to_metric_families(http.get("/metrics").text)
    }


def test_logs_are_json_with_ids_and_without_data(service, http):
    file = b"confidential,b\n1.5,2\n2.5,3\n7.5,confidential\n9.1,4\n"
    job_id = submit(http, file, {"X-Request-ID": "trace-1"}, method="kmeans", columns="confidential")
    ended(http, job_id)
    problem(http.post("/jobs?columns=confidential2", content=file), 422)
    problem(http.get("/jobs/confidential"), 404)
    for process in ("api", "worker"):
        lines = [json.loads(line) for line in service.log(process).splitlines()]
        assert any((line.get("request_id"), line.get("job_id")) == ("trace-1", job_id) for line in lines)
        assert "confidential" not in service.log(process)


def test_the_workers_health_check(service, redis_url):
    def check(url):
        command = [sys.executable, "-m", "autok_worker", "--check"]
        return subprocess.run(command, env={"AUTOK_REDIS_URL": url}, capture_output=True).returncode

    assert (check(service.redis_url), check(redis_url)) == (0, 1)


def test_jobs_run_where_billiard_would_spawn_its_children(one_slot):
    """This stack's worker sets that default before it starts."""
    assert run(one_slot.http, method="kmeans")["attempts"] == 1


@pytest.mark.parametrize("command", ["serve", "api", "worker"])
def test_on_windows_the_service_says_what_to_use(command):
    program = """
import sys
import autok_service.cli.parser
from autok_service.cli import main
sys.platform, sys.modules["fcntl"], sys.modules["resource"] = "win32", None, None
sys.exit(main())"""
    done = subprocess.run([sys.executable, "-c", program, command], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr == "autok: the service does not run on Windows itself; run it in WSL, or with Docker\n"


def test_a_bad_setting_is_named_but_not_quoted(monkeypatch):
    monkeypatch.setenv("AUTOK_REDIS_URL", "htp://user:secret@host")
    with pytest.raises(AutokError, match="AUTOK_REDIS_URL") as refusal:
        Settings.load()
    assert "secret" not in str(refusal.value)
