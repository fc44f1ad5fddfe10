"""One subscription that wakes every request waiting on a job, however many there are."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from autok_jobs.connections import TIMEOUT_SECONDS, Link
from autok_jobs.errors import REDIS_AWAY

_CHANNEL = "autok:announcements"
_RECONNECT_SECONDS = 0.25
_QUIET_SECONDS = 5


class Announcements:
    """A wake-up is only a hint to read the record again, so a spare one is harmless."""

    def __init__(self, link: Link) -> None:
        self._link = link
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
            connection = self._link.new_connection()
            try:
                with suppress(*REDIS_AWAY):
                    async with asyncio.timeout(TIMEOUT_SECONDS):
                        await connection.send_command("SUBSCRIBE", _CHANNEL)
                    await self._relay(connection)
            finally:
                await connection.disconnect(nowait=True)
            await asyncio.sleep(_RECONNECT_SECONDS)

    def close(self) -> None:
        """Let every waiting request answer now: the server is stopping."""
        self.closed = True
        self._wake_all()

    async def _relay(self, connection: Any) -> None:
        while True:
            message = await connection.read_response(timeout=_QUIET_SECONDS)
            if message is None:  # silence, or a connection that died without saying so
                async with asyncio.timeout(TIMEOUT_SECONDS):
                    await connection.send_command("PING")
                    message = await connection.read_response()
            if message[0] == b"subscribe":
                self._wake_all()  # whatever was announced while there was no subscription
            elif message[0] == b"message":
                what, job_id = message[2].split()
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
