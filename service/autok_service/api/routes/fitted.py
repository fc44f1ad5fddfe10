"""What a job and a named model both offer. Each has its model in the record at a `key`."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from fastapi import Query, Request
from pydantic import BaseModel, Field
from starlette.responses import PlainTextResponse, Response

from autok.errors import InputError
from autok.spec import Spec
from autok.tables import EXPORT_MEDIA_TYPES
from autok_service.api.backend import backend_of
from autok_service.api.compute import results
from autok_service.api.compute.sql import stored_as_sql
from autok_service.api.http import openapi, schemas
from autok_service.api.http.problems import documented
from autok_service.api.http.responses import JsonBytes
from autok_service.api.ingest.parsing import names_a_url
from autok_service.api.ingest.submissions import SCORING_FIELDS, prepare_scoring
from autok_service.api.ingest.uploads import Upload, receive
from autok_service.api.routes import accepting

_INLINE_BYTES = 2**11  # a few rows, which take less time to label than to hand to a thread
_ROW_FILES: dict[str, Any] = {EXPORT_MEDIA_TYPES[name].partition(";")[0]: {} for name in ("csv", "parquet")}

PredictionFormat = Annotated[
    results.PredictionFormat, Query(description="`csv` and `parquet` give your rows with their clusters.")
]


class ModelForm(BaseModel):
    format: Literal["json", "sql"] = "json"
    dialect: str = Field(default="duckdb", description="For `sql`: the database that will run it.")
    table: str = Field(default="data", max_length=1000, description="For `sql`: the table to label.")


def predicts(*statuses: int) -> dict[str, Any]:
    """How OpenAPI describes a route that calls `predict`."""
    extra = openapi.takes_a_table(Spec, {}, only=SCORING_FIELDS)
    # These are read by hand, since a declared parameter would slow every prediction.
    for name, meaning in (("Prefer", accepting.PREFER), ("Idempotency-Key", accepting.IDEMPOTENCY_KEY)):
        extra["parameters"].append(openapi.header(name, f"With `source`: {meaning}"))
    return {
        "response_model": schemas.Prediction | schemas.Job,
        "responses": {
            200: {"content": _ROW_FILES, "description": "The rows' clusters, or a job that has ended."},
            202: accepting.located(schemas.Job, "With `source`: the job is stored, and will run."),
            **documented(413, 429, 507, *statuses),
        },
        "openapi_extra": extra,
    }


async def predict(request: Request, key: str, format: results.PredictionFormat, *taken: str) -> Response:
    """`taken` are the route's other query parameters."""
    backend = backend_of(request)
    async with receive(request, backend.settings, ("labels", "format", *taken)) as upload:
        if names_a_url(upload):
            return await _start_scoring(request, upload, key, format)
        inline = format == "json" and results.models.has_small(key) and _is_a_few_rows(upload)
        answer = await backend.process(
            request, results.predict_stored, upload, key, format, inline=inline, record=key
        )
    return Response(answer.content, media_type=answer.media_type, headers=answer.headers)


def downloads(*statuses: int) -> dict[str, Any]:
    """How OpenAPI describes a route that calls `download`."""
    content = {
        "application/json": {"schema": {"type": "object"}},
        "text/plain": {"schema": {"type": "string"}},
    }
    return {"responses": {200: {"content": content}, **documented(413, *statuses)}}


async def download(
    request: Request, key: str, form: ModelForm, load: Callable[[], Awaitable[bytes]]
) -> Response:
    """The JSON that `load` gives, or the model as SQL."""
    backend = backend_of(request)
    if form.format == "sql":
        arguments = backend.settings, key, form.table, form.dialect
        return PlainTextResponse(await backend.compute(request, stored_as_sql, *arguments, record=key))
    for name in ("dialect", "table"):
        if name in request.query_params:
            raise InputError(f"{name}: it applies only with format=sql", field=name)
    return JsonBytes(await load())


async def _start_scoring(
    request: Request, upload: Upload, key: str, format: results.PredictionFormat
) -> Response:
    if format == "csv":
        raise InputError("format: a destination is written as Parquet", field="format")
    backend, headers = backend_of(request), request.headers
    # Not the model's key: a repeat gets the first job though the name has a newer version by then.
    purpose = repr((request.path_params, request.query_params.get("version")))
    idempotency = await accepting.idempotency_of(headers.get("Idempotency-Key", ""), upload, purpose)
    job_id = await accepting.accept(
        request, "job", idempotency, lambda: backend.process(request, prepare_scoring, upload, key)
    )
    return await accepting.answer(request, "job", job_id, headers.get("Prefer", ""), labels=False)


def _is_a_few_rows(upload: Upload) -> bool:
    if upload.context.media_type != "application/json" or upload.size > _INLINE_BYTES:
        return False
    upload.file.seek(0)
    content = upload.file.read()
    return content.startswith(b"{") and b"dataset_id" not in content
