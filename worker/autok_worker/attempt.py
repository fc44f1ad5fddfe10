"""One try at one task: follow its runner, and judge whether it is healthy."""

import time
from typing import Any

from autok_jobs.leases import Claim
from autok_jobs.logs import log
from autok_jobs.queue import Due
from autok_jobs.settings import Settings
from autok_worker.runner import Ending, Issued, Runner, retryable

_FROZEN_SECONDS = 20  # with neither progress nor CPU time; a task that computes gets `hung_seconds`
_LEAST_CPU_SECONDS = 0.1  # less than this is timers firing, not computing
_LONGEST_TICK_SECONDS = 1  # a longer gap means that this process was stopped too


class Attempt:
    def __init__(self, claim: Claim, runner: Runner, settings: Settings) -> None:
        self.claim = claim
        self.runner = runner
        self.progress: str | None = None  # until it has been stored
        self.ending: Ending | None = None  # until it has been stored
        self._settings = settings
        self._started = self._examined = time.monotonic()
        self._silent_for = self._idle_for = self._cpu_seconds = 0.0
        runner.start(claim)
        self.log("task started")

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def log(self, message: str, **fields: Any) -> None:
        claim = self.claim
        step = {"step": claim.step} if claim.kind == "step" else {}
        ids = {"job_id": claim.job_id, "request_id": claim.request_id, "attempt": claim.attempt, **step}
        log(message, **ids, seconds=round(self.seconds, 3), **fields)

    def receive(self) -> Due:
        """Take the runner's next message. Returns the steps that it wants published."""
        message = self.runner.receive()
        self._silent_for = self._idle_for = 0
        if isinstance(message, Issued):
            return message.due
        if isinstance(message, str):
            self.progress = message
        else:
            self.ending = message
        return ()

    def check_health(self) -> None:
        """End a task that hangs or has outgrown its memory."""
        now = time.monotonic()
        passed, self._examined = min(now - self._examined, _LONGEST_TICK_SECONDS), now
        cpu_seconds, memory = self.runner.usage()
        self._silent_for += passed
        self._idle_for += passed
        if cpu_seconds > self._cpu_seconds + _LEAST_CPU_SECONDS:
            self._idle_for, self._cpu_seconds = 0, cpu_seconds
        most = self._settings.max_job_memory_bytes
        if most and memory > most:
            self.ending = retryable(
                "out_of_memory", f"it needed more than the {most:,} bytes of memory allowed"
            )
        elif self._silent_for > self._settings.hung_seconds or self._idle_for > _FROZEN_SECONDS:
            self.ending = retryable("hung", f"it made no progress for {self._silent_for:.0f} seconds")
        if self.ending:
            self.runner.kill()
