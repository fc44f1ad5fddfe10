"""The scripts' rules, against a Redis that nothing else is attached to."""

import pytest

from autok_jobs import blobs
from autok_jobs.errors import NotFoundError
from autok_jobs.leases import Outcome
from autok_jobs.queue import QUEUES
from autok_jobs.record import FORMAT_VERSION, job_key

URGENT, TASKS = QUEUES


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
    assert harness.redis.hincrby(job_key(job_id), "version") == FORMAT_VERSION + 1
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
