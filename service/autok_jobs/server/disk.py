"""The disk that holds Redis's log. Redis exits when it cannot write there, so autok stays clear of that."""

import asyncio
import errno
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from autok_jobs.errors import REDIS_AWAY

HEADROOM_BYTES = 2**24  # no upload may use this: it is for uploads already under way, leases and deletions
LEAST_FREE_BYTES = HEADROOM_BYTES // 2  # below this, not even results are written
_LOOK_SECONDS = 0.5
_WORTH_REWRITING = 1 / 16  # of the free space; on a roomy disk, Redis's own rewrites come first


def free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free


def check_disk(folder: Path | None, size: int) -> None:
    if folder and free_bytes(folder) - size < LEAST_FREE_BYTES:
        raise OSError(errno.ENOSPC, "Redis's disk is full")


async def reclaim_forever(redis: Any, folder: Path) -> None:
    """Deleting only makes the log longer. Have it rewritten when that matters, and the new one fits."""
    least_excess = 0
    while True:
        with suppress(*REDIS_AWAY):
            info, free = await redis.info("memory") | await redis.info("persistence"), free_bytes(folder)
            # Data takes more room in memory than in the log, so only a rise in the excess is waste.
            excess = info.get("aof_current_size", 0) - info["used_memory"]
            least_excess = 0 if info["aof_rewrite_in_progress"] else min(least_excess, excess)
            fits = info["used_memory"] + LEAST_FREE_BYTES < free
            if fits and excess - least_excess > free * _WORTH_REWRITING:
                await redis.bgrewriteaof()
                least_excess = 0
        await asyncio.sleep(_LOOK_SECONDS)
