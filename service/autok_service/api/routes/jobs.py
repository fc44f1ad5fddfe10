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
from autok_service.api import openapi, products, schemas
from autok_service.api.backend import backend_of
from autok_service.api.intake import take_job
from autok_service.api.problems import documented
from autok_service.api.routes.direct import DirectRoute
from autok_service.api.routes.life_cycle import Collection, add_life_cycle, report_response, succeeded
from autok_service.api.uploads import Upload, receive
from autok_service.api.views import JsonBytes

_TRIFLING_UPLOAD_BYTES = 2**11
_TRIFLING_MODEL_BYTES = 2**21

router = APIRouter(prefix="/jobs", tags=["jobs"], route_class=DirectRoute)
add_life_cycle(router, Collection("job", take_job, Spec, {"k_max": 4}, schemas.Job, schemas.JobPage))


@router.post(
    "/{id}/predict",
    response_model=schemas.Prediction,
    responses=documented(409, 413),
    openapi_extra=openapi.takes_a_table(ReadOptions, {}),
)
async def predict(request: Request, id: str) -> Response:
    """Label new rows at once, without the queue. Columns may come in any order."""
    backend = backend_of(request)
    await backend.store.require_success(request.scope["owner"], id)
    with await receive(request, backend.settings) as upload:
        if _is_trifling(upload, id):
            errand = backend.errand(request, upload, brief=False)
            return JsonBytes(products.predict(upload.content.file, errand, id))
        return JsonBytes(await backend.process(products.predict, request, upload, id))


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
    backend, dataset_id = backend_of(request), (await succeeded(request, "job", id)).dataset.decode()
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        await backend.helpers.run(products.write_rows, backend.settings, id, dataset_id, format, file=file)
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
    await store.require_success(request.scope["owner"], id)
    return JsonBytes(await store.load(id, "model"))


@router.get("/{id}/report", response_class=HTMLResponse, responses=documented(409))
async def get_report(request: Request, id: str) -> Response:
    """One self-contained HTML page."""
    backend, record = backend_of(request), await succeeded(request, "job", id)
    sketch = await backend.store.load(id, "sketch")
    return report_response(await backend.helpers.run(products.job_report, record.result, sketch))


def _is_trifling(upload: Upload, job_id: str) -> bool:
    """A few rows of JSON for a small, loaded model take less time than handing them to a thread."""
    file, model_bytes = upload.content.file, products.models.size(job_id)
    return (
        upload.wrapping.form == "json"
        and upload.content.size <= _TRIFLING_UPLOAD_BYTES
        and model_bytes is not None
        and model_bytes <= _TRIFLING_MODEL_BYTES
        and isinstance(file, io.BytesIO)
        and file.getvalue().startswith(b"{")
        and b"dataset_id" not in file.getvalue()
    )


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(2**20):
            yield chunk
