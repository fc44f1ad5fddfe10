"""What a pool child does with a task: hold its lease until it ends, and let short tasks past it.

A job's length is not known in advance, so short jobs cannot have a queue of their own. Instead, a slot whose
primary task proves long backfills: it also runs the waiting task that looks shortest. If that proves long
too, it returns to its place in the queue at no cost to its tries. A task that lost its worker may be
backfilled however long it is, since another task has usually taken its slot by the time the loss is known.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import wait

from autok_jobs.errors import REDIS_AWAY
from autok_jobs.leases import Claim, Leases, Outcome
from autok_jobs.queue import Due
from autok_jobs.record import Failure
from autok_jobs.settings import Settings
from autok_worker.attempt import Attempt
from autok_worker.runner import RetryableFailure, Runner

_TICK_SECONDS = 0.25  # between lease renewals, which are also when a cancellation is noticed
_MUCH_SHORTER = 3  # a task must look this many times shorter than another to pass it
_PREEMPTION_RATIO = 15  # preempting loses work, so a backfill must first run this many times the other's cost
_MOST_IDLE_BYTES = 2**30  # a larger runner is ended, to give its memory back


class Slot:
    def __init__(
        self,
        settings: Settings,
        publish: Callable[[Due], None],
        stopping: Callable[[], bool],
        beat: Callable[[], None],
    ) -> None:
        self._settings = settings
        self._publish = publish
        self._stopping = stopping
        self._beat = beat
        self._leases = Leases(settings)
        self._attempts: list[Attempt] = []  # the primary task, then any backfill
        self._idle: Runner | None = None

    def run(self, task_id: str) -> None:
        """Returns once the task and any backfill have ended or been handed back."""
        self._beat()
        try:
            with suppress(*REDIS_AWAY):  # the sweep will send the message again
                self._begin(task_id)
            next_tick = time.monotonic() + _TICK_SECONDS
            while self._attempts and not self._stopping():
                self._beat()
                self._listen(next_tick - time.monotonic())
                with suppress(*REDIS_AWAY):  # computing goes on, and an ending is kept until it is stored
                    ticked = time.monotonic() >= next_tick
                    next_tick = time.monotonic() + _TICK_SECONDS if ticked else next_tick
                    self._store_endings()
                    if ticked:
                        self._tick()
        finally:
            self._leave()

    def _begin(self, task_id: str) -> None:
        claim: Claim | None = None if self._stopping() else self._leases.claim(task_id)
        if claim:
            runner, self._idle = self._idle, None
            if runner and not runner.usable:
                runner.kill()
                runner = None
            self._attempts.append(Attempt(claim, runner or Runner(self._settings), self._settings))

    def _listen(self, seconds: float) -> None:
        running = {attempt.runner.pipe: attempt for attempt in self._attempts if not attempt.ending}
        ready = wait(list(running), max(0, seconds))
        for pipe, attempt in running.items():
            if pipe in ready:
                self._publish(attempt.receive())

    def _store_endings(self) -> None:
        for attempt in list(self._attempts):
            match attempt.ending:
                case Outcome() as outcome:
                    due = self._leases.finish(attempt.claim, outcome)
                    self._publish(due or ())
                    self._drop(attempt, "refused" if due is None else "succeeded")
                case Failure() as failure:
                    self._leases.fail(attempt.claim, failure)
                    self._drop(attempt, failure.code)
                case RetryableFailure(failure):
                    self._leases.lose(attempt.claim, failure)
                    self._drop(attempt, failure.code)

    def _tick(self) -> None:
        for attempt in list(self._attempts):
            tasks_on_host = self._leases.renew(attempt.claim, attempt.progress)
            attempt.progress = None
            if tasks_on_host:
                attempt.runner.share_cores(tasks_on_host)
                attempt.check_health()
            else:
                self._drop(attempt, "withdrawn")  # canceled, deleted, or given to another worker
        if self._attempts:
            self._backfill(*self._attempts)

    def _backfill(self, primary: Attempt, backfill: Attempt | None = None) -> None:
        short = self._settings.short_job_seconds
        under = min(short, max(primary.claim.cost, primary.seconds) / _MUCH_SHORTER)
        if backfill:
            under = min(under, max(backfill.claim.cost / _MUCH_SHORTER, backfill.seconds / _PREEMPTION_RATIO))
        # Runs of comparisons are timed against each other, so they do not share a slot.
        waiting = self._leases.next_backfill(
            under, steps=primary.claim.kind == "job", interrupted=not backfill
        )
        if backfill and (waiting or (backfill.seconds > short and not backfill.claim.interrupted)):
            self._leases.step_aside(backfill.claim, backfill.seconds)
            self._drop(backfill, "stepped_aside")
        if waiting:
            self._begin(waiting)

    def _drop(self, attempt: Attempt, outcome: str) -> None:
        """Keep the runner for the next task only if it ended this one well, and holds little memory."""
        self._attempts.remove(attempt)
        ended_well = isinstance(attempt.ending, Outcome)
        if ended_well and not self._idle and attempt.runner.usage()[1] < _MOST_IDLE_BYTES:
            self._idle = attempt.runner
        else:
            attempt.runner.kill()
        attempt.log("task ended", outcome=outcome)

    def _leave(self) -> None:
        """The worker is stopping. If Redis is away too, the leases run out instead."""
        with suppress(*REDIS_AWAY):
            self._store_endings()
        for attempt in list(self._attempts):
            with suppress(*REDIS_AWAY):
                self._leases.hand_back(attempt.claim)
            self._drop(attempt, "handed_back")
