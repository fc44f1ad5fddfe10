"""Computing gives way to Redis, the API's event loop and the holders of leases, which must answer at once."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_NICENESS = 5


@cache  # once for each process
def give_way() -> None:
    """For cores, and for memory: when that runs out, Linux should kill this process first."""
    os.nice(_NICENESS)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
