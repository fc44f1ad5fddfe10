"""Whatever is killed or goes wrong, an accepted job ends once, and harms no other."""

import signal

import psutil
import pytest
import redis

from tests.service import misbehaving_worker as seeds
from tests.service.calls import (
    CSV,
    HOUR_LONG,
    ended,
    metric,
    problem,
    read,
    redis_of,
    run,
    runners,
    submit,
    wait_until_running,
)
from tests.support import free_port, wait_for

SLOW = {"method": "kmeans", "seed": seeds.SLOW}
ENDLESS = {"method": "kmeans", "seed": seeds.ENDLESS}


def gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


def restart(stack, *names):
    for name in names:
        stack.kill(name)
    for name in names:
        stack.start(name)


KILLS = {
    "runner": lambda stack: runners(stack)[0].kill(),
    "pool child": lambda stack: stack.pool_children()[0].kill(),
    "worker": lambda stack: restart(stack, "worker"),
    "api": lambda stack: restart(stack, "api"),
    "redis": lambda stack: restart(stack, "redis"),
    "everything": lambda stack: restart(stack, "redis", "api", "worker"),
}


@pytest.mark.parametrize("victim", KILLS)
def test_a_job_survives_a_kill(one_slot, victim):
    http = one_slot.http
    job_id, waiting = submit(http, **SLOW), submit(http, method="tlbo", max_evaluations=10**10, time_limit=3)
    wait_until_running(http, job_id)
    KILLS[victim](one_slot)
    job = ended(http, job_id)
    assert ended(http, waiting)["status"] == "succeeded"
    assert job["attempts"] == (1 if victim in ("api", "redis") else 2)
    assert job["result"] | {"seconds": 0} == run(http, **SLOW)["result"] | {"seconds": 0}


def test_a_long_job_runs_again_though_another_has_taken_its_place(one_slot):
    first, second = (submit(one_slot.http, **HOUR_LONG) for _ in range(2))
    wait_until_running(one_slot.http, first)
    one_slot.pool_children()[0].kill()
    wait_until_running(one_slot.http, second)
    wait_until_running(one_slot.http, first, attempts=2)


def test_a_long_outage_costs_a_running_job_nothing(one_slot):
    http = one_slot.http
    job_id = submit(http, **ENDLESS)
    wait_until_running(http, job_id)
    one_slot.kill("redis")
    for answer in (http.get(f"/jobs/{job_id}"), http.post("/jobs", content=CSV), http.get("/readyz")):
        problem(answer, 503)
        assert int(answer.headers["retry-after"]) > 0
    assert (http.get("/healthz").status_code, metric(http, "autok_redis_up")) == (200, 0)
    with pytest.raises(psutil.TimeoutExpired):
        runners(one_slot)[0].wait(6)  # longer than the lease
    one_slot.start("redis")
    job = http.get(f"/jobs/{job_id}", headers={"Prefer": "wait=4"}).json()
    assert (job["status"], job["attempts"]) == ("running", 1)


def test_a_frozen_workers_late_write_is_refused(one_slot):
    http = one_slot.http
    job_id = submit(http, **SLOW)
    wait_until_running(http, job_id)
    (holder,) = one_slot.pool_children()
    one_slot.process("worker").suspend()  # or it would replace the holder
    holder.suspend()  # its runner goes on, and has a result ready when it wakes
    try:
        wait_for(lambda: read(http, job_id)["status"] == "queued")
        one_slot.start("worker2")
        job = ended(http, job_id)
    finally:
        holder.resume()
        one_slot.process("worker").resume()
        one_slot.stop("worker2")  # a killed worker counts as ready for a few seconds more
    wait_for(lambda: f'"task ended","job_id":"{job_id}"' in one_slot.log("worker"))
    assert job["attempts"] == 2
    assert read(http, job_id) == job


@pytest.mark.parametrize("state", ["idle", "given a task", "busy"])
def test_a_frozen_pool_child_is_not_ready_and_is_replaced(one_slot, state):
    http, jobs = one_slot.http, []
    if state == "busy":
        jobs.append(submit(http, **SLOW))
        wait_until_running(http, jobs[0])
    (child,) = one_slot.pool_children()
    child.suspend()
    if state == "given a task":
        jobs.append(submit(http, method="kmeans"))
    wait_for(lambda: http.get("/readyz").status_code == 503)
    wait_for(lambda: gone([child]))
    jobs.append(submit(http, method="kmeans"))
    assert {ended(http, job_id)["status"] for job_id in jobs} == {"succeeded"}
    wait_for(lambda: http.get("/readyz").status_code == 200)


