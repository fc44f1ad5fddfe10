"""Bytes of any size, kept in chunks so that no single command stalls Redis.

The blob `name` of a record has its last chunk in the record's field `name`, and any earlier chunks in a
list of their own. A small blob thus costs no extra key and no extra round trip. Earlier chunks are
staged under a key that expires, until the script that writes the record adopts them.
"""

import io
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from autok_jobs.connections import primary_client
from autok_jobs.errors import NotFoundError
from autok_jobs.record import child_key, new_id
from autok_jobs.scripts import run_script
from autok_jobs.server.disk import check_disk
from autok_jobs.settings import Settings

CHUNK_BYTES = 2**20  # part of the stored format; Redis syncs this much to disk in milliseconds
_STAGED_SECONDS = 600  # longer than staging the largest table takes
_BYTES_BETWEEN_CHECKS = 4 * CHUNK_BYTES  # small beside the memory that storage.lua keeps free
_CHUNKS_A_READ = 4  # fewer round trips, with replies that are still quick to build


class Staged(NamedTuple):
    """A blob that waits to be adopted."""

    last_chunk: bytes
    key: str = ""
    chunks: int = 0

    def described(self, name: str) -> dict[str, Any]:
        """What a script needs to know beside `last_chunk`."""
        return {"name": name, "key": self.key, "chunks": self.chunks}


def staging_key() -> str:
    return f"autok:staged:{new_id()}"


def stage(
    settings: Settings, blob: bytes | list[memoryview], key: str | None = None, *, needs_room: bool
) -> Staged:
    """Send all but the last chunk. With `needs_room`, give up as soon as the rest would not fit.

    A large blob may come in pieces, which spares joining them.
    """
    pieces = blob if isinstance(blob, list) else [memoryview(blob)]
    size, chunks = sum(map(len, pieces)), _chunks(pieces)
    if not needs_room:  # its room was reserved, but something else may have filled the disk since
        check_disk(settings.redis_folder, size)
    whole = max(0, size - 1) // CHUNK_BYTES
    if not whole:
        return Staged(next(chunks))
    client, key = primary_client(settings.redis_url), key or staging_key()
    try:
        for start in range(0, whole * CHUNK_BYTES, CHUNK_BYTES):
            if needs_room and start % _BYTES_BETWEEN_CHECKS == 0:
                run_script(settings, "room", bytes=size - start)
            trip = client.pipeline()  # one chunk, since every client waits while Redis syncs it to disk
            trip.rpush(key, next(chunks))
            trip.expire(key, _STAGED_SECONDS)
            trip.execute()
    except Exception:
        client.unlink(key)
        raise
    return Staged(next(chunks), key, whole)


def _chunks(pieces: list[memoryview]) -> Iterator[bytes]:
    held: list[memoryview] = []
    room = CHUNK_BYTES
    for piece in pieces:
        while len(piece) > room:
            yield b"".join([*held, piece[:room]])
            held, piece, room = [], piece[room:], CHUNK_BYTES
        held.append(piece)
        room -= len(piece)
    yield b"".join(held)


def load(settings: Settings, record: str, name: str) -> bytes:
    """The blob `name` of the record at the key `record`."""
    client = primary_client(settings.redis_url)
    last_chunk, chunks = client.hmget(record, name, f"{name}_chunks")
    blob, count = io.BytesIO(), int(chunks or 0)
    for first in range(0, count, _CHUNKS_A_READ):
        blob.writelines(client.lrange(child_key(record, name), first, first + _CHUNKS_A_READ - 1))
    if last_chunk is None or blob.tell() != count * CHUNK_BYTES:
        raise NotFoundError("the data has expired or been deleted")
    blob.write(last_chunk)
    return blob.getvalue()


def extended(stored: bytes, **fields: Any) -> bytes:
    """A stored JSON object with more fields. Both objects lose the brace at which they meet."""
    return b",".join([stored[:-1], memoryview(orjson.dumps(fields, option=orjson.OPT_UTC_Z))[1:]])
