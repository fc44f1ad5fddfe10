"""One subscription that wakes every request waiting on a job, however many there are."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from redis.asyncio.client import PubSub

from autok_jobs.connections import TIMEOUT_SECONDS, AsyncClient
from autok_jobs.errors import REDIS_AWAY

_CHANNEL = "autok:announcements"
_RECONNECT_SECONDS = 0.25  # waiting requests hear nothing meanwhile
_QUIET_SECONDS = 5  # after this much silence, a ping checks that the connection is alive


class Announcements:
    """A wake-up is only a hint to read the record again, so a spare one is harmless."""

    def __init__(self, redis: AsyncClient) -> None:
        self._redis = redis
        self._watchers: defaultdict[bytes, dict[asyncio.Event, bool]] = defaultdict(dict)
        self.closed = False

    @contextmanager
    def watch(self, job_id: str, *, progress: bool) -> Iterator[asyncio.Event]:
        """An event that is set when the job ends and, with `progress`, whenever it changes."""
        changed, key = asyncio.Event(), job_id.encode()
        self._watchers[key][changed] = progress
        try:
            yield changed
        finally:
            del self._watchers[key][changed]
            if not self._watchers[key]:
                del self._watchers[key]

    async def listen(self) -> None:
        """Runs until cancelled."""
        while True:
            with suppress(*REDIS_AWAY):
                async with self._redis.pubsub() as subscription:
                    async with asyncio.timeout(TIMEOUT_SECONDS):
                        await subscription.subscribe(_CHANNEL)
                    while True:
                        await self._relay_next(subscription)
            await asyncio.sleep(_RECONNECT_SECONDS)

    def close(self) -> None:
        """Let every waiting request answer now: the server is stopping."""
        self.closed = True
        self._wake_all()

    async def _relay_next(self, subscription: PubSub) -> None:
        async with asyncio.timeout(_QUIET_SECONDS + TIMEOUT_SECONDS):
            while not (message := await subscription.get_message(timeout=_QUIET_SECONDS)):
                await subscription.ping()
        if message["type"] == "subscribe":
            self._wake_all()  # announcements were missed while there was no subscription
        elif message["type"] == "message":
            what, job_id = message["data"].split()
            for changed, progress in self._watchers.get(job_id, {}).items():
                if progress or what == b"ended":
                    changed.set()

    def _wake_all(self) -> None:
        for watchers in self._watchers.values():
            for changed in watchers:
                changed.set()


async def wait_for(changed: asyncio.Event, seconds: float) -> None:
    """Return when `changed` is set or `seconds` have passed, ready to wait again."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await changed.wait()
    changed.clear()
