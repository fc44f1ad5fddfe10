"""Run jobs through seeded kill -9s of every process, and compare them with an undisturbed run.

python -m benchmarks.faults [--jobs 500] [--kills 50] [--seed 0] [--evaluations 250000]
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from autok.client import Client, ServiceError
from tests.support import Stack, blobs_csv, wait_for
from tests.support.stack import status_of

VICTIMS = ("pool child", "worker", "api", "redis", "all")
RESTART_LIMIT = 15
STUCK_SECONDS = 120
EVALUATIONS = 250_000  # a job long enough for a kill to land in


@dataclass
class Outcome:
    kills: Counter = field(default_factory=Counter)
    restarted: int = 0
    longest_restart: float = 0
    most_attempts: int = 0
    faults: Counter = field(
        default_factory=Counter
    )  # jobs that were lost, stuck, failed, different or doubled


def run(folder, jobs, kills, seed, evaluations=EVALUATIONS):
    """Each kill lands while a batch of jobs is being submitted and run."""
    rng, outcome = random.Random(seed), Outcome()
    victims = [VICTIMS[number % len(VICTIMS)] for number in range(kills)]
    rng.shuffle(victims)
    with (
        Stack(folder / "disturbed") as stack,
        Client(stack.url, patience=STUCK_SECONDS) as client,
        ThreadPoolExecutor(1) as submitter,
        ThreadPoolExecutor(1) as meanwhile,
    ):
        expected = meanwhile.submit(undisturbed, folder / "undisturbed", jobs, evaluations)
        pending = []

        def is_under_way():
            return listed(stack, "running") or pending[-1].done()

        for turn, victim in enumerate(victims):
            batch = range(turn * jobs // kills, (turn + 1) * jobs // kills)
            pending.extend(submitter.submit(submit_slowly, client, number, evaluations) for number in batch)
            wait_for(is_under_way, STUCK_SECONDS)
            time.sleep(rng.uniform(0, 0.3))
            kill_and_restart(stack, victim, rng)
            outcome.kills[victim] += 1
            follow_recovery(stack, outcome)
            print(
                f"kill {turn + 1}: {victim}; longest restart {outcome.longest_restart:.1f} s", file=sys.stderr
            )

        for submission, result in zip(pending, expected.result(), strict=True):
            if fault := fault_of(submission.result(), result):
                outcome.faults[fault] += 1
        records = listed(stack)
        outcome.faults += Counter(doubled=len(records) - jobs)
        outcome.restarted = sum(record["attempts"] > 1 for record in records)
        outcome.most_attempts = max(record["attempts"] for record in records)
    return outcome


def undisturbed(folder, jobs, evaluations):
    with Stack(folder) as stack, Client(stack.url) as client:
        submitted = [submit(client, number, evaluations) for number in range(jobs)]
        return [comparable(job.wait(timeout=STUCK_SECONDS)) for job in submitted]


def submit(client, number, evaluations):
    """Each job has its own data and seed, so that one given another's result is noticed."""
    table = blobs_csv(k=2 + number % 5, seed=number)
    return client.submit(table, method="tlbo", refine=False, max_evaluations=evaluations, seed=number)


def submit_slowly(client, number, evaluations):
    time.sleep(0.05)
    return submit(client, number, evaluations)


def comparable(result):
    return result.model_dump(exclude={"seconds"})


def fault_of(job, expected):
    try:
        return None if comparable(job.wait(timeout=STUCK_SECONDS)) == expected else "different"
    except TimeoutError:
        return "stuck"
    except ServiceError as error:
        return "lost" if error.status == 404 else "failed"


def kill_and_restart(stack, victim, rng):
    if victim == "pool child":  # the worker replaces it
        with suppress(psutil.NoSuchProcess):
            children = wait_for(stack.pool_children)
            rng.choice([child for child in children if is_busy(child)] or children).kill()
        return
    names = list(stack.processes) if victim == "all" else [victim]
    for name in names:
        stack.process(name).kill()
    time.sleep(rng.uniform(0, 2))
    for name in names:
        stack.start(name, wait=False)
    # Not /readyz, which for a few seconds still counts a dead worker.
    wait_for(lambda: stack.pool_children() and status_of(f"{stack.url}/jobs") == 200, STUCK_SECONDS, 0.2)


def is_busy(process):
    return any(each.status() == psutil.STATUS_RUNNING for each in (process, *process.children()))


def follow_recovery(stack, outcome):
    """Wait until every job that the kill may have hit runs again or ends. One hit twice must end."""
    back = time.monotonic()
    unfinished = listed(stack, "running") + listed(stack, "queued")
    suspects = {job["id"]: job["attempts"] for job in unfinished if job["attempts"]}
    hit_twice = set()

    def has_moved_on(job_id):
        answer = stack.http.get(f"/jobs/{job_id}", params={"labels": False})
        if not answer.is_success:
            return answer.status_code == 404
        job = answer.json()
        if job["attempts"] > 2:
            hit_twice.add(job_id)
        if job["attempts"] > suspects.get(job_id, job["attempts"]):
            outcome.longest_restart = max(outcome.longest_restart, time.monotonic() - back)
            del suspects[job_id]
        return job["status"] not in ("queued", "running") or job_id not in {*suspects, *hit_twice}

    watched = set(suspects)
    while watched and time.monotonic() < back + STUCK_SECONDS:
        watched = {job_id for job_id in watched if not has_moved_on(job_id)}
        time.sleep(0.1)
    outcome.faults += Counter(stuck=len(watched))


def listed(stack, status=None):
    jobs, query = [], {"limit": 100} | ({"status": status} if status else {})
    while True:
        page = wait_for(
            lambda: (answer := stack.http.get("/jobs", params=query)).is_success and answer.json()
        )
        jobs += page["items"]
        if not page["next_cursor"]:
            return jobs
        query["cursor"] = page["next_cursor"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--evaluations", type=int, default=EVALUATIONS, help="the length of a job")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        outcome = run(Path(folder), **vars(arguments))
    print(f"{arguments.jobs} jobs through {arguments.kills} kills: {dict(outcome.kills)}")
    print(f"{outcome.restarted} jobs ran more than once, and none more than {outcome.most_attempts} times")
    print(f"longest from the processes being back to a job running again: {outcome.longest_restart:.1f} s")
    kinds = ("lost", "stuck", "failed", "different", "doubled")
    print(", ".join(f"{outcome.faults[kind]} {kind}" for kind in kinds))
    return bool(outcome.faults) or outcome.longest_restart > RESTART_LIMIT


if __name__ == "__main__":
    sys.exit(main())
