"""Run jobs through seeded faults of every kind, and compare them with an undisturbed run.

python -m benchmarks.faults [--jobs 500] [--faults 60] [--seed 0] [--evaluations 250000]
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path

from autok.client import Client, ServiceError
from benchmarks.fault_kinds import FAULTS, STUCK_SECONDS
from tests.support import Stack, blobs_csv, wait_for
from tests.support.disk import small_disk
from tests.support.greedy import large_job

RESTART_LIMIT = 15
DISK_MEGABYTES = 400
EVALUATIONS = 250_000  # a job long enough for a fault to land in


@dataclass
class Outcome:
    injected: Counter = field(default_factory=Counter)
    restarted: int = 0
    longest_restart: float = 0
    most_attempts: int = 0
    harmed: Counter = field(default_factory=Counter)  # jobs lost, stuck, failed, different or doubled


def run(folder, jobs, faults, seed, evaluations=EVALUATIONS):
    """Each fault lands while a batch of jobs is being submitted and run."""
    rng, outcome = random.Random(seed), Outcome()
    kinds = list(islice(cycle(FAULTS), faults))
    rng.shuffle(kinds)
    with (
        small_disk(DISK_MEGABYTES) as disk,
        Stack(folder, data_folder=disk) as stack,
        Client(stack.url, patience=STUCK_SECONDS) as client,
        ThreadPoolExecutor(1) as submitter,
        ThreadPoolExecutor(1) as meanwhile,
    ):
        expected = meanwhile.submit(undisturbed, folder / "undisturbed", jobs, evaluations)
        pending = []
        stack.large_job = large_job(stack.http, rows=200_000)

        def is_under_way():
            return listed(stack, "running") or pending[-1].done()

        for turn, kind in enumerate(kinds):
            batch = range(turn * jobs // faults, (turn + 1) * jobs // faults)
            pending.extend(submitter.submit(submit_slowly, client, number, evaluations) for number in batch)
            wait_for(is_under_way, STUCK_SECONDS)
            time.sleep(rng.uniform(0, 0.3))
            FAULTS[kind](stack, rng)
            outcome.injected[kind] += 1
            follow_recovery(stack, outcome)
            print(
                f"fault {turn + 1}: {kind}; longest restart {outcome.longest_restart:.1f} s", file=sys.stderr
            )

        for submission, result in zip(pending, expected.result(), strict=True):
            if harm := harm_to(submission.result(), result):
                outcome.harmed[harm] += 1
        records = [record for record in listed(stack) if record["id"] != stack.large_job]
        outcome.harmed += Counter(doubled=len(records) - jobs)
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
    """A job that is refused for a full disk was never accepted, and is sent again."""
    while True:
        time.sleep(0.05)
        try:
            return submit(client, number, evaluations)
        except ServiceError as error:
            if error.status != 507:
                raise


def comparable(result):
    return result.model_dump(exclude={"seconds"})


def harm_to(job, expected):
    try:
        return None if comparable(job.wait(timeout=STUCK_SECONDS)) == expected else "different"
    except TimeoutError:
        return "stuck"
    except ServiceError as error:
        return "lost" if error.status == 404 else "failed"


def follow_recovery(stack, outcome):
    """Wait until every job that the fault may have hit runs again or ends. One hit twice must end."""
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
    outcome.harmed += Counter(stuck=len(watched))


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
    parser.add_argument("--faults", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--evaluations", type=int, default=EVALUATIONS, help="the length of a job")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        outcome = run(Path(folder), **vars(arguments))
    print(f"{arguments.jobs} jobs through {arguments.faults} faults: {dict(outcome.injected)}")
    print(f"{outcome.restarted} jobs ran more than once, and none more than {outcome.most_attempts} times")
    print(f"longest from the processes being back to a job running again: {outcome.longest_restart:.1f} s")
    kinds = ("lost", "stuck", "failed", "different", "doubled")
    print(", ".join(f"{outcome.harmed[kind]} {kind}" for kind in kinds))
    return bool(outcome.harmed) or outcome.longest_restart > RESTART_LIMIT


if __name__ == "__main__":
    sys.exit(main())
