"""The parts that the routes use, and the work that goes on between requests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from redis import RedisError
from starlette.requests import Request

from autok.errors import LimitError
from autok.limits import Limits
from autok_jobs.announcements import Announcements
from autok_jobs.logs import describe_fault, log
from autok_jobs.queue import Due, make_celery, publish
from autok_jobs.settings import Settings
from autok_jobs.store import Store
from autok_service.api.helpers import Helpers
from autok_service.api.rehearsal import rehearse, rehearse_helper
from autok_service.api.unpacking import Errand
from autok_service.api.uploads import SMALL_BYTES, Upload

Answer = TypeVar("Answer")

_SWEEP_SECONDS = 0.5
_BRIEF_LIMITS = {"max_upload_bytes": 8 * SMALL_BYTES, "max_rows": 50_000, "max_columns": 500}


class Backend:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = Store(settings)
        self.announcements = Announcements(self.store.link)
        self.helpers = Helpers()
        self.rehearsed = False
        self._celery = make_celery(settings)
        self._publisher = ThreadPoolExecutor(1)  # one thread keeps the messages in order
        self._threads = ThreadPoolExecutor(4)
        self._limits = Limits(**settings.model_dump(include=set(Limits.model_fields)))
        tighter = {name: min(most, getattr(settings, name)) for name, most in _BRIEF_LIMITS.items()}
        self._brief_limits = self._limits.model_copy(update=tighter)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        chores = [
            asyncio.create_task(chore)
            for chore in (self.announcements.listen(), self._sweep(), self._rehearse())
        ]
        try:
            yield
        finally:
            for chore in chores:
                chore.cancel()
            await asyncio.gather(*chores, return_exceptions=True)
            self.helpers.close()
            await self.store.link.close()

    def publish(self, due: Due) -> "asyncio.Future[None]":
        """Need not be awaited: a job is accepted once written, and the sweep makes up for a lost message."""
        return asyncio.wrap_future(self._publisher.submit(publish, self._celery, due))

    def errand(self, request: Request, upload: Upload, *, brief: bool) -> Errand:
        limits = self._brief_limits if brief else self._limits
        return Errand(self.settings, request.scope["owner"], upload.wrapping, limits, brief)

    async def process(
        self, work: Callable[..., Answer], request: Request, upload: Upload, *more: Any
    ) -> Answer:
        """`work(file, errand, *more)`, in a thread if the upload is small even unpacked, else in a helper."""
        if upload.content.size <= SMALL_BYTES:
            errand = self.errand(request, upload, brief=True)
            with suppress(LimitError):
                return await asyncio.wrap_future(
                    self._threads.submit(work, upload.content.file, errand, *more)
                )
        errand = self.errand(request, upload, brief=False)
        return await self.helpers.run(work, errand, *more, file=upload.content.move_to_disk())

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

    async def _rehearse(self) -> None:
        try:
            await asyncio.wrap_future(self._threads.submit(rehearse))
            await self.helpers.run(rehearse_helper)
        except Exception as error:
            log("the rehearsal failed; first requests may be slow", logging.ERROR, **describe_fault(error))
        self.rehearsed = True


def backend_of(request: Request) -> Backend:
    backend: Backend = request.scope["state"]["backend"]
    return backend
