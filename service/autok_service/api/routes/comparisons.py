"""/comparisons: several methods, each run with many seeds, spread over all the workers."""

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, Response

from autok.comparison import ComparisonSpec
from autok_service.api import products
from autok_service.api.backend import backend_of
from autok_service.api.intake import take_comparison
from autok_service.api.problems import documented
from autok_service.api.routes.life_cycle import Collection, add_life_cycle, report_response, succeeded
from autok_service.api.schemas import ComparisonJob, ComparisonPage

_EXAMPLE = {"methods": ["tlbo", "kmeans"], "runs": 3}

router = APIRouter(prefix="/comparisons", tags=["comparisons"])
add_life_cycle(
    router, Collection("comparison", take_comparison, ComparisonSpec, _EXAMPLE, ComparisonJob, ComparisonPage)
)


@router.get("/{id}/report", response_class=HTMLResponse, responses=documented(409))
async def get_comparison_report(request: Request, id: str) -> Response:
    """One self-contained HTML page."""
    record = await succeeded(request, "comparison", id)
    return report_response(await backend_of(request).helpers.run(products.comparison_report, record.result))
