"""Clients of Redis, which fail at once when it is away: callers decide whether to wait."""

import asyncio
from functools import cache
from typing import Any

import redis.asyncio
import redis.retry
from redis.backoff import NoBackoff

TIMEOUT_SECONDS = 5  # far longer than any command takes, since blobs travel in chunks
_POOL_SIZE = 16  # Redis runs one command at a time, so more connections would only wait there
_OPTIONS: dict[str, Any] = {"protocol": 2, "socket_connect_timeout": 2, "socket_read_size": 2**18}
_RETRY_ONCE = NoBackoff(), 1, (redis.ConnectionError,)  # replaces a connection that a restart cut


def _is_from_a_replica(error: redis.ResponseError) -> bool:
    """After a failover, old connections lead to what is now a replica, and new ones to the primary."""
    return isinstance(error, redis.ReadOnlyError) or "-READONLY" in str(error)  # a script's, before Redis 7


class _BlockingClient(redis.Redis):
    def execute_command(self, *command: Any, **options: Any) -> Any:
        try:
            return super().execute_command(*command, **options)  # type: ignore[no-untyped-call]
        except redis.ResponseError as error:
            if not _is_from_a_replica(error):
                raise
        self.connection_pool.disconnect(inuse_connections=False)
        return super().execute_command(*command, **options)  # type: ignore[no-untyped-call]


@cache
def blocking_client(url: str) -> redis.Redis:
    """The process's client for threads and workers."""
    retry = redis.retry.Retry(*_RETRY_ONCE)
    return _BlockingClient.from_url(url, retry=retry, socket_timeout=TIMEOUT_SECONDS, **_OPTIONS)


def primary_client(url: str) -> Any:
    """`blocking_client`, moved off a replica first, which would answer that new data is missing."""
    client = blocking_client(url)
    client.unlink("autok:nothing")  # a write, which changes nothing
    return client


class AsyncClient(redis.asyncio.Redis):
    """The event loop's client. One timeout covers a whole command: `socket_timeout` costs a task for each."""

    def __init__(self, url: str) -> None:
        retry = redis.asyncio.retry.Retry(*_RETRY_ONCE)
        pool = redis.asyncio.BlockingConnectionPool.from_url(
            url, max_connections=_POOL_SIZE, timeout=None, socket_timeout=None, retry=retry, **_OPTIONS
        )
        super().__init__(connection_pool=pool)

    async def execute_command(self, *command: Any, **options: Any) -> Any:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                try:
                    return await super().execute_command(*command, **options)  # type: ignore[no-untyped-call]
                except redis.ResponseError as error:
                    if not _is_from_a_replica(error):
                        raise
                await self.connection_pool.disconnect()  # those that only read or listen must move too
                return await super().execute_command(*command, **options)  # type: ignore[no-untyped-call]
        except TimeoutError:
            raise redis.TimeoutError("Redis did not answer") from None
