"""Run the Lua scripts in lua/, which make every change of state atomic."""

import hashlib
from importlib.resources import files
from typing import Any

import orjson
from redis.exceptions import NoScriptError

from autok_jobs.connections import Link, blocking_client
from autok_jobs.record import FORMAT_VERSION, MAX_TRIES
from autok_jobs.settings import Settings

_SHARED = ("base", "storage", "life_cycle")


def _read_scripts() -> dict[str, tuple[str, bytes]]:
    """All at the start, so that an upgrade on disk cannot mix two versions in one process."""
    parts = {
        file.name.removesuffix(".lua"): file.read_bytes() for file in (files("autok_jobs") / "lua").iterdir()
    }
    shared = b"\n".join(parts.pop(name) for name in _SHARED)
    sources = {name: shared + b"\n" + part for name, part in parts.items()}
    return {
        name: (hashlib.sha1(source, usedforsecurity=False).hexdigest(), source)
        for name, source in sources.items()
    }


_SCRIPTS = _read_scripts()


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
    digest, source = _SCRIPTS[script]
    send: Any = blocking_client(settings.redis_url).execute_command
    arguments = _arguments(settings, chunks, named)
    try:
        return orjson.loads(send("EVALSHA", digest, *arguments))
    except NoScriptError:
        return orjson.loads(send("EVAL", source, *arguments))


async def await_script(link: Link, settings: Settings, script: str, /, *chunks: bytes, **named: Any) -> Any:
    """`run_script` for the event loop."""
    digest, source = _SCRIPTS[script]
    arguments = _arguments(settings, chunks, named)
    try:
        return orjson.loads(await link.call("EVALSHA", digest, *arguments))
    except NoScriptError:
        return orjson.loads(await link.call("EVAL", source, *arguments))