def test_a_frozen_redis_gets_no_pool_child_replaced(one_slot):
    job_id = submit(one_slot.http, **ENDLESS)
    wait_until_running(one_slot.http, job_id)
    (child,) = one_slot.pool_children()
    one_slot.process("redis").suspend()
    try:
        with pytest.raises(psutil.TimeoutExpired):
            child.wait(10)  # longer than a frozen child is left
    finally:
        one_slot.process("redis").resume()
    job = one_slot.http.get(f"/jobs/{job_id}", headers={"Prefer": "wait=4"}).json()
    assert (job["status"], job["attempts"], one_slot.pool_children()) == ("running", 1, [child])


def test_every_process_follows_a_failover(one_slot):
    http = one_slot.http
    report = f"/jobs/{run(http, method='kmeans')['id']}/report"
    assert http.get(report).is_success  # the API's pool and an idle runner now have connections too
    processes = [one_slot.process("api"), one_slot.process("worker"), *one_slot.pool_children()]
    with one_slot.failed_over() as old:
        # Cut off from the new primary, it lacks all that follows, announcements included.
        redis.Redis.from_url(old.url).replicaof("127.0.0.1", free_port())
        job_id = wait_for(lambda: http.post("/jobs?method=kmeans", content=CSV).json().get("id"))
        job = http.get(f"/jobs/{job_id}", headers={"Prefer": "wait=600"}).json()
        assert (job["status"], job["attempts"]) == ("succeeded", 1)
        assert http.get(f"/jobs/{job_id}/report").is_success

    job_id = submit(http, **ENDLESS)
    wait_until_running(http, job_id)
    with one_slot.failed_over():
        steps = wait_for(lambda: read(http, job_id).get("progress"))["fe_count"]
        wait_for(lambda: read(http, job_id)["progress"]["fe_count"] > steps + 10)
    assert read(http, job_id)["attempts"] == 1
    assert not any(gone([process]) for process in processes)


def test_sigterm_hands_a_job_back_without_costing_a_try(one_slot):
    http, handed_back = one_slot.http, 'autok_job_retries_total{cause="handed_back"}'
    job_id, before = submit(http, **ENDLESS), metric(http, handed_back)
    for attempt in (1, 2):  # leaves one try
        wait_until_running(http, job_id, attempt)
        runners(one_slot)[0].kill()
    wait_until_running(http, job_id, 3)
    one_slot.stop("worker")
    assert one_slot.processes["worker"].popen.returncode == 0
    assert (read(http, job_id)["status"], metric(http, handed_back)) == ("queued", before + 1)
    problem(http.get("/readyz"), 503)


def test_sigterm_to_every_process_at_once_costs_no_try_either(one_slot):
    job_id = submit(one_slot.http, **ENDLESS)
    wait_until_running(one_slot.http, job_id)
    worker = one_slot.process("worker")
    for process in (worker, *worker.children(recursive=True)):
        process.send_signal(signal.SIGTERM)
    one_slot.processes["worker"].popen.wait(60)
    assert read(one_slot.http, job_id)["status"] == "queued"
    assert redis_of(one_slot).hget(f"autok:job:{job_id}", "losses") is None


@pytest.mark.parametrize("process", ["worker", "api"])
def test_children_die_with_their_parent(one_slot, process):
    wait_until_running(one_slot.http, submit(one_slot.http, **ENDLESS))
    children = one_slot.process(process).children(recursive=True)
    assert len(children) >= 2
    one_slot.process(process).kill()
    wait_for(lambda: gone(children))
    one_slot.start("api")


@pytest.mark.parametrize(
    ("seed", "code", "attempts"),
    [
        (seeds.CRASH, "crashed", 3),
        (seeds.MEMORY_ERROR, "out_of_memory", 3),
        (seeds.LEAK, "out_of_memory", 3),
        (seeds.SPIN, "hung", 3),
        (seeds.RAISE, "internal_error", 1),
        (seeds.PANIC, "internal_error", 1),
    ],
)
def test_a_bad_job_fails_with_its_reason_and_harms_no_other(one_slot, seed, code, attempts):
    http = one_slot.http
    bad, good = submit(http, method="kmeans", seed=seed), submit(http, method="kmeans")
    job = ended(http, bad)
    assert (job["status"], job["error"]["code"], job["attempts"]) == ("failed", code, attempts)
    assert (ended(http, good)["status"], read(http, good)["attempts"]) == ("succeeded", 1)
    assert "private" not in one_slot.log("worker") + job["error"]["detail"]
    assert all(line.startswith("{") for line in one_slot.log("worker").splitlines())


def test_cancel_stops_a_call_that_never_yields(one_slot):
    job_id = submit(one_slot.http, method="kmeans", seed=seeds.HOLD_THE_GIL)
    wait_for(lambda: (read(one_slot.http, job_id)["progress"] or {}).get("stage") == "misbehaving")
    computing = runners(one_slot)
    one_slot.http.post(f"/jobs/{job_id}/cancel")
    wait_for(lambda: gone(computing), seconds=2)
    assert run(one_slot.http, method="kmeans")["attempts"] == 1
