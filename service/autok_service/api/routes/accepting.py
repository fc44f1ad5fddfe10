"""Accept work that is to be queued, once for each Idempotency-Key, and answer with its job."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from typing import Annotated, Any

from fastapi import Header, Request
from pydantic import BaseModel
from starlette.responses import Response

from autok.errors import InputError
from autok_jobs.errors import refusal
from autok_jobs.record import Kind
from autok_jobs.store import Idempotency, Submission
from autok_service.api.backend import backend_of
from autok_service.api.http.responses import JsonBytes, job_json
from autok_service.api.ingest.uploads import Upload
from autok_service.api.routes import waiting

PREFER = f"`wait=N` answers once the job ends, or after N seconds (at most {waiting.MOST_WAIT_SECONDS})."
IDEMPOTENCY_KEY = "A repeat returns what the first made. The same key with another request is a 422."
Prefer = Annotated[str, Header(alias="Prefer", description=PREFER, examples=["wait=30"])]
IdempotencyKey = Annotated[str, Header(alias="Idempotency-Key", description=IDEMPOTENCY_KEY)]


async def idempotency_of(key: str, upload: Upload, purpose: str) -> Idempotency | None:
    return Idempotency(_digest(key), await asyncio.to_thread(upload.fingerprint, purpose)) if key else None


async def is_used(request: Request, key: str) -> bool:
    store = backend_of(request).store
    return bool(key and await store.submitted_with(request.scope["owner"], _digest(key)))


async def accept(
    request: Request,
    kind: Kind,
    idempotency: Idempotency | None,
    prepare: Callable[[], Awaitable[Submission]],
) -> str:
    """The id of the new job, or of the one that the same request has made before."""
    backend, owner = backend_of(request), request.scope["owner"]
    if first := await _first_job(request, idempotency):
        return first
    try:
        submission = await prepare()
    except InputError:
        # The first may have been accepted meanwhile, and have begun to fill its destination.
        if first := await _first_job(request, idempotency):
            return first
        raise
    job_id, due = await backend.store.submit(
        owner, kind, submission, request.scope["request_id"], idempotency
    )
    backend.publish(due)
    return job_id


async def answer(request: Request, kind: Kind, job_id: str, prefer: str, labels: bool) -> Response:
    request.scope["job_id"] = job_id
    backend, owner = backend_of(request), request.scope["owner"]
    record = await waiting.read_when_ended(backend, owner, kind, job_id, prefer, labels)
    return JsonBytes(
        job_json(job_id, record), 200 if record.ended else 202, {"Location": f"/{kind}s/{job_id}"}
    )


def located(job: type[BaseModel], description: str) -> dict[str, Any]:
    """How OpenAPI describes an `answer`."""
    return {"model": job, "description": description, "headers": {"Location": {"schema": {"type": "string"}}}}


async def _first_job(request: Request, idempotency: Idempotency | None) -> str | None:
    store, owner = backend_of(request).store, request.scope["owner"]
    if not idempotency or not (first := await store.submitted_with(owner, idempotency.key)):
        return None
    job_id, fingerprint = first
    if fingerprint != idempotency.fingerprint:
        raise refusal("key_reused")
    return job_id


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
