"""What an operator's tools ask: alive, ready, and the metrics."""

from fastapi import APIRouter, Request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from redis import RedisError
from starlette.responses import PlainTextResponse, Response

from autok_service.api.backend import backend_of
from autok_service.api.http.problems import NotReadyError, documented
from autok_service.api.http.schemas import Health, Readiness

router = APIRouter(tags=["operation"])


@router.get("/healthz")
async def health() -> Health:
    """This process is alive."""
    return Health(status="ok")


@router.get("/readyz", responses=documented(503))
async def readiness(request: Request) -> Readiness:
    """Redis answers, and a worker with every kernel compiled is taking jobs."""
    backend = backend_of(request)
    stats = await backend.store.stats()
    if not stats["workers"]:
        raise NotReadyError("no worker is taking jobs; a new one compiles its kernels first")
    if not backend.warm:
        raise NotReadyError("the API is loading its kernels")
    return Readiness(status="ok", workers=stats["workers"], slots=stats["slots"])


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """In Prometheus's text format."""
    try:
        stats = await backend_of(request).store.stats()
    except RedisError:
        stats = None
    return Response(backend_of(request).metrics.render(stats), media_type=CONTENT_TYPE_PLAIN_0_0_4)
