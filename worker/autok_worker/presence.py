"""Tell /readyz how many slots take tasks, and replace the pool children that have stopped doing so."""

import logging
import os
import signal
from contextlib import suppress
from typing import Any

from celery import bootsteps

from autok_jobs.errors import REDIS_AWAY
from autok_jobs.leases import Leases
from autok_jobs.logs import log
from autok_jobs.record import new_id
from autok_jobs.settings import Settings
from autok_worker.heartbeats import MISSED_UNTIL_UNREADY, Heartbeats

_REPORT_SECONDS = 1  # presence.lua counts a worker as gone after a few of these


def presence_step(settings: Settings, heartbeats: Heartbeats) -> type:
    """A step of Celery's consumer, which runs only while that is connected."""
    leases, name = Leases(settings), new_id()
    # By then the child's leases have run out, so killing it costs its jobs nothing more.
    most_missed = MISSED_UNTIL_UNREADY + settings.lease_seconds / _REPORT_SECONDS

    class Presence(bootsteps.StartStopStep):  # type: ignore[misc]
        requires = ("celery.worker.consumer.tasks:Tasks",)
        timer: Any = None
        slots = 0

        def start(self, consumer: Any) -> None:
            self.slots = 0
            self.report(consumer.pool)
            self.timer = consumer.timer.call_repeatedly(_REPORT_SECONDS, self.report, (consumer.pool,))

        def report(self, pool: Any) -> None:
            """Silence is counted only while Redis answers this process, or a child may be waiting for it."""
            with suppress(*REDIS_AWAY):
                self.announce(self.slots)
                missed = heartbeats.missed(pool.info["processes"])
                for pid, count in missed.items():
                    if count > most_missed:
                        log("a pool child stopped answering, and is replaced", logging.WARNING)
                        os.kill(pid, signal.SIGKILL)
                slots = sum(count < MISSED_UNTIL_UNREADY for count in missed.values())
                if slots != self.slots:
                    log("worker is ready" if slots else "worker is not taking jobs", slots=slots)
                    self.announce(slots)

        def announce(self, slots: int) -> None:
            leases.report_presence(name, slots)
            self.slots = slots

        def stop(self, consumer: Any) -> None:
            if self.timer:
                self.timer.cancel()
                self.timer = None
                with suppress(*REDIS_AWAY):
                    self.announce(0)

        shutdown = stop

    return Presence
