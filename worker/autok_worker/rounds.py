"""Share the rounds of a job with a source between all the workers.

The job's own task is the coordinator. Outputs stay in Redis under their round's digest until the job ends,
so a coordinator that starts again finds those of its earlier tries, and no finished part is repeated.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import TypeVar

import orjson

from autok import streaming
from autok.streaming.rounds import Round
from autok_jobs.blobs import stage
from autok_jobs.errors import NotFoundError
from autok_jobs.leases import Claim, Leases, Outcome, load_from_rounds, output_name, wait_for_a_part
from autok_jobs.queue import Due
from autok_jobs.settings import Settings
from autok_worker.outages import despite_redis, despite_storage

Answer = TypeVar("Answer")

_WAIT_SECONDS = 1  # a part that finishes ends the wait at once; one that is lost is found after it


class Parts:
    """Runs parts, for a coordinator or for a step of their own. It keeps the last round at hand."""

    def __init__(self, settings: Settings, alive: Callable[[], None]) -> None:
        self._settings = settings
        self._alive = alive
        self._rounds: dict[str, Round] = {}

    def run(self, claim: Claim) -> Outcome:
        settings, alive = self._settings, self._alive
        if claim.round not in self._rounds:
            packed = despite_redis(lambda: load_from_rounds(settings, claim.job_id, claim.round), alive)
            self._rounds = {claim.round: _unpacked(packed)}
        task, part = self._rounds[claim.round].task, self._rounds[claim.round].parts[claim.step]
        output = despite_storage(
            lambda: streaming.run_part(task, part, alive), alive, settings.data_outage_seconds
        )
        staged = despite_redis(lambda: stage(settings, output, needs_room=False), alive)
        return Outcome(b"", {output_name(claim.round, claim.step): staged})


class Coordinator:
    """The library's `workers`, for one pass through a job. While it waits, it runs parts itself."""

    def __init__(
        self, settings: Settings, claim: Claim, alive: Callable[[], None], publish: Callable[[Due], None]
    ) -> None:
        self._settings = settings
        self._claim = claim
        self._alive = alive
        self._publish = publish
        self._leases = Leases(settings)
        self._parts = Parts(settings, alive)
        self._parts_before = 0

    def __call__(self, round: Round) -> Iterator[bytes]:
        packed = _packed(round)
        digest, is_open = hashlib.sha256(packed).hexdigest()[:32], False
        for index in range(len(round.parts)):
            while (output := self._output(output_name(digest, index))) is None:
                if not is_open:  # only now, as opening a finished round would stop the steps of a later one
                    self._despite_redis(lambda: self._open(digest, packed, len(round.parts)))
                    is_open = True
                self._work_or_wait()
            self._alive()
            yield output
        self._parts_before += len(round.parts)

    def _output(self, name: str) -> bytes | None:
        with suppress(NotFoundError):
            return self._despite_redis(lambda: load_from_rounds(self._settings, self._claim.job_id, name))
        return None

    def _open(self, digest: str, packed: bytes, parts: int) -> None:
        staged = stage(self._settings, packed, needs_room=False)
        self._leases.open_round(self._claim, digest, staged, parts, self._parts_before)

    def _work_or_wait(self) -> None:
        part, due = self._despite_redis(lambda: self._leases.take_part(self._claim))
        self._publish(due)
        self._alive()
        if part:
            outcome = self._parts.run(part)
            self._publish(self._despite_redis(lambda: self._leases.finish(part, outcome) or ()))
        else:
            self._despite_redis(lambda: wait_for_a_part(self._settings, self._claim.job_id, _WAIT_SECONDS))

    def _despite_redis(self, action: Callable[[], Answer]) -> Answer:
        return despite_redis(action, self._alive)


def _packed(round: Round) -> bytes:
    """A line of JSON with the stage and the length of each piece, and then the pieces."""
    pieces = [round.task, *round.parts]
    return b"".join([orjson.dumps([round.stage, list(map(len, pieces))]), b"\n", *pieces])


def _unpacked(packed: bytes) -> Round:
    heading, _, body = packed.partition(b"\n")
    name, lengths = orjson.loads(heading)
    task, *parts = (body[start:end] for start, end in pairwise(accumulate(lengths, initial=0)))
    return Round(name, task, parts)
