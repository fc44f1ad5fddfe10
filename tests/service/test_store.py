"""The scripts' rules, against a Redis that nothing else is attached to."""

import asyncio
import time

import pytest
import redis

from autok_jobs import blobs
from autok_jobs.errors import NotFoundError
from autok_jobs.leases import Leases, Outcome
from autok_jobs.queue import QUEUES, make_celery, publish
from autok_jobs.record import job_key
from autok_jobs.settings import Settings
from autok_jobs.store import Store, Submission

URGENT, TASKS = QUEUES


class Harness:
    """Plays the API."""

    def __init__(self, url):
        self.settings = Settings(redis_url=url, lease_seconds=1)
        self.redis = redis.Redis.from_url(url, decode_responses=True)
        self.leases, self.celery = Leases(self.settings), make_celery(self.settings)
        self.loop, self.store = asyncio.Runner(), Store(self.settings)

    def submit(self, published=True):
        submission = Submission("{}", blobs.Staged(b"table"), "{}", cost=1, reserve=100)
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


@pytest.fixture
def harness(redis_url):
    harness = Harness(redis_url)
    harness.redis.flushall()
    yield harness
    harness.loop.run(harness.store.redis.aclose(close_connection_pool=True))
    harness.loop.close()


def test_a_duplicate_message_does_nothing(harness):
    job_id = harness.submit()
    assert harness.leases.claim(job_id).attempt == 1
    assert harness.leases.claim(job_id) is None
    assert harness.leases.claim("unknown") is None


def test_only_the_latest_claim_can_write(harness):
    job_id = harness.submit()
    stale = harness.leases.claim(job_id)
    assert harness.sweep_for(1.5) == [job_id]
    assert harness.redis.llen(URGENT) == 1
    fresh = harness.leases.claim(job_id)
    late = blobs.stage(harness.settings, bytes(3 * blobs.CHUNK_BYTES), needs_room=False)
    assert harness.leases.renew(stale, None) == 0
    assert harness.leases.finish(stale, Outcome(b"stale", {"labels": late})) is None
    harness.leases.hand_back(stale)
    assert harness.leases.finish(fresh, Outcome(b"fresh")) is not None
    assert harness.leases.finish(fresh, Outcome(b"again")) is None
    assert harness.read(job_id).result == b"fresh"
    assert not harness.redis.exists(late.key)


def test_three_lost_leases_fail_a_job_however_often_it_was_handed_back(harness):
    job_id = harness.submit()
    for _ in range(4):
        harness.leases.hand_back(harness.leases.claim(job_id))
    for status in (b"queued", b"queued", b"failed"):
        harness.leases.claim(job_id)
        harness.sweep_for(1.3)
        assert harness.read(job_id).status == status
    assert b"worker_lost" in harness.read(job_id).error


def test_a_backlog_is_left_alone_and_a_lost_message_is_sent_again(harness):
    jobs = [harness.submit() for _ in range(5)]
    assert harness.sweep_for(2.5) == []
    harness.redis.rpop(TASKS)  # as by a worker that died before it could claim
    assert harness.sweep_for(2.5) == jobs[:1]


def test_a_job_that_was_never_published_is_found(harness):
    job_id = harness.submit(published=False)
    assert harness.sweep_for(2.5) == [job_id]


def test_a_record_from_a_later_version_is_left_for_a_later_worker(harness):
    job_id = harness.submit()
    assert harness.redis.hincrby(job_key(job_id), "version") == 2
    assert harness.leases.claim(job_id) is None


@pytest.mark.parametrize("size", [1, blobs.CHUNK_BYTES, blobs.CHUNK_BYTES + 1, 9 * blobs.CHUNK_BYTES])
def test_blobs_come_back_whole_and_go_with_their_job(harness, size):
    job_id, blob = harness.submit(published=False), (bytes(range(251)) * (size // 251 + 1))[:size]
    staged = blobs.stage(harness.settings, blob, needs_room=False)
    harness.leases.finish(harness.leases.claim(job_id), Outcome(b"{}", {"labels": staged}))
    assert blobs.load(harness.settings, job_key(job_id), "labels") == harness.read(job_id).labels == blob
    assert {harness.redis.ttl(key) for key in harness.redis.scan_iter()} == {-1}
    harness.loop.run(harness.store.delete("me", "job", job_id))
    assert harness.redis.keys() == ["autok:totals"]
    assert float(harness.redis.hget("autok:totals", "reserved")) == 0
    with pytest.raises(NotFoundError):
        blobs.load(harness.settings, job_key(job_id), "labels")
