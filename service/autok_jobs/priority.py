"""Computing runs at a lower priority than Redis, the API and lease renewal, which must answer at once."""

import os
from contextlib import suppress
from pathlib import Path

JOB_NICENESS = 5  # about a third of a normal process's share of a busy core
POOL_NICENESS = 8  # half a job's share, so that exports and large uploads slow jobs little


def lower_priority(pid: int, niceness: int) -> None:
    """For cores, and for memory: when that runs out, Linux should kill this process first."""
    lowered = os.getpriority(os.PRIO_PROCESS, 0) + niceness
    with suppress(OSError):  # the process has ended, or this is not Linux
        os.setpriority(os.PRIO_PROCESS, pid, lowered)
        Path(f"/proc/{pid}/oom_score_adj").write_text("1000")
        for thread in Path(f"/proc/{pid}/task").iterdir():  # on Linux, each has a priority of its own
            os.setpriority(os.PRIO_PROCESS, int(thread.name), lowered)
