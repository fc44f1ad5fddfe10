"""Keep parts running: restart any that ends."""

import sys
import time
from collections.abc import Sequence

from autok_service.launch.part import Part

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 4.0


class Supervisor:
    """A part that keeps ending is restarted ever more slowly, but never given up."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._parts = parts
        self._pauses = {part.name: _FIRST_PAUSE for part in parts}
        self._started = {part.name: time.monotonic() for part in parts}

    def restart_ended_parts(self) -> None:
        for part in self._parts:
            since_start = time.monotonic() - self._started[part.name]
            pause = self._pauses[part.name]
            if part.running or since_start < pause:
                continue
            print(f"{part.name} ended with status {part.process.returncode}; restarting it.", file=sys.stderr)
            part.start()
            self._started[part.name] = time.monotonic()
            ran_well = since_start > 2 * _LONGEST_PAUSE
            self._pauses[part.name] = _FIRST_PAUSE if ran_well else min(2 * pause, _LONGEST_PAUSE)
