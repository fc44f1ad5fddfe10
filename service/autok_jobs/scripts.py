"""Run the Lua scripts in lua/, which make every change of state atomic."""

import logging
from importlib.resources import files
from typing import Any

import orjson

from autok_jobs.connections import AsyncClient, primary_client
from autok_jobs.errors import refusal
from autok_jobs.logs import log
from autok_jobs.record import FORMAT_VERSION, MAX_TRIES
from autok_jobs.server.disk import HEADROOM_BYTES, free_bytes
from autok_jobs.settings import Settings

# All are read at the start, so that an upgrade on disk cannot mix two versions in one process.
_LUA = {file.name.removesuffix(".lua"): file.read_bytes() for file in (files("autok_jobs") / "lua").iterdir()}
_PRELUDE = _LUA["base"] + _LUA["storage"] + _LUA["lifecycle"]


def run_script(settings: Settings, script: str, /, *chunks: bytes, **named: Any) -> Any:
    """A script reads `named` as `args` and `chunks` from ARGV[2] on. It answers in JSON, or refuses."""
    return _decoded(settings, _call(primary_client(settings.redis_url), settings, script, chunks, named))


async def await_script(
    client: AsyncClient, settings: Settings, script: str, /, *chunks: bytes, **named: Any
) -> Any:
    """`run_script` for the event loop."""
    return _decoded(settings, await _call(client, settings, script, chunks, named))


def _call(
    client: Any, settings: Settings, script: str, chunks: tuple[bytes, ...], named: dict[str, Any]
) -> Any:
    given = {
        "version": FORMAT_VERSION,
        "max_tries": MAX_TRIES,
        "lease": settings.lease_seconds,
        "retention": settings.retention_seconds,
        "max_queued": settings.max_queued_jobs,
        "max_storage": settings.max_storage_bytes,
        "disk_room": free_bytes(folder) - HEADROOM_BYTES if (folder := settings.redis_folder) else None,
        **named,
    }
    arguments = orjson.dumps({name: value for name, value in given.items() if value is not None})
    return client.register_script(_PRELUDE + _LUA[script])(args=[arguments, *chunks])


def _decoded(settings: Settings, reply: bytes) -> Any:
    answer = orjson.loads(reply)
    if isinstance(answer, dict) and "refusal" in answer:
        if answer["refusal"] == "disk_full":
            log("the disk is too full for an upload", logging.WARNING, folder=str(settings.redis_folder))
        raise refusal(answer["refusal"])
    return answer
