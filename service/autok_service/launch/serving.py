"""Run Redis, the API and a worker together until told to stop."""

import errno
import os
import signal
import socket
import sys
import time
from contextlib import ExitStack, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from autok.errors import AutokError
from autok_jobs.settings import Settings
from autok_service.api.access import check_bind
from autok_service.launch.commands import api_command, worker_command
from autok_service.launch.part import Part
from autok_service.launch.redis_server import running_redis
from autok_service.launch.supervisor import Supervisor

_LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}
_USUAL_START_SECONDS = 8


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
        parts, environment = [], {}
        if os.environ.get("AUTOK_REDIS_URL"):
            _say("Jobs are kept in the Redis at AUTOK_REDIS_URL.")
        else:
            redis = running.enter_context(running_redis(data_folder))
            parts.append(redis.part)
            environment["AUTOK_REDIS_URL"] = redis.url
            _say(f"Jobs are kept in {data_folder}")
        worker = Part("The worker", worker_command(workers), environment)
        api = Part("The API", api_command(host, port, allow_open_access), environment)
        for part in (worker, api):
            running.callback(part.stop)
            part.start()
        running.callback(_say, "Stopping.")

        local_host = _LOOPBACK_FOR.get(host, host)
        api.wait_until(lambda: _readiness(local_host, port) is not None, seconds=300)
        _supervise(Supervisor([*parts, worker, api]), local_host, port)


def _supervise(supervisor: Supervisor, host: str, port: int) -> None:
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    explain_at = time.monotonic() + _USUAL_START_SECONDS
    while _readiness(host, port) != HTTPStatus.OK:
        if time.monotonic() > explain_at:
            _say(
                f"{url} is up, and waiting for a worker and Redis. The first start compiles for this machine."
            )
            explain_at = float("inf")
        supervisor.restart_ended_parts()
        time.sleep(0.2)
    _say(f"autok is ready at {url} (Ctrl-C stops it)")
    while True:
        supervisor.restart_ended_parts()
        time.sleep(0.1)


def _readiness(host: str, port: int) -> int | None:
    """The status of /readyz, or None while nothing answers."""
    connection = HTTPConnection(host, port, timeout=5)
    try:
        connection.request("GET", "/readyz", headers={"Host": "localhost"})
        return connection.getresponse().status
    except (OSError, HTTPException):
        return None
    finally:
        connection.close()


def _say(message: str) -> None:
    print(message, file=sys.stderr)
