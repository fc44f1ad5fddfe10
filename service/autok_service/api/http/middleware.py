"""The one middleware: check a request's access, give it an id, answer its errors, and log it."""

import re
import secrets
import time
from functools import cache

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autok.errors import is_failure
from autok_jobs.logs import log
from autok_service.api.http.access import PROBES, PUBLIC_PATHS, Access
from autok_service.api.http.problems import problem_response

_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")
_JOB_PATH = re.compile(r"/(?:jobs|comparisons)/([0-9a-f]{32})")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]
_PRIVATE = [*_ALWAYS, (b"cache-control", b"no-store"), (b"x-frame-options", b"SAMEORIGIN")]


class RequestMiddleware:
    """Plain ASGI, since `BaseHTTPMiddleware` would cost more than most requests do."""

    def __init__(self, app: ASGIApp, access: Access, durations: Histogram) -> None:
        self._app = app
        self._access = access
        self._durations = cache(durations.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, headers = time.perf_counter(), 0, dict(scope["headers"])
        if b"prefer" in headers:
            scope["headers"] = _with_one_prefer(scope["headers"])
        offered = headers.get(b"x-request-id", b"")
        request_id = offered.decode() if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        private = not PUBLIC_PATHS.fullmatch(scope["path"])
        added = [(b"x-request-id", request_id.encode()), *(_PRIVATE if private else _ALWAYS)]

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            owner = self._access.admit(headers, scope["path"], private=private)
            scope.update(request_id=request_id, owner=owner)
            await self._app(scope, receive, send_with_headers)
        except BaseException as error:
            if status or not is_failure(error):  # with half an answer out, the server cuts the connection
                raise
            await problem_response(error, request_id)(scope, receive, send_with_headers)
        finally:
            self._record(scope, request_id, status, time.perf_counter() - started)

    def _record(self, scope: Scope, request_id: str, status: int, seconds: float) -> None:
        """Only the route's pattern is logged: a path or a query may hold a user's words."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._durations(method, route, status).observe(seconds)
        if route not in PROBES:
            named = _JOB_PATH.match(scope["path"])
            job_id = named[1] if named else scope.get("job_id")
            fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
            log("request", request_id=request_id, job_id=job_id, **fields)


def _with_one_prefer(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    """Several Prefer headers mean the same as one that lists them all, and FastAPI reads only the first."""
    preferences = b", ".join(value for name, value in headers if name == b"prefer")
    return [*(header for header in headers if header[0] != b"prefer"), (b"prefer", preferences)]
