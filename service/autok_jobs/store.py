"""The API's side of the store: accept jobs and datasets, read them, end them, and sweep."""

import asyncio
from typing import Any, NamedTuple

from autok_jobs import blobs
from autok_jobs.blobs import Staged
from autok_jobs.connections import AsyncClient
from autok_jobs.errors import ConflictError, not_found
from autok_jobs.queue import Due
from autok_jobs.record import Kind, Record, Status, dataset_key, job_key, new_id, repeated_failure
from autok_jobs.scripts import await_script
from autok_jobs.settings import Settings

_SUMMARY = Record._fields[: Record._fields.index("result")]  # the fields that a list shows
SUCCESS_FIELDS = ("kind", "owner", "status", "scored_with")
_WORKER_LOST = repeated_failure("worker_lost", "its worker died or stopped answering").model_dump_json()


class Submission(NamedTuple):
    """A job that has passed every check. Its data is a new table, a stored one's id, or in its source."""

    spec: str
    data: Staged | str | None
    read_options: str
    cost: float
    reserve: int
    runs: int | None = None
    webhook_url: str | None = None
    name: str | None = None
    previous: Staged | None = None  # a copy, so that no change to the original reaches the waiting job
    scored_with: str | None = None  # which model `previous` is, if the job only labels its source with it


class Idempotency(NamedTuple):
    """Digests of an Idempotency-Key and of the request that bore it."""

    key: str
    fingerprint: str


class Dataset(NamedTuple):
    created: bytes
    expires: bytes | None
    preview: bytes | None


def check_success(owner: str, kind: Kind, stored: list[bytes]) -> None:
    """`stored` holds a record's `SUCCESS_FIELDS`."""
    found, holder, status, scored_with = stored
    if found != kind.encode() or holder != owner.encode():
        raise not_found(kind)
    if scored_with:
        raise ConflictError("the job scores a source into its destination, and has no model, report or rows")
    if status != b"succeeded":
        raise ConflictError(f"the {kind} has no result: its status is {status.decode()}")


class Store:
    """Whatever belongs to another owner reads as missing."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.redis: Any = AsyncClient(settings.redis_url)

    async def check_room(self, *, queues: bool) -> None:
        """Refuse early what `submit` would refuse after the upload."""
        await self._run("room", bytes=0, queues=queues)

    async def submit(
        self, owner: str, kind: Kind, submission: Submission, request_id: str, idempotency: Idempotency | None
    ) -> tuple[str, Due]:
        """Write the job, after which it is accepted. A repeated request gets the first job's id."""
        fields, chunks = submission._asdict() | (idempotency._asdict() if idempotency else {}), [b"", b""]
        if isinstance(data := fields.pop("data"), Staged):
            fields.update(dataset=new_id(), table=data.described("table"))
            chunks[0] = data.last_chunk
        else:
            fields.update(dataset=data)
        if previous := submission.previous:
            fields.update(previous=previous.described("previous"))
            chunks[1] = previous.last_chunk
        answer = await self._run(
            "submit", *chunks, id=new_id(), owner=owner, kind=kind, request_id=request_id, **fields
        )
        return answer["id"], answer["due"]

    async def submitted_with(self, owner: str, key: str) -> tuple[str, str] | None:
        """The id and the fingerprint of the job that an Idempotency-Key made."""
        stored = await self.redis.get(f"autok:idempotency:{owner}:{key}")
        return stored and tuple(stored.decode().split())

    async def read(self, owner: str, kind: Kind, job_id: str, *, labels: bool = False) -> Record:
        wanted = (*_SUMMARY, "result", "labels", "labels_chunks") if labels else (*_SUMMARY, "result")
        values = await self.redis.hmget(job_key(job_id), *wanted)
        if values[0] != kind.encode() or values[1] != owner.encode():
            raise not_found(kind)
        if labels and values.pop():
            values[-1] = await self.load(job_id, "labels")
        return Record(*values)

    async def require_success(self, owner: str, kind: Kind, job_id: str) -> None:
        check_success(owner, kind, await self.redis.hmget(job_key(job_id), *SUCCESS_FIELDS))

    async def exists(self, key: str) -> bool:
        return bool(await self.redis.exists(key))

    async def has_large_table(self, job_id: str) -> bool:
        """Whether it is larger than one chunk. Raises `ConflictError` for a job that has no table."""
        dataset_id = await self.redis.hget(job_key(job_id), "dataset")
        if dataset_id is None:
            raise ConflictError(
                "the job read its rows from a source, and the service keeps no copy; "
                "a job with a destination writes them there with their clusters"
            )
        return bool(await self.redis.hget(dataset_key(dataset_id.decode()), "table_chunks"))

    async def discard(self, *staging_keys: str) -> None:
        await self.redis.unlink(*staging_keys)

    async def load(self, job_id: str, name: str) -> bytes:
        """One of a job's blobs. A thread reads it, so that other requests run meanwhile."""
        return await asyncio.to_thread(blobs.load, self._settings, job_key(job_id), name)

    async def page(
        self, owner: str, kind: Kind, status: Status | None, before: float | None, limit: int
    ) -> tuple[dict[str, Record], float | None]:
        """Jobs without their results, newest first, and the `before` of the next page."""
        bound = "+inf" if before is None else f"({before!r}"
        found = await self._run(
            "page",
            owner=owner,
            kind=kind,
            status=status,
            before=bound,
            limit=limit + 1,
            fields=_SUMMARY,
        )
        rows = [(job_id, [value.encode() if value else None for value in values]) for job_id, values in found]
        records = {job_id: Record._make([*values, None, None]) for job_id, values in rows[:limit]}
        return records, float(records[rows[limit - 1][0]].created) if len(rows) > limit else None

    async def cancel(self, owner: str, kind: Kind, job_id: str) -> None:
        status = await self._run("cancel", owner=owner, kind=kind, id=job_id)
        if status is None:
            raise not_found(kind)
        if status != "canceled":
            raise ConflictError(f"the {kind} has already {status}")

    async def delete(self, owner: str, kind: Kind, job_id: str) -> None:
        if await self._run("cancel", owner=owner, kind=kind, id=job_id, delete=True) is None:
            raise not_found(kind)

    async def add_dataset(self, owner: str, table: Staged, read_options: str, preview: str) -> str:
        dataset_id = new_id()
        fields = {"table": table.described("table"), "read_options": read_options, "preview": preview}
        await self._run("add_dataset", table.last_chunk, dataset=dataset_id, owner=owner, **fields)
        return dataset_id

    async def read_dataset(self, owner: str, dataset_id: str) -> Dataset:
        holder, *values = await self.redis.hmget(dataset_key(dataset_id), "owner", *Dataset._fields)
        if holder != owner.encode():
            raise not_found("dataset")
        return Dataset(*values)

    async def delete_dataset(self, owner: str, dataset_id: str) -> None:
        if not await self._run("delete_dataset", owner=owner, dataset=dataset_id):
            raise not_found("dataset")

    async def sweep(self) -> tuple[Due, list[str]]:
        """Returns the tasks whose messages are missing, and those whose leases had run out."""
        answer = await self._run("sweep", error=_WORKER_LOST)
        return answer["due"], answer["lost"]

    async def stats(self) -> dict[str, Any]:
        """Counts for readiness and metrics."""
        return dict(await self._run("stats"))

    async def _run(self, script: str, /, *chunks: bytes, **named: Any) -> Any:
        return await await_script(self.redis, self._settings, script, *chunks, **named)
