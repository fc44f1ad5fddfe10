"""Wait on a job, as a long poll or as a stream of events. Neither holds a thread or a Redis connection."""

import re
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event
from redis import RedisError

from autok_jobs.announcements import wait_for
from autok_jobs.errors import NotFoundError
from autok_jobs.record import Kind, Record
from autok_service.api.backend import Backend
from autok_service.api.http.responses import job_json

MOST_WAIT_SECONDS = 600  # gives proxies a read timeout to be set by
_WAIT = re.compile(r'(?:^|[,;])\s*wait\s*=\s*"?(\d+(?:\.\d+)?)', re.IGNORECASE | re.ASCII)
_KEEP_ALIVE_SECONDS = 15  # well inside the minute after which proxies drop a silent stream
_RETRY_SECONDS = 1  # between reads while Redis is away


def _wait_seconds(prefer: str) -> float:
    """A preference that cannot be understood is ignored, as RFC 7240 asks."""
    found = _WAIT.search(prefer)
    return min(float(found[1]), MOST_WAIT_SECONDS) if found else 0


async def read_when_ended(
    backend: Backend, owner: str, kind: Kind, job_id: str, prefer: str, labels: bool
) -> Record:
    """The record once the job has ended, or the wait in `prefer` is over. A wait outlasts an outage."""
    deadline, record = time.monotonic() + _wait_seconds(prefer), None
    with backend.announcements.watch(job_id, progress=False) as ended:
        while True:
            left = 0 if backend.announcements.closed else deadline - time.monotonic()
            try:
                record = await backend.store.read(owner, kind, job_id, labels=labels)
            except RedisError:
                if record is None:
                    raise
                left = min(left, _RETRY_SECONDS)
            if record.ended or left <= 0:
                return record
            await wait_for(ended, left)


async def events(backend: Backend, owner: str, kind: Kind, job_id: str) -> AsyncIterator[bytes]:
    """Each new state of the job, until it ends or is deleted."""
    last = b""
    with backend.announcements.watch(job_id, progress=True) as changed, suppress(NotFoundError):
        while not backend.announcements.closed:
            try:
                record = await backend.store.read(owner, kind, job_id)
            except RedisError:
                await wait_for(changed, _RETRY_SECONDS)
                continue
            name = "done" if record.ended else "progress"
            event = format_sse_event(event=name, data_str=job_json(job_id, record).decode())
            yield KEEPALIVE_COMMENT if event == last else event
            if record.ended:
                return
            last = event
            await wait_for(changed, _KEEP_ALIVE_SECONDS)
