"""Processes for heavy work, which would otherwise hold the interpreter's lock or exhaust the API's memory."""

import asyncio
import logging
import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import IO, Any, TypeVar

from redis import RedisError

from autok.errors import AutokError
from autok_jobs.logs import configure_logging, describe_fault, log
from autok_jobs.priority import lower_priority
from autok_service.api.compute.warmup import warm_up_pool

Answer = TypeVar("Answer")

POOL_SIZE = 3  # each may hold a table of the largest size in memory


class ProcessPool:
    """Unlike `ProcessPoolExecutor`, it passes open files, and a process that dies fails only its own call."""

    def __init__(self) -> None:
        self._idle: list[_Child] = []
        self._slots = asyncio.Semaphore(POOL_SIZE)

    async def run(
        self, function: Callable[..., Answer], *arguments: Any, file: IO[bytes] | None = None
    ) -> Answer:
        """`function(*arguments)` in another process. Given an open `file`, it gets that first."""
        async with self._slots:
            self._idle = [child for child in self._idle if child.process.is_alive()]
            child = self._idle.pop() if self._idle else _Child()
            try:
                answer: Answer | Exception = await asyncio.to_thread(child.call, function, arguments, file)
            except BaseException:
                child.process.kill()
                raise
            self._idle.append(child)
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        for child in self._idle:
            child.process.kill()


class _Child:
    def __init__(self) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        # Spawned, because a fork of a process that has run polars hangs.
        self.process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(far_end,), daemon=True
        )
        self.process.start()
        far_end.close()

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], file: IO[bytes] | None) -> Any:
        try:
            self._pipe.send((function, arguments, file is not None))
            if file is not None:
                descriptor = file.fileno()  # this moves a spooled file to disk
                file.flush()
                send_handle(self._pipe, descriptor, self.process.pid)
            return self._pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            log("a pool process died", logging.ERROR, exit_code=self.process.exitcode)
            raise MemoryError from None  # the system killed it, or an allocator gave up


def _serve(pipe: Connection) -> None:
    """Ends when the API closes its end of the pipe, as it does by dying."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    configure_logging()
    try:
        while True:
            function, arguments, has_file = pipe.recv()
            if function is not warm_up_pool:  # a busy machine must not hold up readiness
                lower_priority()
            if has_file:
                with os.fdopen(recv_handle(pipe), "r+b") as file:
                    answer = _answer(function, file, *arguments)
            else:
                answer = _answer(function, *arguments)
            pipe.send(answer)
            del answer
    except (EOFError, OSError):
        os._exit(0)


def _answer(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (AutokError, RedisError, MemoryError) as error:
        return error
    except Exception as error:
        log("a pool process raised an exception", logging.ERROR, **describe_fault(error))
        return RuntimeError()
