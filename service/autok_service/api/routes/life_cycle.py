"""The routes that jobs and comparisons share: submit, read, list, follow, cancel and delete."""

import hashlib
from collections.abc import Callable
from typing import IO, Annotated, Any, NamedTuple

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, TypeAdapter, ValidationError
from starlette.responses import HTMLResponse, Response, StreamingResponse

from autok.errors import InputError
from autok.report.stylesheet import CONTENT_SECURITY_POLICY
from autok_jobs.errors import ConflictError, KeyReusedError
from autok_jobs.record import Kind, Record, Status
from autok_jobs.store import Idempotency, Submission
from autok_service.api import openapi, waiting
from autok_service.api.backend import backend_of
from autok_service.api.problems import documented
from autok_service.api.unpacking import Errand
from autok_service.api.uploads import SMALL_BYTES, declared_size, receive
from autok_service.api.views import JsonBytes, job_json, page_json

_BOOLEAN = TypeAdapter(bool)


class Collection(NamedTuple):
    kind: Kind
    take: Callable[[IO[bytes], Errand], Submission]
    spec: type[BaseModel]
    example: dict[str, Any]
    item: type[BaseModel]
    page: type[BaseModel]


def add_life_cycle(router: APIRouter, collection: Collection) -> None:
    kind = collection.kind
    shaping = [openapi.PREFER, *[openapi.LABELS] * (kind == "job")]

    @router.get(
        "/{id}", name=f"get_{kind}", response_model=collection.item, openapi_extra={"parameters": shaping}
    )
    async def get(request: Request, id: str) -> Response:
        """Its status and progress, and its result once it has succeeded."""
        backend, owner, labels = backend_of(request), request.scope["owner"], _wants_labels(request)
        if seconds := waiting.wait_seconds(request.headers.get("prefer")):
            record = await waiting.read_when_ended(backend, owner, kind, id, seconds, labels=labels)
        else:
            record = await backend.store.read(owner, kind, id, labels=labels)
        return JsonBytes(job_json(id, record))

    located = {"model": collection.item, "headers": {"Location": {"schema": {"type": "string"}}}}

    @router.post(
        "",
        name=f"submit_{kind}",
        status_code=202,
        responses={
            200: {**located, "description": "It has already ended."},
            202: {**located, "description": "It is stored, and will run."},
            **documented(404, 413, 422, 429, 507),
        },
        openapi_extra=openapi.takes_a_table(
            collection.spec, collection.example, *shaping, openapi.IDEMPOTENCY_KEY
        ),
    )
    async def submit(request: Request) -> Response:
        """Send a table, or name a stored one. What can be known to fail is refused here."""
        labels = _wants_labels(request)
        request.scope["job_id"] = job_id = await _accept(request, collection)
        record = await _accepted_record(request, kind, job_id, labels)
        location = {"Location": f"{router.prefix}/{job_id}"}
        return JsonBytes(job_json(job_id, record), 200 if record.ended else 202, location)

    @router.get("", name=f"list_{kind}s", response_model=collection.page)
    async def list_(
        request: Request,
        status: Status | None = None,
        cursor: Annotated[str | None, Query(pattern=r"^[0-9]{1,12}\.[0-9]{1,20}$")] = None,
        limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    ) -> Response:
        """Newest first, without results."""
        before = None if cursor is None else float(cursor)
        page = await backend_of(request).store.page(request.scope["owner"], kind, status, before, limit)
        return JsonBytes(page_json(*page))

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


async def succeeded(request: Request, kind: Kind, job_id: str) -> Record:
    record = await backend_of(request).store.read(request.scope["owner"], kind, job_id)
    if not record.result:
        raise ConflictError(f"the {kind} has no result: its status is {record.status.decode()}")
    return record


def report_response(page: str) -> Response:
    return HTMLResponse(page, headers={"Content-Security-Policy": CONTENT_SECURITY_POLICY})


def _wants_labels(request: Request) -> bool:
    """Read by hand, like Prefer: declared parameters would cost a fifth of the hottest route's time."""
    try:
        return not request.scope["query_string"] or _BOOLEAN.validate_python(
            request.query_params.get("labels", True)
        )
    except ValidationError:
        raise InputError("labels: it must be true or false", field="labels") from None


async def _accept(request: Request, collection: Collection) -> str:
    backend, owner = backend_of(request), request.scope["owner"]
    size, offered = declared_size(request, backend.settings), request.headers.get("idempotency-key")
    key = offered and hashlib.sha256(offered.encode()).hexdigest()
    first = await backend.store.submitted_with(owner, key) if key else None
    if size > SMALL_BYTES and not first:
        await backend.store.check_room(queues=True)
    with await receive(request, backend.settings, digest=bool(key)) as upload:
        idempotency = Idempotency(key, upload.fingerprint(collection.kind)) if key else None
        if first and idempotency:
            if first[1] != idempotency.fingerprint:
                raise KeyReusedError
            return first[0]
        submission = await backend.process(collection.take, request, upload)
    job_id, due = await backend.store.submit(
        owner, collection.kind, submission, request.scope["request_id"], idempotency
    )
    backend.publish(due)
    return job_id


async def _accepted_record(request: Request, kind: Kind, job_id: str, labels: bool) -> Record:
    seconds = waiting.wait_seconds(request.headers.get("prefer"))
    return await waiting.read_when_ended(
        backend_of(request), request.scope["owner"], kind, job_id, seconds, labels=labels
    )
