"""What a job and a named model both offer. Each has its model in the record at a `key`."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from fastapi import Query, Request
from pydantic import BaseModel, Field
from starlette.responses import PlainTextResponse, Response

from autok.errors import InputError
from autok.read_options import ReadOptions
from autok.tables import EXPORT_MEDIA_TYPES
from autok_service.api.backend import backend_of
from autok_service.api.compute import results
from autok_service.api.compute.sql import stored_as_sql
from autok_service.api.http import openapi, schemas
from autok_service.api.http.problems import documented
from autok_service.api.http.responses import JsonBytes
from autok_service.api.ingest.uploads import Upload, receive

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
    return {
        "response_model": schemas.Prediction,
        "responses": {200: {"content": _ROW_FILES}, **documented(413, *statuses)},
        "openapi_extra": openapi.takes_a_table(ReadOptions, {}),
    }


async def predict(request: Request, key: str, format: results.PredictionFormat, *taken: str) -> Response:
    """`taken` are the route's other query parameters."""
    backend = backend_of(request)
    async with receive(request, backend.settings, ("labels", "format", *taken)) as upload:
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


def _is_a_few_rows(upload: Upload) -> bool:
    if upload.context.media_type != "application/json" or upload.size > _INLINE_BYTES:
        return False
    upload.file.seek(0)
    content = upload.file.read()
    return content.startswith(b"{") and b"dataset_id" not in content
