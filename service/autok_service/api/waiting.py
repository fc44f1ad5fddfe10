"""Wait on a job, as a long poll or as a stream of events. Neither holds a thread or a Redis connection."""

import re
import time
from collections.abc import AsyncIterator
from contextlib import suppress

from redis import RedisError

from autok_jobs.announcements import wait_for
from autok_jobs.errors import NotFoundError
from autok_jobs.record import Kind, Record
from autok_service.api.backend import Backend
from autok_service.api.views import job_json

MOST_WAIT_SECONDS = 600
_WAIT = re.compile(r'(?:^|[,;])\s*wait\s*=\s*"?(\d+(?:\.\d+)?)', re.IGNORECASE | re.ASCII)
_KEEP_ALIVE_SECONDS = 15
_RETRY_SECONDS = 1


def wait_seconds(prefer: str | None) -> float:
    """A preference that cannot be understood is ignored, as RFC 7240 asks."""
    found = prefer and _WAIT.search(prefer)
    return min(float(found[1]), MOST_WAIT_SECONDS) if found else 0


async def read_when_ended(
    backend: Backend, owner: str, kind: Kind, job_id: str, seconds: float, *, labels: bool
) -> Record:
    """The record once the job has ended, or after `seconds`. A wait that has begun outlasts an outage."""
    deadline, record = time.monotonic() + seconds, None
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
            event = b"event: %b\ndata: %b\n\n" % (
                b"done" if record.ended else b"progress",
                job_json(job_id, record),
            )
            yield b": still here\n\n" if event == last else event
            if record.ended:
                return
            last = event
            await wait_for(changed, _KEEP_ALIVE_SECONDS)
