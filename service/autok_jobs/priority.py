"""Computing runs at a lower priority than Redis, the API and lease renewal, which must answer at once."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_NICENESS = 5  # about a third of a normal process's share of a busy core


@cache  # once for each process
def lower_priority() -> None:
    """For cores, and for memory: when that runs out, Linux should kill this process first."""
    os.nice(_NICENESS)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
