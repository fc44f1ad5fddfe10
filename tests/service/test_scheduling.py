"""Short jobs pass long ones, comparisons spread out, and processes share one queue."""

from itertools import pairwise

import httpx

from autok import compare
from autok.numeric.parallel import machine_cores
from autok.tables import read_table
from tests.service import misbehaving_worker as seeds
from tests.service.calls import (
    CSV,
    HOUR_LONG,
    ended,
    leaked_keys,
    problem,
    read,
    run,
    runners,
    submit,
    wait_until_running,
)
from tests.support import Stack, wait_for


def test_a_short_job_passes_jobs_that_look_long(one_slot):
    http = one_slot.http
    long_jobs = [submit(http, **HOUR_LONG) for _ in range(5)]
    run(http, method="kmeans")
    jobs = [read(http, job_id) for job_id in long_jobs]
    assert [(job["status"], job["attempts"]) for job in jobs] == [("running", 1)] + [("queued", 0)] * 4


def test_a_short_job_passes_jobs_that_only_prove_long(one_slot):
    http = one_slot.http
    primary, backfill = (submit(http, method="kmeans", seed=seeds.ENDLESS) for _ in range(2))
    wait_until_running(http, backfill)
    run(http, method="kmeans")
    assert [read(http, job_id)["status"] for job_id in (primary, backfill)] == ["running", "queued"]
    http.post(f"/jobs/{primary}/cancel")
    wait_until_running(http, backfill, attempts=2)


def test_a_job_alone_gets_every_core_and_jobs_together_share_them(one_slot):
    def cores_of(job_id):
        return (read(one_slot.http, job_id)["progress"] or {}).get("k")

    first = submit(one_slot.http, method="kmeans", seed=seeds.ENDLESS)
    wait_for(lambda: cores_of(first) == machine_cores())
    second = submit(one_slot.http, method="kmeans", seed=seeds.ENDLESS)
    wait_for(lambda: cores_of(first) == cores_of(second) == max(1, machine_cores() // 2))
    one_slot.http.delete(f"/jobs/{second}")
    wait_for(lambda: cores_of(first) == machine_cores())


def test_short_jobs_run_one_to_a_slot(one_slot):
    jobs = [submit(one_slot.http, method="kmeans", k=2) for _ in range(10)]
    jobs = [ended(one_slot.http, job_id) for job_id in jobs]
    assert all(first["finished_at"] < second["started_at"] for first, second in pairwise(jobs))


def test_a_comparison_starves_no_job_and_can_be_canceled(one_slot):
    http = one_slot.http
    comparison = submit(http, path="/comparisons", methods="tlbo,de", runs=200, max_evaluations=10**10)
    run(http, method="kmeans")
    assert read(http, comparison, "/comparisons")["status"] == "running"
    problem(http.get(f"/comparisons/{comparison}/report"), 409)
    assert http.post(f"/comparisons/{comparison}/cancel").json()["status"] == "canceled"
    wait_for(lambda: len(runners(one_slot)) <= 1)
    for job in http.get("/jobs").json()["items"]:
        http.delete(f"/jobs/{job['id']}")
    http.delete(f"/comparisons/{comparison}")
    wait_for(lambda: not leaked_keys(one_slot))


def test_a_comparison_survives_a_kill_and_matches_the_library(one_slot):
    http, spec = one_slot.http, {"methods": "tlbo,de", "runs": 3, "max_evaluations": 20_000}
    comparison = submit(http, path="/comparisons", **spec)
    wait_for(lambda: read(http, comparison, "/comparisons")["progress"], interval=0.01)
    one_slot.pool_children()[0].kill()
    result, expected = ended(http, comparison, "/comparisons")["result"], compare(read_table(CSV), **spec)
    assert [(run["method"], run["seed"], run["cs"]) for run in result["runs"]] == [
        (run.method, run.seed, run.cs) for run in expected.runs
    ]
    assert "<svg" in http.get(f"/comparisons/{comparison}/report").text


def test_a_run_that_keeps_dying_fails_its_comparison(one_slot):
    comparison = submit(one_slot.http, path="/comparisons", methods="kmeans", runs=1, seed=seeds.CRASH)
    assert ended(one_slot.http, comparison, "/comparisons")["error"]["code"] == "crashed"


def test_two_apis_and_two_workers_serve_one_queue(tmp_path):
    with (
        Stack(tmp_path, apis=2, workers=2, concurrency=1) as stack,
        httpx.Client(base_url=stack.urls["api2"], timeout=120, trust_env=False) as other,
    ):
        wait_for(lambda: other.get("/readyz").json().get("workers") == 2)
        comparison = submit(stack.http, path="/comparisons", methods="kmeans,tlbo", runs=6)
        pairs = [(stack.http, other), (other, stack.http)] * 5
        sent = [(submit(sender, method="kmeans"), reader) for sender, reader in pairs]
        jobs = [ended(reader, job_id) for job_id, reader in sent]
        assert {(job["status"], job["attempts"]) for job in jobs} == {("succeeded", 1)}
        assert len(ended(other, comparison, "/comparisons")["result"]["runs"]) == 12
        assert comparison in stack.log("worker")
        assert comparison in stack.log("worker2")
