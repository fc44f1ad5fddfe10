"""Run the Lua scripts in lua/, which make every change of state atomic."""

import hashlib
from functools import cache
from importlib.resources import files
from typing import Any

import orjson
from redis.exceptions import NoScriptError

from autok_jobs.connections import Link, blocking_client
from autok_jobs.record import FORMAT_VERSION, MAX_TRIES
from autok_jobs.settings import Settings

_SHARED = ("base", "storage", "life_cycle")


@cache
def _script(name: str) -> tuple[str, bytes]:
    source = b"\n".join(
        (files(__package__) / "lua" / f"{part}.lua").read_bytes() for part in (*_SHARED, name)
    )
    return hashlib.sha1(source, usedforsecurity=False).hexdigest(), source


def _arguments(settings: Settings, chunks: tuple[bytes, ...], named: dict[str, Any]) -> tuple[Any, ...]:
    given = {
        "version": FORMAT_VERSION,
        "max_tries": MAX_TRIES,
        "lease": settings.lease_seconds,
        "retention": settings.retention_seconds,
        "max_queued": settings.max_queued_jobs,
        "max_storage": settings.max_storage_bytes,
        **named,
    }
    return 0, orjson.dumps({name: value for name, value in given.items() if value is not None}), *chunks


def run_script(settings: Settings, script: str, /, *chunks: bytes, **named: Any) -> Any:
    """A script reads `named` as `args` and `chunks` from ARGV[2] on, and answers in JSON."""
    digest, source = _script(script)
    send: Any = blocking_client(settings.redis_url).execute_command
    arguments = _arguments(settings, chunks, named)
    try:
        return orjson.loads(send("EVALSHA", digest, *arguments))
    except NoScriptError:
        return orjson.loads(send("EVAL", source, *arguments))


async def await_script(link: Link, settings: Settings, script: str, /, *chunks: bytes, **named: Any) -> Any:
    """`run_script` for the event loop."""
    digest, source = _script(script)
    arguments = _arguments(settings, chunks, named)
    try:
        return orjson.loads(await link.call("EVALSHA", digest, *arguments))
    except NoScriptError:
        return orjson.loads(await link.call("EVAL", source, *arguments))
