"""Show that a run is advancing."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from autok.monitor import Progress, ProgressCallback
from autok_service.cli.terminal import printable


@contextmanager
def progress_bar() -> Iterator[ProgressCallback | None]:
    """A callback that draws a bar on a terminal, or none where nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return

    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    screen = console.Console(stderr=True)
    with progress.Progress(*columns, console=screen, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=1)

        def advance(now: Progress) -> None:
            best = f", K = {now.k} so far" if now.k else ""
            bar.update(task, completed=now.fraction, description=printable(now.stage) + best)

        yield advance
