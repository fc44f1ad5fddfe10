"""/jobs, and what a finished job offers."""

import io
import tempfile
from collections.abc import Iterator
from typing import IO

from fastapi import APIRouter, Request
from starlette.responses import HTMLResponse, Response, StreamingResponse

from autok.read_options import ReadOptions
from autok.spec import Spec
from autok.tables import EXPORT_MEDIA_TYPES, ExportFormat
from autok_service.api.backend import backend_of
from autok_service.api.compute import results
from autok_service.api.http import openapi, schemas
from autok_service.api.http.problems import documented
from autok_service.api.http.responses import JsonBytes, report_response
from autok_service.api.ingest.submissions import prepare_job
from autok_service.api.ingest.uploads import Upload, receive
from autok_service.api.routes.lifecycle import Collection, add_lifecycle

_INLINE_BYTES = 2**11  # a few rows, which take less time to label than to hand to a thread
_DOWNLOAD_CHUNK_BYTES = 2**20  # each read is a trip to a thread

router = APIRouter(prefix="/jobs", tags=["jobs"])
add_lifecycle(router, Collection("job", prepare_job, Spec, {"k_max": 4}, schemas.Job, schemas.JobPage))


@router.post(
    "/{id}/predict",
    response_model=schemas.Prediction,
    responses=documented(409, 413),
    openapi_extra=openapi.takes_a_table(ReadOptions, {}),
)
async def predict(request: Request, id: str) -> Response:
    """Label new rows at once, without the queue. Columns may come in any order."""
    backend = backend_of(request)
    await backend.store.require_success(request.scope["owner"], "job", id)
    async with receive(request, backend.settings) as upload:
        inline = results.models.has_small(id) and _is_a_few_rows(upload)
        return JsonBytes(await backend.process(results.predict, upload, id, inline=inline))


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
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        await backend.pool.run(results.write_rows, backend.settings, id, format, file=file)
    except BaseException:
        file.close()
        raise
    headers = {
        "Content-Length": str(file.seek(0, io.SEEK_END)),
        "Content-Disposition": f'attachment; filename="clusters-{id[:8]}.{format}"',
    }
    return StreamingResponse(_chunks(file), headers=headers, media_type=EXPORT_MEDIA_TYPES[format])


@router.get(
    "/{id}/model",
    responses={200: {"content": {"application/json": {"schema": {"type": "object"}}}}, **documented(409)},
)
async def get_model(request: Request, id: str) -> Response:
    """The fitted model as versioned plain data, which `autok.Model.load` and `autok predict` read."""
    store = backend_of(request).store
    await store.require_success(request.scope["owner"], "job", id)
    return JsonBytes(await store.load(id, "model"))


@router.get("/{id}/report", response_class=HTMLResponse, responses=documented(409))
async def get_report(request: Request, id: str) -> Response:
    """One self-contained HTML page."""
    backend = backend_of(request)
    await backend.store.require_success(request.scope["owner"], "job", id)
    return report_response(await backend.pool.run(results.job_report, backend.settings, id))


def _is_a_few_rows(upload: Upload) -> bool:
    if upload.context.media_type != "application/json" or upload.size > _INLINE_BYTES:
        return False
    upload.file.seek(0)
    content = upload.file.read()
    return content.startswith(b"{") and b"dataset_id" not in content


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_DOWNLOAD_CHUNK_BYTES):
            yield chunk
