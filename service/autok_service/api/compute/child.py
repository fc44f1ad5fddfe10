"""One process of the pool. It can be killed at any moment, and leaves no file behind however it ends."""

import logging
import multiprocessing
import os
import signal
import subprocess
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from typing import IO, Any, NamedTuple

import psutil
from redis import RedisError

from autok.errors import AutokError, is_failure
from autok_jobs.logs import configure_logging, describe_fault, log
from autok_jobs.priority import POOL_NICENESS, lower_priority
from autok_service.api.compute.warmup import warm_up_pool

# Removes a folder when its input closes: when the process that started it ends, even by kill -9.
_REMOVER = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; rm -rf \"$0\"")


class Call(NamedTuple):
    """`function(*arguments)`. Given an open `file`, the function gets that first."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()
    file: IO[bytes] | None = None


class Child:
    def __init__(self) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        # Spawned, because a fork of a process that has run polars hangs.
        self._process = multiprocessing.get_context("spawn").Process(
            target=_serve, args=(far_end,), daemon=True
        )
        self._process.start()
        far_end.close()
        self._usage = psutil.Process(self._process.pid)
        self._killed = False
        self._warm = False
        self._cpu_at_call: float | None = None

    @property
    def usable(self) -> bool:
        return not self._killed and self._process.is_alive()

    def lower_priority(self) -> None:
        lower_priority(self._usage.pid, POOL_NICENESS)

    def call(self, call: Call) -> Any:
        """This blocks. An exception that the function raised is returned."""
        try:
            self._warm = self._warm or self._pipe.recv()
            self._cpu_at_call = self._cpu_seconds()
            self._pipe.send((call.function, call.arguments, call.file is not None))
            if call.file is not None:
                descriptor = call.file.fileno()  # this moves a spooled file to disk
                call.file.flush()
                send_handle(self._pipe, descriptor, self._process.pid)
            return self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            if not self._killed:
                log("a pool process died", logging.ERROR, exit_code=self._process.exitcode)
            raise MemoryError from None  # the system killed it, or an allocator gave up
        finally:
            self._cpu_at_call = None

    def cpu_seconds_of_call(self) -> float:
        """Starting the process does not count."""
        at_call = self._cpu_at_call
        return 0 if at_call is None else self._cpu_seconds() - at_call

    def kill(self) -> None:
        self._killed = True
        self._process.kill()

    def _cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(self._usage.cpu_times()[:2])
        return 0


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    configure_logging()
    threading.Thread(target=_end_with_the_api, daemon=True).start()
    # XlsxWriter needs files with names. The remover has its own session, so that it outlives a group's kill.
    tempfile.tempdir = tempfile.mkdtemp(prefix="autok-")
    remover = subprocess.Popen((*_REMOVER, tempfile.tempdir), stdin=subprocess.PIPE, start_new_session=True)
    with remover, suppress(EOFError, OSError):
        _answer(warm_up_pool)
        pipe.send(True)
        while True:
            function, arguments, has_file = pipe.recv()
            if has_file:
                with os.fdopen(recv_handle(pipe), "r+b") as file:
                    answer = _answer(function, file, *arguments)
            else:
                answer = _answer(function, *arguments)
            pipe.send(answer)
            del answer


def _end_with_the_api() -> None:
    if api := multiprocessing.parent_process():
        api.join()
        os._exit(0)


def _answer(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (AutokError, RedisError, MemoryError, OSError) as error:
        return error
    except BaseException as error:
        if not is_failure(error):
            raise
        log("a pool process raised an exception", logging.ERROR, **describe_fault(error))
        return RuntimeError()
