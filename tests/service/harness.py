"""The store with no API and no worker attached, for tests that play both."""

import asyncio
import time

import redis

from autok_jobs import blobs
from autok_jobs.leases import Leases
from autok_jobs.queue import make_celery, publish
from autok_jobs.settings import Settings
from autok_jobs.store import Store, Submission

TABLE = blobs.Staged(b"table")


class Harness:
    """Plays the API."""

    def __init__(self, url):
        self.settings = Settings(redis_url=url, lease_seconds=1)
        self.redis = redis.Redis.from_url(url, decode_responses=True)
        self.leases, self.celery = Leases(self.settings), make_celery(self.settings)
        self.loop, self.store = asyncio.Runner(), Store(self.settings)

    def submit(self, published=True, data=TABLE):
        submission = Submission("{}", data, "{}", cost=1, reserve=100)
        job_id, due = self.loop.run(self.store.submit("me", "job", submission, "request", None))
        publish(self.celery, due if published else [])
        return job_id

    def read(self, job_id):
        return self.loop.run(self.store.read("me", "job", job_id, labels=True))

    def sweep_for(self, seconds):
        """The ids that were published again."""
        deadline, ids = time.monotonic() + seconds, []
        while time.monotonic() < deadline:
            due = self.loop.run(self.store.sweep())[0]
            publish(self.celery, due)
            ids += [task_id for _, task_id in due]
            time.sleep(0.1)
        return ids
