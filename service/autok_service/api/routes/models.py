"""/models: named models, with versions, which outlive their jobs."""

from typing import Annotated
from urllib.parse import quote

import orjson
from fastapi import APIRouter, Depends, Query, Request
from starlette.responses import Response

from autok.client.models import CREATED_HEADER, check_model_name
from autok.errors import InputError
from autok_jobs.errors import refusal
from autok_jobs.record import version_key
from autok_service.api.backend import backend_of
from autok_service.api.http import openapi, schemas
from autok_service.api.http.problems import documented
from autok_service.api.http.responses import JsonBytes, page_json, version_json
from autok_service.api.ingest import publications
from autok_service.api.ingest.uploads import SMALL_BYTES, receive
from autok_service.api.routes import fitted
from autok_service.api.routes.accepting import IdempotencyKey, idempotency_of
from autok_service.api.routes.lifecycle import Cursor, Limit

Version = Annotated[int | None, Query(ge=1, lt=2**31, description="Default: the newest.")]

router = APIRouter(prefix="/models", tags=["models"])


@router.put(
    "/{name}",
    status_code=201,
    response_model=schemas.NamedModel,
    responses=documented(409, 413, 507),
    openapi_extra=openapi.takes_json(publications.FromJob.model_json_schema(), openapi.SAVED_MODEL),
)
async def publish_model(request: Request, name: str, key: IdempotencyKey = "") -> Response:
    """Store a new version, from a job or from a saved model's JSON."""
    backend, owner = backend_of(request), request.scope["owner"]
    check_model_name(name)
    _refuse_query(request)
    async with receive(request, backend.settings.for_uploads_of(backend.settings.max_model_bytes)) as upload:
        idempotency = await idempotency_of(key, upload, f"model {name}")
        new = await backend.process(request, publications.prepare_version, upload)
    version = await backend.models.read(await backend.models.add(owner, name, new, idempotency))
    location = f"{router.prefix}/{quote(name)}?version={version.number.decode()}"
    return JsonBytes(
        version_json(version, versions=await backend.models.numbers(owner, name)), 201, {"Location": location}
    )


@router.get("", response_model=schemas.ModelPage)
async def list_models(request: Request, cursor: Cursor = None, limit: Limit = 50) -> Response:
    """The newest version of each, the last published first."""
    before = None if cursor is None else float(cursor)
    versions, following = await backend_of(request).models.page(request.scope["owner"], before, limit)
    return JsonBytes(page_json(map(version_json, versions), following))


@router.get("/{name}", response_model=schemas.NamedModel)
async def get_named_model(request: Request, name: str, version: Version = None) -> Response:
    """One version's clusters and columns, and which versions there are."""
    return await _described(request, name, await _find(request, name, version))


@router.patch(
    "/{name}",
    response_model=schemas.NamedModel,
    responses=documented(413, 507),
    openapi_extra=openapi.takes_json(publications.Naming.model_json_schema()),
)
async def name_clusters(request: Request, name: str, version: Version = None) -> Response:
    """Name some of a version's clusters. The labels that it gives stay the same."""
    backend = backend_of(request)
    _refuse_query(request, "version")
    version_id = await _find(request, name, version)
    summary = (await backend.models.read(version_id)).summary
    async with receive(request, backend.settings.for_uploads_of(SMALL_BYTES)) as upload:
        names = await backend.process(request, publications.prepare_names, upload, summary)
    await backend.models.name_clusters(version_id, names)
    return await _described(request, name, version_id)


@router.delete("/{name}", status_code=204)
async def delete_model(
    request: Request,
    name: str,
    version: Annotated[int | None, Query(ge=1, lt=2**31, description="Default: every version.")] = None,
) -> Response:
    """Jobs that already follow it are not affected."""
    _refuse_query(request, "version")
    await backend_of(request).models.delete(request.scope["owner"], name, version)
    return Response(status_code=204)


@router.post("/{name}/predict", **fitted.predicts())
async def predict_with_model(
    request: Request, name: str, version: Version = None, format: fitted.PredictionFormat = "json"
) -> Response:
    """Label new rows at once, or start a job that labels a `source` into a `destination`."""
    return await fitted.predict(request, version_key(await _find(request, name, version)), format, "version")


@router.get("/{name}/model", **fitted.downloads())
async def download_model(
    request: Request, name: str, form: Annotated[fitted.ModelForm, Depends()], version: Version = None
) -> Response:
    """The fitted model as plain data, with its clusters' names, or as SQL."""
    models, version_id = backend_of(request).models, await _find(request, name, version)
    return await fitted.download(request, version_key(version_id), form, lambda: models.load(version_id))


async def _find(request: Request, name: str, version: int | None) -> str:
    """A name that was deleted counts from 1 again, so a caller may also say when its version was made."""
    models = backend_of(request).models
    version_id = await models.find(request.scope["owner"], name, version)
    stated = request.headers.get(CREATED_HEADER)
    if stated and stated != orjson.loads(version_json(await models.read(version_id)))["created_at"]:
        raise refusal("no_model")
    return version_id


async def _described(request: Request, name: str, version_id: str) -> Response:
    models = backend_of(request).models
    versions = await models.numbers(request.scope["owner"], name)
    return JsonBytes(version_json(await models.read(version_id), versions=versions))


def _refuse_query(request: Request, *taken: str) -> None:
    """Ignoring a misspelt `version` would change, or delete, more than the caller meant."""
    for parameter in request.query_params:
        if parameter not in taken:
            raise InputError(f"{parameter[:60]}: this request has no such parameter", field=parameter[:60])
