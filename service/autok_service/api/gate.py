"""The one middleware: admit a request, name it, answer its errors, and log it."""

import re
import secrets
import time
from functools import cache

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autok_jobs.logs import log
from autok_service.api.access import Access
from autok_service.api.problems import problem_response

PRIVATE_PATHS = ("/jobs", "/datasets", "/comparisons")
_REQUEST_ID = re.compile(rb"[\w.-]{1,64}")
_JOB_PATH = re.compile(r"/(?:jobs|comparisons)/([0-9a-f]{32})")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_PROBES = frozenset({"/healthz", "/readyz", "/metrics"})
_ALWAYS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"no-referrer")]
_PRIVATE = [*_ALWAYS, (b"cache-control", b"no-store"), (b"x-frame-options", b"SAMEORIGIN")]


class Gate:
    """Plain ASGI, since Starlette's friendlier kind would cost more than most requests."""

    def __init__(self, app: ASGIApp, access: Access, durations: Histogram) -> None:
        self._app = app
        self._access = access
        self._durations = cache(durations.labels)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started, status, headers = time.perf_counter(), 0, dict(scope["headers"])
        offered = headers.get(b"x-request-id", b"")
        request_id = offered.decode() if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)
        private = scope["path"].startswith(PRIVATE_PATHS)
        added = [(b"x-request-id", request_id.encode()), *(_PRIVATE if private else _ALWAYS)]

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *added]
            await send(message)

        try:
            scope.update(request_id=request_id, owner=self._access.admit(headers, private=private))
            await self._app(scope, receive, send_marked)
        except Exception as error:
            if status:
                raise  # half an answer is out; the server must cut the connection
            await problem_response(error, request_id)(scope, receive, send_marked)
        finally:
            self._record(scope, request_id, status, time.perf_counter() - started)

    def _record(self, scope: Scope, request_id: str, status: int, seconds: float) -> None:
        """Only the route's pattern is logged: a path or a query may hold a user's words."""
        route = getattr(scope.get("route"), "path", "other")
        method = scope["method"] if scope["method"] in _METHODS else "other"
        self._durations(method, route, status).observe(seconds)
        if route not in _PROBES:
            named = _JOB_PATH.match(scope["path"])
            job_id = named[1] if named else scope.get("job_id")
            fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
            log("request", request_id=request_id, job_id=job_id, **fields)
