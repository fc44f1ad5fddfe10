"""A file that is given up when something else fills the disk, so that Redis can still record deletions."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autok_jobs.server.disk import HEADROOM_BYTES, LEAST_FREE_BYTES, free_bytes

_LOOK_SECONDS = 0.1  # Redis can usually write for this long into the disk block that it already has


class _Ballast:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "ballast"
        self._told = False

    def adjust(self) -> None:
        with suppress(OSError):
            free = free_bytes(self._file.parent)
            if free < LEAST_FREE_BYTES and not self._told:
                self._file.unlink(missing_ok=True)
                self._told = True
                advice = "Uploads are refused until you free space there, or delete jobs or datasets."
                print(f"The disk that holds {self._file.parent} is full. {advice}", file=sys.stderr)
            elif free > 3 * HEADROOM_BYTES:  # taking it back must leave room for uploads
                self._told = False
                if not self._file.exists():
                    self._file.write_bytes(bytes(HEADROOM_BYTES))


@contextmanager
def keeping_ballast(folder: Path) -> Iterator[None]:
    ballast, done = _Ballast(folder), threading.Event()

    def keep() -> None:
        while not done.wait(_LOOK_SECONDS):
            ballast.adjust()

    ballast.adjust()
    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        done.set()
