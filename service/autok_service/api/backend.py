"""The state that the routes share, and the background tasks that run between requests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from redis import RedisError
from starlette.requests import Request

from autok.errors import LimitError
from autok_jobs.announcements import Announcements
from autok_jobs.logs import describe_fault, log
from autok_jobs.models import Models
from autok_jobs.queue import Due, make_celery, publish
from autok_jobs.settings import Settings
from autok_jobs.store import Store
from autok_service.api.compute.pool import POOL_SIZE, ProcessPool
from autok_service.api.compute.warmup import warm_up_api, warm_up_pool
from autok_service.api.http.metrics import Metrics
from autok_service.api.ingest.uploads import SMALL_BYTES, Upload
from autok_service.api.webhooks import Webhooks

Answer = TypeVar("Answer")

_SWEEP_SECONDS = 0.5  # adds little to a lease, and is well under the gap that sweep.lua takes for an outage
_THREADS = POOL_SIZE + 4  # one waits on each pool process; more than a few others only contend for the GIL
# A small upload may be compressed. Past these limits, reading it in a thread would delay other requests.
_THREAD_LIMITS = {"max_upload_bytes": 8 * SMALL_BYTES, "max_rows": 50_000, "max_columns": 500}


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.models = Models(settings, self.store.redis)
        self.announcements = Announcements(self.store.redis)
        self.pool = ProcessPool()
        self.metrics = Metrics()
        self.warm = False
        self._celery = make_celery(settings)
        self._publisher = ThreadPoolExecutor(1)  # one thread keeps the messages in order
        tighter = {name: min(most, getattr(settings, name)) for name, most in _THREAD_LIMITS.items()}
        self._thread_settings = settings.model_copy(update=tighter)

    @asynccontextmanager
    async def lifespan(self, _: object) -> AsyncIterator[dict[str, Any]]:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
        webhooks = Webhooks(self.settings, self.store.redis)
        duties = self.announcements.listen(), webhooks.deliver_forever(), self._sweep(), self._warm_up()
        tasks = list(map(asyncio.create_task, duties))
        try:
            yield {"backend": self}
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self.pool.close()
            await self.store.redis.aclose(close_connection_pool=True)

    def publish(self, due: Due) -> "asyncio.Future[None]":
        """Need not be awaited: a job is accepted once written, and the sweep makes up for a lost message."""
        return asyncio.wrap_future(self._publisher.submit(publish, self._celery, due))

    async def process(
        self, work: Callable[..., Answer], upload: Upload, *more: Any, inline: bool = False
    ) -> Answer:
        """`work(file, context, *more)`: in the pool if the upload is large, else in a thread or `inline`."""
        if upload.size <= SMALL_BYTES:
            context = upload.context._replace(settings=self._thread_settings, in_api_process=True)
            arguments = upload.file, context, *more
            with suppress(LimitError):  # the pool tries again, under the real limits
                return work(*arguments) if inline else await asyncio.to_thread(work, *arguments)
        return await self.pool.run(work, upload.context, *more, file=upload.file)

    async def _sweep(self) -> None:
        away = False
        while True:
            try:
                due, lost = await self.store.sweep()
            except RedisError as error:
                if not away:
                    log("Redis is not answering", logging.WARNING, **describe_fault(error))
                away = True
            else:
                away = False
                for task_id in lost:
                    log("a lease ran out", logging.WARNING, job_id=task_id.partition(".")[0])
                if due:
                    await self.publish(due)
            await asyncio.sleep(_SWEEP_SECONDS)

    async def _warm_up(self) -> None:
        try:
            await asyncio.to_thread(warm_up_api)
            await self.pool.run(warm_up_pool)
        except Exception as error:
            log("the warm-up failed; first requests may be slow", logging.ERROR, **describe_fault(error))
        self.warm = True


def backend_of(request: Request) -> Backend:
    backend: Backend = request.scope["state"]["backend"]
    return backend
