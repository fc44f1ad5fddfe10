"""/jobs, and what a finished job offers."""

import io
import tempfile
from collections.abc import Iterator
from typing import IO, Annotated

from fastapi import APIRouter, Depends, Request
from starlette.responses import HTMLResponse, Response, StreamingResponse

from autok.spec import Spec
from autok.tables import EXPORT_MEDIA_TYPES, ExportFormat
from autok_jobs.record import job_key
from autok_service.api.backend import backend_of
from autok_service.api.compute import results
from autok_service.api.http import schemas
from autok_service.api.http.problems import documented
from autok_service.api.http.responses import report_response
from autok_service.api.ingest.submissions import prepare_job
from autok_service.api.routes import fitted
from autok_service.api.routes.lifecycle import Collection, add_lifecycle

_DOWNLOAD_CHUNK_BYTES = 2**20  # each read is a trip to a thread

router = APIRouter(prefix="/jobs", tags=["jobs"])


@router.post("/{id}/predict", **fitted.predicts(409))
async def predict(request: Request, id: str, format: fitted.PredictionFormat = "json") -> Response:
    """Label new rows at once, without the queue. Columns may come in any order.

    With `source` and `destination` in place of rows, this starts a job that labels the source.
    """
    await backend_of(request).store.require_success(request.scope["owner"], "job", id)
    return await fitted.predict(request, job_key(id), format)


# Routes are tried in order, and prediction is the one that is called in a hurry.
add_lifecycle(router, Collection("job", prepare_job, Spec, {"k_max": 4}, schemas.Job, schemas.JobPage))


@router.get(
    "/{id}/rows",
    response_class=StreamingResponse,
    responses={
        200: {"content": {media_type.partition(";")[0]: {} for media_type in EXPORT_MEDIA_TYPES.values()}},
        **documented(409, 413),
    },
)
async def get_rows(request: Request, id: str, format: ExportFormat = "csv") -> Response:
    """The table as it was sent, with each row's cluster and distance."""
    backend = backend_of(request)
    await backend.store.require_success(request.scope["owner"], "job", id)
    large = await backend.store.has_large_table(id)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        await backend.compute(
            request,
            results.write_rows,
            backend.settings,
            id,
            format,
            file=file,
            large=large,
            record=job_key(id),
        )
    except BaseException:
        file.close()
        raise
    headers = {
        "Content-Length": str(file.seek(0, io.SEEK_END)),
        "Content-Disposition": f'attachment; filename="clusters-{id[:8]}.{format}"',
    }
    return StreamingResponse(_chunks(file), headers=headers, media_type=EXPORT_MEDIA_TYPES[format])


@router.get("/{id}/model", **fitted.downloads(409))
async def get_model(request: Request, id: str, form: Annotated[fitted.ModelForm, Depends()]) -> Response:
    """The fitted model as plain data, which `autok.Model.load` and `autok predict` read, or as SQL."""
    store = backend_of(request).store
    await store.require_success(request.scope["owner"], "job", id)
    return await fitted.download(request, job_key(id), form, lambda: store.load(id, "model"))


@router.get("/{id}/report", response_class=HTMLResponse, responses=documented(409))
async def get_report(request: Request, id: str) -> Response:
    """One self-contained HTML page."""
    backend = backend_of(request)
    await backend.store.require_success(request.scope["owner"], "job", id)
    page = await backend.compute(request, results.job_report, backend.settings, id, record=job_key(id))
    return report_response(page)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_DOWNLOAD_CHUNK_BYTES):
            yield chunk
