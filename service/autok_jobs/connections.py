"""Connections to Redis, which fail at once when it is away: callers decide whether to wait."""

import asyncio
from functools import cache
from typing import Any

import redis
import redis.asyncio
from redis.backoff import NoBackoff
from redis.retry import Retry

_OPTIONS: dict[str, Any] = {
    "protocol": 2,
    "socket_connect_timeout": 2,
    "socket_timeout": 5,
    "socket_read_size": 2**18,
}
_MOST_CONNECTIONS = 16


@cache
def blocking_client(url: str) -> redis.Redis:
    """The process's client for threads and workers. One retry replaces a connection that a restart cut."""
    return redis.Redis.from_url(url, retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)), **_OPTIONS)


class Link:
    """A few connections for the event loop. redis-py's own pool costs more than the commands sent here."""

    def __init__(self, url: str) -> None:
        self._factory = redis.asyncio.ConnectionPool.from_url(url, **_OPTIONS)
        self._idle: list[redis.asyncio.Connection] = []
        self._turns = asyncio.Semaphore(_MOST_CONNECTIONS)
        self._failures = 0

    def new_connection(self) -> redis.asyncio.Connection:
        connection: redis.asyncio.Connection = self._factory.make_connection()  # type: ignore[no-untyped-call]
        return connection

    async def call(self, *command: Any) -> Any:
        """Send a command that is safe to repeat."""
        failures = self._failures
        async with self._turns:
            if self._failures != failures:
                raise redis.TimeoutError("Redis stopped answering while this command waited its turn")
            connection = self._idle.pop() if self._idle else self.new_connection()
            try:
                try:
                    await connection.send_command(*command)
                    return await connection.read_response()
                except redis.ConnectionError:
                    await connection.disconnect(nowait=True)
                    await connection.send_command(*command)
                    return await connection.read_response()
            except redis.TimeoutError:
                self._failures += 1
                raise
            finally:
                self._idle.append(connection)  # one that was interrupted has disconnected itself

    async def close(self) -> None:
        for connection in self._idle:
            await connection.disconnect(nowait=True)
