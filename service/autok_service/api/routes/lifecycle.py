"""The routes that jobs and comparisons share: submit, read, list, follow, cancel and delete."""

from collections.abc import Callable
from typing import IO, Annotated, Any, NamedTuple

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel
from starlette.responses import Response, StreamingResponse

from autok_jobs.record import Kind, Status
from autok_jobs.store import Submission
from autok_service.api.backend import backend_of
from autok_service.api.http import openapi
from autok_service.api.http.problems import documented
from autok_service.api.http.responses import JsonBytes, job_json, page_json
from autok_service.api.ingest.uploads import SMALL_BYTES, UploadContext, declared_size, receive
from autok_service.api.routes import accepting, waiting
from autok_service.api.routes.accepting import IdempotencyKey, Prefer

Labels = Annotated[bool, Query(description="False leaves a job's labels out.")]
Cursor = Annotated[str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,20}$")]
Limit = Annotated[int, Query(ge=1, le=1000)]


class Collection(NamedTuple):
    kind: Kind
    prepare: Callable[[IO[bytes], UploadContext], Submission]
    spec: type[BaseModel]
    example: dict[str, Any]
    item: type[BaseModel]
    page: type[BaseModel]


def add_lifecycle(router: APIRouter, collection: Collection) -> None:
    kind = collection.kind

    @router.get("/{id}", name=f"get_{kind}", response_model=collection.item)
    async def get(request: Request, id: str, labels: Labels = True, prefer: Prefer = "") -> Response:
        """Its status and progress, and its result once it has succeeded."""
        backend, owner = backend_of(request), request.scope["owner"]
        record = await waiting.read_when_ended(backend, owner, kind, id, prefer, labels)
        return JsonBytes(job_json(id, record))

    @router.post(
        "",
        name=f"submit_{kind}",
        status_code=202,
        responses={
            200: accepting.located(collection.item, "It has already ended."),
            202: accepting.located(collection.item, "It is stored, and will run."),
            **documented(404, 413, 422, 429, 507),
        },
        openapi_extra=openapi.takes_a_table(collection.spec, collection.example),
    )
    async def submit(
        request: Request, labels: Labels = True, prefer: Prefer = "", key: IdempotencyKey = ""
    ) -> Response:
        """Send a table, or name a stored one. What can be known to fail is refused here."""
        return await accepting.answer(request, kind, await _accept(request, collection, key), prefer, labels)

    @router.get("", name=f"list_{kind}s", response_model=collection.page)
    async def list_(
        request: Request, status: Status | None = None, cursor: Cursor = None, limit: Limit = 50
    ) -> Response:
        """Newest first, without results."""
        before = None if cursor is None else float(cursor)
        store, owner = backend_of(request).store, request.scope["owner"]
        records, following = await store.page(owner, kind, status, before, limit)
        return JsonBytes(page_json(map(job_json, records, records.values()), following))

    @router.get(
        "/{id}/events",
        name=f"follow_{kind}",
        response_class=StreamingResponse,
        responses={200: {"content": {"text/event-stream": {}}}},
    )
    async def follow(request: Request, id: str) -> Response:
        """Server-sent events: `progress` at each change, then one `done`. Each holds it without labels."""
        backend, owner = backend_of(request), request.scope["owner"]
        await backend.store.read(owner, kind, id)
        events = waiting.events(backend, owner, kind, id)
        return StreamingResponse(events, headers={"X-Accel-Buffering": "no"}, media_type="text/event-stream")

    @router.post(
        "/{id}/cancel", name=f"cancel_{kind}", response_model=collection.item, responses=documented(409)
    )
    async def cancel(request: Request, id: str) -> Response:
        """Stop it. Canceling again changes nothing; one that has succeeded or failed answers 409."""
        store, owner = backend_of(request).store, request.scope["owner"]
        await store.cancel(owner, kind, id)
        return JsonBytes(job_json(id, await store.read(owner, kind, id)))

    @router.delete("/{id}", name=f"delete_{kind}", status_code=204)
    async def delete(request: Request, id: str) -> Response:
        """Stop it, and remove it with any data that only it used."""
        await backend_of(request).store.delete(request.scope["owner"], kind, id)
        return Response(status_code=204)


async def _accept(request: Request, collection: Collection, key: str) -> str:
    backend, kind = backend_of(request), collection.kind
    if declared_size(request, backend.settings) > SMALL_BYTES and not await accepting.is_used(request, key):
        await backend.store.check_room(queues=True)
    async with receive(request, backend.settings) as upload:
        idempotency = await accepting.idempotency_of(key, upload, kind)
        return await accepting.accept(
            request, kind, idempotency, lambda: backend.process(request, collection.prepare, upload)
        )
