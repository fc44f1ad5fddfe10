"""The rules of rounds, against a Redis that nothing else is attached to. A part here only echoes."""

import random
from functools import partial
from itertools import islice

import pytest

from autok import streaming
from autok.errors import StorageError
from autok.streaming.rounds import Round
from autok_jobs import blobs
from autok_jobs.record import MAX_TRIES, job_key, repeated_failure
from autok_jobs.scripts import run_script
from autok_worker.outages import StorageGoneError
from autok_worker.rounds import Coordinator, Parts

CRASH = repeated_failure("crashed", "its process crashed")


class Crashed(BaseException):
    pass


def numbered(task, count):
    return Round("echoing", task, [b"%d" % number for number in range(count)])


def echoes(round):
    return [round.task + part for part in round.parts]


class Job:
    """Plays the workers of one job with a source."""

    def __init__(self, harness, slots):
        self.harness, self.leases = harness, harness.leases
        self.id = harness.submit(published=False, data=None)
        self.messages, self.ran, self.fatal = [], [], lambda _: False
        self.leases.report_presence("workers", slots)

    def run_part(self, task, part, _):
        if self.fatal(task + part):
            raise Crashed
        self.ran.append(task + part)
        return task + part

    def coordinate(self, alive=lambda: None):
        self.claim = self.leases.claim(self.id)
        return Coordinator(self.harness.settings, self.claim, alive, self.publish)

    def publish(self, due):
        self.messages += [task_id for _, task_id in due or ()]

    def run_a_step(self):
        if self.messages and (claim := self.leases.claim(self.messages.pop(0))):
            self.publish(self.leases.finish(claim, Parts(self.harness.settings, lambda: None).run(claim)))

    @property
    def status(self):
        return self.harness.read(self.id).status


@pytest.fixture
def new_job(harness, monkeypatch):
    def make(slots):
        job = Job(harness, slots)
        monkeypatch.setattr(streaming, "run_part", job.run_part)
        return job

    return make


def test_pieces_of_any_size_come_back_whole_and_go_with_their_job(harness, new_job):
    job, large = new_job(slots=2), random.Random(0).randbytes(2 * blobs.CHUNK_BYTES + 1)
    workers = job.coordinate()
    for round in (Round("a\nb", large, [b"", b"\n", large]), numbered(b"", 0), numbered(b"", 3)):
        assert list(workers(round)) == echoes(round)
    harness.loop.run(harness.store.delete("me", "job", job.id))
    assert set(harness.redis.keys()) == {"autok:totals", "autok:workers"}


@pytest.mark.parametrize("slots", [1, 4])
def test_only_the_other_slots_are_sent_messages_however_busy_they_stay(new_job, slots):
    job, round = new_job(slots), numbered(b"task", 30)
    assert list(job.coordinate()(round)) == job.ran == echoes(round)
    assert len(job.messages) == slots - 1


@pytest.mark.parametrize("seed", range(5))
def test_each_part_runs_once_whoever_takes_it_and_whenever_the_coordinator_is_lost(new_job, seed):
    job, chance = new_job(slots=3), random.Random(seed)
    rounds = [numbered(b"first", 12), numbered(b"second", 12)]

    def meanwhile():
        if chance.random() < 0.3:
            job.run_a_step()
        if chance.random() < 0.03:
            raise Crashed

    while True:
        try:
            workers = job.coordinate(meanwhile)
            outputs = [list(workers(round)) for round in rounds]
            break
        except Crashed:
            job.leases.hand_back(job.claim)
    assert outputs == list(map(echoes, rounds))
    assert sorted(job.ran) == sorted(outputs[0] + outputs[1])


def test_a_job_that_advances_never_runs_out_of_tries(new_job):
    job, round = new_job(slots=1), numbered(b"task", 10)
    for reached in range(1, 10):
        list(islice(job.coordinate()(round), reached))
        job.leases.lose(job.claim, CRASH)
    assert job.status == b"queued"


def test_a_job_that_only_repeats_itself_differently_does(new_job):
    job = new_job(slots=1)
    for attempt in range(MAX_TRIES):
        list(job.coordinate()(numbered(b"%d" % attempt, 3)))
        job.leases.lose(job.claim, CRASH)
    assert job.status == b"failed"


def test_a_part_that_keeps_killing_its_coordinator_fails_the_job_though_others_advance(new_job):
    job = new_job(slots=2)
    job.fatal = b"task0".__eq__
    for _ in range(MAX_TRIES):
        assert job.status == b"queued"
        with pytest.raises(Crashed):
            list(job.coordinate()(numbered(b"task", 50)))
        job.run_a_step()
        job.leases.lose(job.claim, CRASH)
    assert job.status == b"failed"


def test_a_store_that_stays_away_is_given_up(harness, new_job, monkeypatch):
    def unreachable(*_):
        raise StorageError("the storage did not answer")

    job = new_job(slots=1)
    monkeypatch.setattr(streaming, "run_part", unreachable)
    harness.settings.data_outage_seconds = 0.1
    with pytest.raises(StorageGoneError, match=r"did not answer, though it was tried for 0\.1 seconds"):
        list(job.coordinate()(numbered(b"task", 1)))


def test_a_worker_of_the_first_format_claims_neither_the_job_nor_its_parts(harness, new_job):
    job, claim = new_job(slots=2), partial(run_script, harness.settings, "claim", host="old", version=1)
    assert claim(id=job.id) is None
    next(job.coordinate()(numbered(b"task", 5)))
    assert harness.redis.hget(job_key(job.messages[0]), "status") == "queued"
    assert claim(id=job.messages[0]) is None
