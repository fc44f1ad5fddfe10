"""A child process that computes, so that it can be killed at any moment and its death harms nothing."""

import logging
import os
import signal
import time
from contextlib import suppress
from ctypes import c_int
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.sharedctypes import RawValue
from typing import NamedTuple, NoReturn

import psutil
from celery.platforms import set_pdeathsig

from autok.errors import InputError, is_failure
from autok.monitor import Progress
from autok.numeric.parallel import core_allowance, machine_cores
from autok_jobs.leases import Claim, Outcome
from autok_jobs.logs import describe_fault, log
from autok_jobs.priority import JOB_NICENESS, lower_priority
from autok_jobs.queue import Due
from autok_jobs.record import Failure, repeated_failure
from autok_jobs.settings import Settings
from autok_worker.outages import StorageGoneError
from autok_worker.work import Work

_REPORT_SECONDS = 0.1  # quicker than a slot stores progress, yet cheap beside a search


class RetryableFailure(NamedTuple):
    """A failure that may not recur. It costs the job one try."""

    failure: Failure


class Issued(NamedTuple):
    """Steps for the slot to publish, since a runner must not use the connections that it has inherited."""

    due: Due


Ending = Outcome | Failure | RetryableFailure
Message = Ending | Issued | str | None  # text is progress, as JSON; None is a heartbeat


def retryable(code: str, what_happened: str) -> RetryableFailure:
    return RetryableFailure(repeated_failure(code, what_happened))


class Runner:
    """Forked from a pool child, which has the kernels loaded and has never started a thread."""

    def __init__(self, settings: Settings) -> None:
        self.pipe, far_end = Pipe()
        self._tasks_on_host = RawValue(c_int, 1)
        self._exit_code: int | None = None
        self._pid = os.fork()
        if self._pid == 0:
            self.pipe.close()
            self._serve(settings, far_end)
        far_end.close()
        self._process = psutil.Process(self._pid)

    def start(self, claim: Claim) -> None:
        self.share_cores(claim.tasks_on_host)
        with suppress(OSError):  # if the process has just died, `receive` says so
            self.pipe.send(claim)

    def share_cores(self, tasks_on_host: int) -> None:
        self._tasks_on_host.value = tasks_on_host

    def receive(self) -> Message:
        try:
            message: Message = self.pipe.recv()
        except (EOFError, OSError):
            code = self.kill()
            if code == -signal.SIGKILL:
                return retryable("killed", "its process was killed, as happens when memory runs out")
            how = f"signal {-code}" if code < 0 else f"exit status {code}"
            return retryable("crashed", f"its process crashed with {how}")
        return message

    def usage(self) -> tuple[float, int]:
        """CPU seconds and resident bytes."""
        try:
            return sum(self._process.cpu_times()[:2]), self._process.memory_info().rss
        except psutil.Error:
            return 0, 0

    @property
    def usable(self) -> bool:
        """An idle runner's pipe is readable only if the process has died."""
        return self._exit_code is None and not self.pipe.poll()

    def kill(self) -> int:
        if self._exit_code is None:
            os.kill(self._pid, signal.SIGKILL)
            self._exit_code = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            self.pipe.close()
        return self._exit_code

    def _serve(self, settings: Settings, pipe: Connection) -> NoReturn:
        try:
            _tie_to_parent()
            lower_priority(os.getpid(), JOB_NICENESS)
            reporter, cores = _Reporter(pipe), machine_cores()
            work = Work(settings, reporter, reporter.publish)
            with core_allowance(lambda: max(1, cores // self._tasks_on_host.value)):
                while True:
                    pipe.send(_attempt(work, pipe.recv()))
        finally:
            os._exit(1)


def _tie_to_parent() -> None:
    """Only the parent decides when this process stops, and it does not outlive the parent."""
    set_pdeathsig("SIGKILL")
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)


def _attempt(work: Work, claim: Claim) -> Ending:
    try:
        return work.perform(claim)
    except InputError as error:
        place = {"field": error.field, "row": error.row, "column": error.column}
        return Failure.model_validate(
            {"code": "invalid_input", "title": "The input cannot be used", "detail": str(error), **place}
        )
    except StorageGoneError as error:
        return Failure(code="storage_unavailable", title="The job could not finish", detail=str(error))
    except MemoryError:
        return retryable("out_of_memory", "it ran out of memory")
    except BaseException as error:
        if not is_failure(error):
            raise
        log("task raised an exception", logging.ERROR, job_id=claim.job_id, **describe_fault(error))
        detail = f"The job met a fault in autok ({type(error).__name__}). The worker's log says where."
        return Failure(code="internal_error", title="The job could not finish", detail=detail)


class _Reporter:
    """Sends progress to the slot: at each new stage, and otherwise at a limited rate."""

    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe
        self._next = 0.0
        self._stage = ""

    def __call__(self, progress: Progress | None) -> None:
        stage = progress.stage if progress else self._stage
        if time.monotonic() >= self._next or stage != self._stage:
            self._next, self._stage = time.monotonic() + _REPORT_SECONDS, stage
            self._pipe.send(progress.model_dump_json() if progress else None)

    def publish(self, due: Due) -> None:
        if due:
            self._pipe.send(Issued(due))
