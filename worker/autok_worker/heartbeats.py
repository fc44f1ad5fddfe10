"""Tell the pool children that would take a task from those that are frozen."""

import os
import signal
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from ctypes import c_int
from multiprocessing.sharedctypes import RawArray

from billiard.process import current_process

_IDLE_BEAT_SECONDS = 0.25  # as often as a busy slot beats
MISSED_UNTIL_UNREADY = 3  # one or two may only mean that the machine is busy


class Heartbeats:
    """A child beats by writing its process id in shared memory, and the main process wipes that."""

    def __init__(self, slots: int) -> None:
        self._beats = RawArray(c_int, slots)
        self._missed: dict[int, int] = {}

    def start_in_child(self) -> None:
        """An idle child waits in Celery's code. A timer beats for it: a child that forks has no threads."""
        signal.signal(signal.SIGALRM, lambda *_: self.beat())
        _set_timer(_IDLE_BEAT_SECONDS)
        self.beat()

    @contextmanager
    def busy(self) -> Iterator[None]:
        """A child with a task must beat for itself, so that being stuck anywhere is noticed."""
        _set_timer(0)
        try:
            yield
        finally:
            _set_timer(_IDLE_BEAT_SECONDS)

    def beat(self) -> None:
        self._beats[current_process().index] = os.getpid()

    def missed(self, children: Iterable[int]) -> dict[int, int]:
        """By process id, how many calls in a row have found no beat. A new one is unready."""
        heard, self._beats[:] = self._beats[:], [0] * len(self._beats)
        self._missed = {
            pid: 0 if pid in heard else self._missed.get(pid, MISSED_UNTIL_UNREADY) + 1 for pid in children
        }
        return self._missed


def _set_timer(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
