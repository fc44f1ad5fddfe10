"""Run Redis, the API and a worker together until told to stop."""

import errno
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import httpx

from autok.errors import AutokError
from autok_jobs.server.checks import wait_for_redis
from autok_jobs.settings import Settings, share_of_memory_limit
from autok_service.api.http.access import check_bind
from autok_service.launch.commands import api_command, worker_command
from autok_service.launch.process import ManagedProcess
from autok_service.launch.redis_server import running_redis

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_USUAL_START_SECONDS = 8  # a start that takes longer is probably compiling, so the user is told
_POLL_SECONDS = 0.2  # soon enough for a person, and nearly free
_API_START_SECONDS = 300  # only a broken start takes this long
_STORAGE_SHARE = 0.4  # of a container's memory; what storage.lua takes of a whole machine's


def check_address(host: str, port: int, allow_open_access: bool) -> None:
    """Refuse an address that is unsafe or taken."""
    check_bind(host, Settings.load(), allow_open_access)
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise AutokError(f"port {port} is in use; stop what holds it, or pass another --port") from None
        raise AutokError(f"cannot listen on {host}, port {port}: {error.strerror}") from None


def serve_until_stopped(
    host: str, port: int, allow_open_access: bool, data_folder: Path, workers: int | None
) -> None:
    """Ctrl-C or SIGTERM stops the API, then the worker, which hands its jobs back, then Redis."""
    check_address(host, port, allow_open_access)
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        processes, environment = [], {}
        if redis_url := os.environ.get("AUTOK_REDIS_URL"):
            _say("Jobs are kept in the Redis at AUTOK_REDIS_URL.")
            wait_for_redis(redis_url)
        else:
            redis = running.enter_context(running_redis(data_folder))
            processes.append(redis.process)
            environment = {"AUTOK_REDIS_URL": redis.url, "AUTOK_REDIS_FOLDER": str(redis.folder)}
            environment |= storage_setting()
            _say(f"Jobs are kept in {data_folder}")
        worker = ManagedProcess("The worker", worker_command(workers), environment)
        api = ManagedProcess("The API", api_command(host, port, allow_open_access), environment)
        for process in (worker, api):
            running.callback(process.stop)
            process.start()
        running.callback(_say, "Stopping.")

        local_host = _LOOPBACK_FOR.get(host, host)
        url = f"http://[{local_host}]:{port}" if ":" in local_host else f"http://{local_host}:{port}"
        api.wait_until(lambda: _readiness(url) is not None, _API_START_SECONDS)
        _supervise([*processes, worker, api], url)


def storage_setting() -> dict[str, str]:
    """A Redis that runs here shares this container's memory limit, but does not see it."""
    most = Settings.load().max_storage_bytes or share_of_memory_limit(_STORAGE_SHARE)
    return {"AUTOK_MAX_STORAGE_BYTES": str(most)} if most else {}


def _supervise(processes: list[ManagedProcess], url: str) -> None:
    explain_at, ready = time.monotonic() + _USUAL_START_SECONDS, False
    while True:
        if not ready and (ready := _readiness(url) == httpx.codes.OK):
            _say(f"autok is ready at {url} (Ctrl-C stops it)")
        if not ready and time.monotonic() > explain_at:
            _say(f"{url} is up, and waits for a worker and Redis. The first start compiles for this machine.")
            explain_at = float("inf")
        for process in processes:
            process.restart_if_ended()
        time.sleep(_POLL_SECONDS)


def _readiness(url: str) -> int | None:
    """The status of /readyz, or None while nothing answers."""
    with suppress(httpx.TransportError):
        options: dict[str, Any] = {"trust_env": False, "verify": False}  # plain HTTP needs no certificates
        return httpx.get(f"{url}/readyz", headers={"Host": "localhost"}, **options).status_code
    return None


def _say(message: str) -> None:
    print(message, file=sys.stderr)
