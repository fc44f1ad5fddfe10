"""One run's progress over several passes and searches."""

import time
from collections.abc import Callable

from autok.monitor import Progress, ProgressCallback


class Stages:
    """The fraction that is reported never falls, though a step may be repeated."""

    def __init__(self, on_progress: ProgressCallback | None) -> None:
        self._on_progress, self._start = on_progress, time.perf_counter()
        self._latest = Progress(stage="reading", fraction=0)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    def repeat(self) -> None:
        """Show that the run is alive."""
        if self._on_progress:
            self._on_progress(self._latest)

    def of_search(self, until: float) -> ProgressCallback:
        """For a step that takes the run from where it stands `until` that fraction."""
        start = self._latest.fraction

        def report(progress: Progress) -> bool | None:
            fraction = max(self._latest.fraction, start + progress.fraction * (until - start))
            self._latest = progress.model_copy(update={"fraction": fraction})
            return self._on_progress and self._on_progress(self._latest)

        return report

    def of_pass(self, stage: str, until: float) -> Callable[[float], object]:
        report = self.of_search(until)

        def on_share(share: float) -> None:
            report(self._latest.model_copy(update={"stage": stage, "fraction": share}))

        on_share(0)
        return on_share
