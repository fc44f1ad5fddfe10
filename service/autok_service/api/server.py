"""Run the API in this process."""

import gc
import resource
import socket
import threading
from contextlib import suppress

import uvicorn

from autok.errors import AutokError
from autok_jobs.logs import configure_logging, log
from autok_jobs.server.checks import check_redis, wait_for_redis
from autok_jobs.settings import Settings
from autok_service.api.app import create_app
from autok_service.api.backend import Backend
from autok_service.api.http.access import check_bind

_MOST_OPEN_FILES = 65536  # far more long polls than one process should hold
_EVERY_INTERFACE = ("0.0.0.0", "::")


def run_api(host: str, port: int, allow_open_access: bool = False) -> None:
    """Serve until SIGTERM or SIGINT. Raises `AutokError` for an unsafe host or an unfit Redis."""
    settings = Settings.load()
    check_bind(host, settings, allow_open_access)
    if host not in _EVERY_INTERFACE:
        settings.allowed_hosts.append(f"[{host}]" if ":" in host else host)
    configure_logging(settings.log_level)
    redis_is_away = check_redis(settings.redis_url)
    _allow_many_connections()
    backend = Backend(settings)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            backend.announcements.close()
            await super().shutdown(sockets)

    config = uvicorn.Config(
        create_app(backend),
        host,
        port,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=65,  # longer than clients and proxies keep theirs, so they close first
        timeout_graceful_shutdown=5,
    )
    gc.freeze()  # a full collection over every imported module would stall requests for tens of milliseconds
    log("API is starting", host=host, port=port)
    server, refusals = Server(config), []

    def check_redis_later() -> None:
        try:
            wait_for_redis(settings.redis_url)
        except AutokError as refusal:
            refusals.append(refusal)
            server.should_exit = True

    if redis_is_away:  # the API answers 503 meanwhile
        threading.Thread(target=check_redis_later, daemon=True).start()
    server.run()
    if refusals:
        raise refusals[0]


def _allow_many_connections() -> None:
    """Each long poll is an open file, and the usual soft limit is 1,024 or fewer."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_OPEN_FILES)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
