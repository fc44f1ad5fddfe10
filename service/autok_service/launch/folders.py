"""Where autok keeps things for the user, and the lock that gives a folder to one process."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autok.errors import AutokError


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "autok"


def default_data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "autok"


@contextmanager
def locked(folder: Path, timeout: float, refusal: str) -> Iterator[int]:
    """Hold `folder` alone, and yield the lock's descriptor: a child that inherits it holds the lock too."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    deadline = time.monotonic() + timeout
    with (folder / "autok.lock").open("a") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise AutokError(refusal) from None
                time.sleep(0.05)
        yield file.fileno()
