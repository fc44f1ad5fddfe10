"""Put the application together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from autok.version import __version__
from autok_service import web
from autok_service.api.access import Access
from autok_service.api.backend import Backend
from autok_service.api.gate import Gate
from autok_service.api.metrics import Metrics
from autok_service.api.openapi import complete
from autok_service.api.problems import problem_response
from autok_service.api.routes import comparisons, datasets, jobs, operation

_DESCRIPTION = """Cluster a table and find the number of clusters.

`POST /jobs` with a file and the header `Prefer: wait=60` is all that most uses need.
"""


def create_app(backend: Backend) -> FastAPI:
    metrics = Metrics()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Any]]:
        async with backend.running():
            yield {"backend": backend, "metrics": metrics}

    app = FastAPI(
        title="autok",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # spans would hold users' queries
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _answer_error, RequestValidationError: _answer_error},
    )
    app.add_middleware(Gate, access=Access(backend.settings), durations=metrics.requests)
    for routes in (jobs, comparisons, datasets, operation):
        app.include_router(routes.router)
    app.include_router(web.router, include_in_schema=False)
    complete(app.openapi(), keys=bool(backend.settings.api_keys))
    return app


async def _answer_error(request: Request, error: Exception) -> Response:
    response = problem_response(error, request.scope["request_id"])
    if response.status_code == 405:  # Starlette names only the first route's methods
        documented = request.app.openapi()["paths"].get(getattr(request.scope.get("route"), "path", ""))
        response.headers["Allow"] = ", ".join(documented or ["get"]).upper()
    return response
