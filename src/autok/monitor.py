"""Progress going out of a run, and the reasons to stop it coming in."""

import math
import time
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

StoppedBy = Literal["completed", "budget", "stall", "target", "time_limit", "callback"]


class Progress(BaseModel, frozen=True):
    """Where a run stands."""

    stage: str = Field(description="What the run is doing.", examples=["searching"])
    fraction: float = Field(description="The share done, from 0 to 1; an estimate.")
    fe_count: int = Field(default=0, description="Candidates scored so far.")
    k: int | None = Field(default=None, description="K of the best candidate so far.")
    score: float | None = Field(default=None, description="The objective of the best candidate so far.")


ProgressCallback = Callable[[Progress], bool | None]
"""Called as a run advances. Returning true stops the search, and the best so far is returned."""


class Monitor:
    """The clock and the callback of one run."""

    def __init__(self, time_limit: float | None = None, on_progress: ProgressCallback | None = None) -> None:
        self._start = time.perf_counter()
        self.time_limit = time_limit or math.inf
        self._on_progress = on_progress
        self._share_before = 0.0  # of the run, spent before the search
        self.interrupted_by: StoppedBy | None = None

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    def begin_search(self, share_before: float) -> None:
        """After a long preparation, which is not held against the time limit. Progress goes on from there."""
        self.time_limit += self.seconds
        self._share_before = share_before

    def announce(self, progress: Progress) -> bool:
        """Report progress that is past stopping. Returns whether the callback asked to stop anyway."""
        if self._share_before:
            fraction = 1 - (1 - self._share_before) * (1 - progress.fraction)
            progress = progress.model_copy(update={"fraction": fraction})
        return bool(self._on_progress and self._on_progress(progress))

    def should_stop(self, progress: Progress) -> bool:
        """Report progress, and say whether the search must return its best so far. Once true, stays true."""
        if self.announce(progress):
            self.interrupted_by = self.interrupted_by or "callback"
        return self.is_over()

    def is_over(self) -> bool:
        """`should_stop` without a report: cheap, and safe from any thread."""
        if self.seconds >= self.time_limit:
            self.interrupted_by = self.interrupted_by or "time_limit"
        return self.interrupted_by is not None
