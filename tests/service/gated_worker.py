"""A real worker, except that it notes each part that it starts, and holds parts back when told to.

`python gated_worker.py FOLDER NAME`. The workers of a test share the folder.
"""

import sys
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path


class Gate:
    def __init__(self, folder):
        self._starts, self._limit = folder / "starts", folder / "limit"
        self._starts.touch()

    def reset(self):
        self.open()
        self._starts.write_text("")

    def hold_after(self, parts):
        """Every part that starts after so many waits until `open`."""
        self._limit.write_text(str(parts))

    def open(self):
        self._limit.unlink(missing_ok=True)

    def starts(self):
        """The worker's name and a digest of the part, for each start."""
        return [tuple(line.split()) for line in self._starts.read_text().splitlines()]

    def before(self, run_part, name):
        def gated(task, part, alive):
            start = name, sha256(task + part).hexdigest()
            with self._starts.open("a") as file:
                file.write(f"{' '.join(start)}\n")
            place = max(place for place, each in enumerate(self.starts()) if each == start)
            with suppress(FileNotFoundError):
                while place >= int(self._limit.read_text() or 0):
                    alive()
                    time.sleep(0.02)
            return run_part(task, part, alive)

        return gated


if __name__ == "__main__":
    from autok import streaming
    from autok_worker.main import run_worker

    streaming.run_part = Gate(Path(sys.argv[1])).before(streaming.run_part, sys.argv[2])
    run_worker(1)
