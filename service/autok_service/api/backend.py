"""The state that the routes share, and the background tasks that run between requests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import IO, Any, TypeVar

from redis import RedisError
from starlette.requests import ClientDisconnect, Request

from autok.errors import LimitError
from autok_jobs.announcements import Announcements
from autok_jobs.blobs import staging_key
from autok_jobs.errors import NotFoundError
from autok_jobs.logs import describe_fault, log
from autok_jobs.models import Models
from autok_jobs.queue import Due, make_celery, publish
from autok_jobs.server.disk import reclaim_forever
from autok_jobs.settings import Settings
from autok_jobs.store import Store
from autok_service.api.compute.child import Call
from autok_service.api.compute.pool import ProcessPool
from autok_service.api.compute.warmup import warm_up_api
from autok_service.api.http.metrics import Metrics
from autok_service.api.ingest.uploads import SMALL_BYTES, Upload
from autok_service.api.webhooks import Webhooks

Answer = TypeVar("Answer")

_SWEEP_SECONDS = 0.5  # adds little to a lease, and is well under the gap that sweep.lua takes for an outage
_WATCH_SECONDS = 0.25  # between checks that work in the pool is still wanted
_THREADS = 4  # more only contend for the GIL
# Within these limits, an upload is read in some 20 ms at worst. Any longer would delay other requests.
_THREAD_BYTES = 2**16  # as sent; the limit below is after decompression
_THREAD_LIMITS = {"max_upload_bytes": SMALL_BYTES, "max_rows": 10_000, "max_columns": 100}
_LARGE_BYTES = 2**23  # an upload that takes about a second to read


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.models = Models(settings, self.store.redis)
        self.announcements = Announcements(self.store.redis)
        self._pool = ProcessPool(settings.busy_seconds)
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
        duties = [self.announcements.listen(), webhooks.deliver_forever(), self._sweep(), self._warm_up()]
        if self.settings.redis_folder:
            duties.append(reclaim_forever(self.store.redis, self.settings.redis_folder))
        tasks = list(map(asyncio.create_task, duties))
        try:
            yield {"backend": self}
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            self._pool.close()
            await self.store.redis.aclose(close_connection_pool=True)

    def publish(self, due: Due) -> "asyncio.Future[None]":
        """Need not be awaited: a job is accepted once written, and the sweep makes up for a lost message."""
        return asyncio.wrap_future(self._publisher.submit(publish, self._celery, due))

    async def process(
        self,
        request: Request,
        work: Callable[..., Answer],
        upload: Upload,
        *more: Any,
        inline: bool = False,
        record: str | None = None,
    ) -> Answer:
        """`work(file, context, *more)`: in a thread or `inline` if the upload is tiny, else in the pool."""
        if upload.size <= _THREAD_BYTES:
            context = upload.context._replace(settings=self._thread_settings, in_api_process=True)
            arguments = upload.file, context, *more
            with suppress(LimitError):  # the pool tries again, under the real limits
                return work(*arguments) if inline else await asyncio.to_thread(work, *arguments)
        table_key, model_key = staging_key(), staging_key()
        context = upload.context._replace(table_key=table_key, model_key=model_key)
        large = upload.size > _LARGE_BYTES
        try:
            return await self.compute(
                request, work, context, *more, file=upload.file, large=large, record=record
            )
        except BaseException:
            with suppress(RedisError):  # what was staged expires in the end
                await self.store.discard(table_key, model_key)
            raise

    async def compute(
        self,
        request: Request,
        work: Callable[..., Answer],
        *arguments: Any,
        file: IO[bytes] | None = None,
        large: bool = False,
        record: str | None = None,
    ) -> Answer:
        """Run `work` in the pool, for as long as the caller waits and the key `record` exists.

        The request's body must have been read.
        """
        call = Call(work, arguments, file)
        running = asyncio.create_task(self._pool.run(call, request.scope["owner"], large=large))
        try:
            while not (await asyncio.wait([running], timeout=_WATCH_SECONDS))[0]:
                if await request.is_disconnected():
                    raise ClientDisconnect
                with suppress(RedisError):
                    if record and not await self.store.exists(record):
                        raise NotFoundError("it was deleted, or expired, while this was being made")
        except BaseException:
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
            raise
        answer: Answer = running.result()
        return answer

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
            await self._pool.warm_up()
        except Exception as error:
            log("the warm-up failed; first requests may be slow", logging.ERROR, **describe_fault(error))
        self.warm = True


def backend_of(request: Request) -> Backend:
    backend: Backend = request.scope["state"]["backend"]
    return backend
