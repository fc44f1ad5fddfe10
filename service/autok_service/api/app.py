"""Put the application together."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from autok.version import __version__
from autok_service.api.backend import Backend
from autok_service.api.http.access import Access
from autok_service.api.http.middleware import RequestMiddleware
from autok_service.api.http.openapi import complete
from autok_service.api.http.problems import problem_response
from autok_service.api.routes import comparisons, datasets, jobs, models, operation
from autok_service.web import routes as web

_DESCRIPTION = """Cluster a table and find the number of clusters.

`POST /jobs` with a file and the header `Prefer: wait=60` is all that most uses need.
"""


def create_app(backend: Backend) -> FastAPI:
    app = FastAPI(
        title="autok",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=backend.lifespan,
        docs_url=None,  # `web` serves its own, which needs no CDN
        redoc_url=None,
        swagger_ui_oauth2_redirect_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # spans would hold users' queries
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _answer_error, RequestValidationError: _answer_error},
    )
    app.add_middleware(RequestMiddleware, access=Access(backend.settings), durations=backend.metrics.requests)
    for routes in (jobs, models, comparisons, datasets, operation, web):
        app.include_router(routes.router)
    complete(app.openapi(), keys=bool(backend.settings.api_keys))
    return app


async def _answer_error(request: Request, error: Exception) -> Response:
    response = problem_response(error, request.scope["request_id"])
    if response.status_code == 405:  # Starlette names only the first route's methods
        documented = request.app.openapi()["paths"].get(getattr(request.scope.get("route"), "path", ""))
        response.headers["Allow"] = ", ".join(documented or ["get"]).upper()
    return response
