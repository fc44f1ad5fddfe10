"""/comparisons: several methods, each run with many seeds, spread over all the workers."""

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, Response

from autok.comparison import ComparisonSpec
from autok_jobs.record import job_key
from autok_service.api.backend import backend_of
from autok_service.api.compute import results
from autok_service.api.http.problems import documented
from autok_service.api.http.responses import report_response
from autok_service.api.http.schemas import ComparisonJob, ComparisonPage
from autok_service.api.ingest.submissions import prepare_comparison
from autok_service.api.routes.lifecycle import Collection, add_lifecycle

_EXAMPLE = {"methods": ["tlbo", "kmeans"], "runs": 3}

router = APIRouter(prefix="/comparisons", tags=["comparisons"])
_KIND = Collection("comparison", prepare_comparison, ComparisonSpec, _EXAMPLE, ComparisonJob, ComparisonPage)
add_lifecycle(router, _KIND)


@router.get("/{id}/report", response_class=HTMLResponse, responses=documented(409))
async def get_comparison_report(request: Request, id: str) -> Response:
    """One self-contained HTML page."""
    backend = backend_of(request)
    await backend.store.require_success(request.scope["owner"], "comparison", id)
    page = await backend.compute(request, results.comparison_report, backend.settings, id, record=job_key(id))
    return report_response(page)
