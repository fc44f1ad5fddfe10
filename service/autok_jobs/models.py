"""Named models, which belong to an owner and stay until they are deleted.

A name's hash holds the id of each version under its number, the `newest` id, and how many numbers it has
`issued`. A version's record has a random id, so no key ever holds a second model.
Cluster names can change, so they are kept beside the model and not in it.
"""

import asyncio
from typing import Any, NamedTuple

import orjson

from autok_jobs import blobs
from autok_jobs.blobs import Staged
from autok_jobs.connections import AsyncClient, primary_client
from autok_jobs.errors import NotFoundError, refusal
from autok_jobs.record import job_key, model_key, new_id, version_key
from autok_jobs.scripts import await_script
from autok_jobs.settings import Settings
from autok_jobs.store import SUCCESS_FIELDS, Idempotency, check_success


class NewVersion(NamedTuple):
    """A model that has passed every check. All three are JSON."""

    model: Staged
    summary: str
    cluster_names: str


class Version(NamedTuple):
    """The fields of a version's record that the API shows."""

    name: bytes
    number: bytes
    created: bytes
    summary: bytes
    cluster_names: bytes


class Models:
    """The API's side. An id comes only from `find` or `add`, which have checked its owner."""

    def __init__(self, settings: Settings, redis: AsyncClient) -> None:
        self._settings = settings
        self._redis: Any = redis

    async def add(self, owner: str, name: str, new: NewVersion, idempotency: Idempotency | None) -> str:
        """The new version's id. A repeated request gets the first one's."""
        fields = new._asdict() | (idempotency._asdict() if idempotency else {})
        fields.update(id=new_id(), owner=owner, name=name, model=new.model.described("model"))
        return str((await self._run("add_version", new.model.last_chunk, **fields))["id"])

    async def find(self, owner: str, name: str, number: int | None) -> str:
        """The id of that version, or of the newest."""
        version_id: bytes | None = await self._redis.hget(model_key(owner, name), number or "newest")
        if version_id is None:
            raise refusal("no_model")
        return version_id.decode()

    async def read(self, version_id: str) -> Version:
        values = await self._redis.hmget(version_key(version_id), *Version._fields)
        if values[0] is None:
            raise refusal("no_model")
        return Version(*values)

    async def numbers(self, owner: str, name: str) -> list[int]:
        """Of the versions that a model has."""
        return sorted(int(key) for key in await self._redis.hkeys(model_key(owner, name)) if key.isdigit())

    async def load(self, version_id: str) -> bytes:
        return await asyncio.to_thread(_load_version, self._settings, version_id)

    async def page(self, owner: str, before: float | None, limit: int) -> tuple[list[Version], float | None]:
        """Each model's newest version, the last published first, and the `before` of the next page."""
        bound = "+inf" if before is None else f"({before!r}"
        found = await self._run(
            "page_models", owner=owner, before=bound, limit=limit + 1, fields=Version._fields
        )
        versions = [Version(*map(str.encode, values)) for _, values in list(found)[:limit]]
        return versions, float(found[limit - 1][0]) if len(found) > limit else None

    async def name_clusters(self, version_id: str, names: dict[int, str]) -> None:
        """The other clusters keep their names. An empty name removes one."""
        by_number = {str(number): name for number, name in names.items()}
        await self._run("name_clusters", id=version_id, cluster_names=by_number)

    async def delete(self, owner: str, name: str, number: int | None) -> None:
        """That version, or all of them."""
        if not await self._run("delete_model", owner=owner, name=name, number=number):
            raise refusal("no_model")

    async def _run(self, script: str, /, *chunks: bytes, **named: Any) -> Any:
        return await await_script(self._redis, self._settings, script, *chunks, **named)


def load_job_model(settings: Settings, owner: str, job_id: str) -> bytes:
    client = primary_client(settings.redis_url)
    check_success(owner, "job", client.hmget(job_key(job_id), *SUCCESS_FIELDS))
    return blobs.load(settings, job_key(job_id), "model")


def load_previous(settings: Settings, owner: str, previous: str) -> bytes:
    """The model that a spec's `previous` stands for now: `name`, `name@version`, or a job's id."""
    client = primary_client(settings.redis_url)
    name, at, number = previous.partition("@")
    field = number if at else "newest"
    if (not at or number.isdecimal()) and (version_id := client.hget(model_key(owner, name), field)):
        return _load_version(settings, version_id.decode())
    try:
        return load_job_model(settings, owner, previous)
    except NotFoundError:
        raise NotFoundError("previous: there is no model with this name, and no job with this id") from None


def load_held(settings: Settings, key: str) -> tuple[str, bytes]:
    """The model in the job's or the version's record at `key`, and what `previous` would call it."""
    record_id = key.rpartition(":")[2]
    if key == job_key(record_id):
        return record_id, blobs.load(settings, key, "model")
    name, number = primary_client(settings.redis_url).hmget(key, "name", "number")
    model = _load_version(settings, record_id)  # this raises if the version has gone
    return f"{name.decode()}@{number.decode()}", model


def _load_version(settings: Settings, version_id: str) -> bytes:
    """The model's JSON, with the names that its clusters have now."""
    client = primary_client(settings.redis_url)
    names = client.hget(version_key(version_id), "cluster_names")
    return blobs.extended(
        blobs.load(settings, version_key(version_id), "model"), cluster_names=orjson.Fragment(names)
    )
