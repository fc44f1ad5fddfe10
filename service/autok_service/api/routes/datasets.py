"""/datasets: upload once, run many jobs."""

from fastapi import APIRouter, Request
from starlette.responses import Response

from autok.read_options import ReadOptions
from autok_jobs.record import dataset_key
from autok_service.api.backend import backend_of
from autok_service.api.http import openapi, schemas
from autok_service.api.http.problems import documented
from autok_service.api.http.responses import JsonBytes, dataset_json
from autok_service.api.ingest.submissions import prepare_dataset, preview_stored
from autok_service.api.ingest.uploads import SMALL_BYTES, declared_size, receive

router = APIRouter(prefix="/datasets", tags=["datasets"])


@router.post(
    "",
    status_code=201,
    response_model=schemas.Dataset,
    responses=documented(404, 413, 422, 507),
    openapi_extra=openapi.takes_a_table(ReadOptions, {}),
)
async def upload_dataset(request: Request) -> Response:
    """Store a table, and see how each column was read. Jobs name it by `dataset_id`."""
    backend = backend_of(request)
    if declared_size(request, backend.settings) > SMALL_BYTES:
        await backend.store.check_room(queues=False)
    async with receive(request, backend.settings) as upload:
        dataset = await backend.process(request, prepare_dataset, upload)
    dataset_id = await backend.store.add_dataset(request.scope["owner"], *dataset)
    return JsonBytes(await _described(request, dataset_id), 201, {"Location": f"/datasets/{dataset_id}"})


@router.get("/{id}", response_model=schemas.Dataset)
async def get_dataset(request: Request, id: str) -> Response:
    """How each column was read. A job's `dataset_id` works here too."""
    return JsonBytes(await _described(request, id))


@router.delete("/{id}", status_code=204)
async def delete_dataset(request: Request, id: str) -> Response:
    """Jobs that already use it keep it until they are deleted or expire; nothing else can reach it."""
    await backend_of(request).store.delete_dataset(request.scope["owner"], id)
    return Response(status_code=204)


async def _described(request: Request, dataset_id: str) -> bytes:
    backend = backend_of(request)
    dataset = await backend.store.read_dataset(request.scope["owner"], dataset_id)
    preview = dataset.preview or await backend.compute(
        request, preview_stored, backend.settings, dataset_id, record=dataset_key(dataset_id)
    )
    return dataset_json(dataset_id, dataset, preview)
