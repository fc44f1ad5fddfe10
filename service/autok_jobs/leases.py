"""The workers' side of the store: claim a task, keep it, and finish it or give it back."""

import socket
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from autok_jobs.blobs import Staged, load
from autok_jobs.connections import primary_client
from autok_jobs.queue import Due
from autok_jobs.record import Failure, child_key, job_key
from autok_jobs.scripts import run_script
from autok_jobs.settings import Settings


class Claim(NamedTuple):
    """The right to run a task, for as long as `attempt` is the record's."""

    id: str
    attempt: int
    kind: Literal["job", "step"]  # a step is a comparison's run or summary, or a part of a round
    job_id: str  # of the job or the comparison
    request_id: str
    spec: str
    cost: float  # the least seconds that it is thought to take
    interrupted: bool  # it was running when its worker stopped or died
    tasks_on_host: int  # itself included
    dataset_id: str = ""  # a job with a source has none
    scores: bool = False  # the job labels its source with a model, and fits none
    step: int = 0
    runs: int = 0  # the step with this number is the summary
    round: str = ""  # the digest of the round whose part number `step` this is


class Outcome(NamedTuple):
    """What a task produced."""

    result: bytes
    blobs: Mapping[str, Staged] = {}


class Leases:
    """Every write is fenced: it does nothing unless the claim still stands. Each is safe to repeat."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._host = socket.gethostname()

    def claim(self, task_id: str) -> Claim | None:
        """Start a queued task. None means that the message was a duplicate, or the job is gone."""
        answer = run_script(self._settings, "claim", id=task_id, host=self._host)
        return Claim(**answer) if answer else None

    def next_backfill(self, under_seconds: float, *, steps: bool, interrupted: bool) -> str | None:
        """Of the tasks that no free worker has taken: the shortest, or else one that was interrupted."""
        wanted = {"under": under_seconds, "steps": steps, "interrupted": interrupted}
        task_id: str | None = run_script(self._settings, "backfill", **wanted)
        return task_id

    def renew(self, claim: Claim, progress: str | None) -> int:
        """Returns how many tasks run on this host; 0 means that the claim no longer stands."""
        return int(self._fenced("renew", claim, progress=progress))

    def finish(self, claim: Claim, outcome: Outcome) -> Due | None:
        """Returns the steps that follow; None means that the outcome was refused."""
        chunks = [staged.last_chunk for staged in outcome.blobs.values()]
        blobs = [staged.described(name) for name, staged in outcome.blobs.items()]
        due: Due | None = self._fenced("finish", claim, outcome.result, *chunks, blobs=blobs)
        return due

    def fail(self, claim: Claim, failure: Failure) -> None:
        """End the job: another try would go the same way."""
        self._fenced("release", claim, reason="failed", error=failure.model_dump_json())

    def lose(self, claim: Claim, failure: Failure) -> None:
        """Spend one of the job's tries. `failure` ends the job if it was the last."""
        self._fenced("release", claim, reason="lost", error=failure.model_dump_json(), cause=failure.code)

    def hand_back(self, claim: Claim) -> None:
        """Return the task to the front of the queue at no cost."""
        self._fenced("release", claim, reason="handed_back")

    def step_aside(self, claim: Claim, seconds: float) -> None:
        """Return a task that started out of turn, and ran for `seconds`, to its place in the queue."""
        self._fenced("release", claim, reason="stepped_aside", cost=max(claim.cost, seconds))

    def open_round(self, claim: Claim, digest: str, packed: Staged, parts: int, before: int) -> None:
        """Have a round's parts issued. The job's earlier rounds had `before` parts in all."""
        blob = packed.described(digest)
        self._fenced("open_round", claim, packed.last_chunk, blob=blob, parts=parts, before=before)

    def take_part(self, claim: Claim) -> tuple[Claim | None, Due]:
        """A part of the job's open round that no worker has claimed, and the steps to publish."""
        answer = self._fenced("take_part", claim)
        return claim._replace(kind="step", **answer["part"]) if "part" in answer else None, answer["due"]

    def report_presence(self, name: str, slots: int) -> None:
        run_script(self._settings, "presence", worker=f"{self._host}:{name}", slots=slots)

    def host_has_worker(self) -> bool:
        workers = run_script(self._settings, "stats")["worker_names"]
        return any(worker.startswith(f"{self._host}:") for worker in workers)

    def _fenced(self, script: str, claim: Claim, *chunks: bytes, **named: Any) -> Any:
        return run_script(self._settings, script, *chunks, id=claim.id, attempt=claim.attempt, **named)


def finished_runs(settings: Settings, comparison_id: str) -> list[bytes]:
    """The records of a comparison's runs, in order."""
    runs = primary_client(settings.redis_url).hgetall(child_key(job_key(comparison_id), "runs"))
    return [runs[index] for index in sorted(runs, key=int)]


def output_name(digest: str, index: int) -> str:
    """The name of the one blob in a part's outcome."""
    return f"{digest}.{index}"


def load_from_rounds(settings: Settings, job_id: str, name: str) -> bytes:
    """The open round, by its digest, or any round's output."""
    return load(settings, child_key(job_key(job_id), "rounds"), name)


def wait_for_a_part(settings: Settings, job_id: str, seconds: float) -> None:
    """Returns as soon as one has finished since the last call, or after `seconds`."""
    primary_client(settings.redis_url).blpop([child_key(job_key(job_id), "wake")], seconds)
