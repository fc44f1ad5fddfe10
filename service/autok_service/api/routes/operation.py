"""What an operator's tools ask: alive, ready, and the metrics."""

from fastapi import APIRouter, Request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from redis import RedisError
from starlette.responses import PlainTextResponse, Response

from autok_service.api.backend import backend_of
from autok_service.api.problems import NotReadyError, documented
from autok_service.api.schemas import Health, Readiness

router = APIRouter(tags=["operation"])


@router.get("/healthz")
async def health() -> Health:
    """This process is alive."""
    return Health(status="ok")


@router.get("/readyz", responses=documented(503))
async def readiness(request: Request) -> Readiness:
    """Redis answers, and a worker with every kernel compiled is taking jobs."""
    backend = backend_of(request)
    census = await backend.store.census()
    if not census["workers"]:
        raise NotReadyError("no worker is taking jobs; a new one compiles its kernels first")
    if not backend.rehearsed:
        raise NotReadyError("the API is loading its kernels")
    return Readiness(status="ok", workers=census["workers"], slots=census["slots"])


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> Response:
    """In Prometheus's text format."""
    try:
        census = await backend_of(request).store.census()
    except RedisError:
        census = None
    return Response(request.state.metrics.render(census), media_type=CONTENT_TYPE_PLAIN_0_0_4)
