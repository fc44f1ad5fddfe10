"""Connections to Redis, which fail at once when it is away: callers decide whether to wait."""

import asyncio
from functools import cache
from typing import Any

import hiredis
import redis
import redis.asyncio
from redis.backoff import NoBackoff
from redis.retry import Retry

TIMEOUT_SECONDS = 5
_OPTIONS: dict[str, Any] = {
    "protocol": 2,
    "socket_connect_timeout": 2,
    "socket_read_size": 2**18,
}
_MOST_CONNECTIONS = 16


@cache
def blocking_client(url: str) -> redis.Redis:
    """The process's client for threads and workers. One retry replaces a connection that a restart cut."""
    retry = Retry(NoBackoff(), 1, (redis.ConnectionError,))
    return redis.Redis.from_url(url, retry=retry, socket_timeout=TIMEOUT_SECONDS, **_OPTIONS)


class Link:
    """A few connections for the event loop. redis-py's own pool costs more than the commands sent here."""

    def __init__(self, url: str) -> None:
        # One timeout around a whole call is cheaper than redis-py's two.
        self._factory = redis.asyncio.ConnectionPool.from_url(url, socket_timeout=None, **_OPTIONS)
        self._idle: list[redis.asyncio.Connection] = []
        self._turns = asyncio.Semaphore(_MOST_CONNECTIONS)

    def new_connection(self) -> redis.asyncio.Connection:
        """One with no timeouts of its own."""
        connection: redis.asyncio.Connection = self._factory.make_connection()  # type: ignore[no-untyped-call]
        return connection

    async def call(self, *command: Any) -> Any:
        """Send a command that is safe to repeat."""
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS), self._turns:
                connection = self._idle.pop() if self._idle else self.new_connection()
                try:
                    return await _exchange(connection, command)
                except redis.ConnectionError:
                    return await _exchange(connection, command)
                finally:
                    self._idle.append(connection)  # one that failed or was interrupted has disconnected
        except TimeoutError:
            raise redis.TimeoutError("Redis did not answer") from None

    async def close(self) -> None:
        for connection in self._idle:
            await connection.disconnect(nowait=True)


async def _exchange(connection: redis.asyncio.Connection, command: tuple[Any, ...]) -> Any:
    # Packed here because the event loop's client packs in Python, and sends each argument apart.
    await connection.send_packed_command(hiredis.pack_command(command), check_health=False)
    return await connection.read_response()
