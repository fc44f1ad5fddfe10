"""A child process that cannot outlive its parent, and whose own children cannot either."""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from autok.errors import AutokError

# Celery imports from the current folder, where a user's modules would shadow ours.
NEUTRAL_FOLDER = "/"
# Faulting in a large table 4 kB at a time takes as long as clustering it.
LARGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
# Leads the part's process group. Its input closes when the parent ends, even by kill -9.
_TETHER = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")


@dataclass
class Part:
    """One of the service's processes. It has its own group, so Ctrl-C reaches only the parent."""

    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    log: Path | None = None
    inherited_descriptors: Sequence[int] = ()
    _tether: subprocess.Popen[bytes] | None = field(default=None, init=False)
    process: subprocess.Popen[bytes] = field(init=False, repr=False)

    @property
    def running(self) -> bool:
        return self._tether is not None and self.process.poll() is None

    def start(self) -> None:
        """Start afresh, first clearing away whatever an earlier run left."""
        self.kill()
        if self.log is None:
            self._spawn(None)
        else:
            with self.log.open("ab") as output:
                self._spawn(output)

    def _spawn(self, output: IO[bytes] | None) -> None:
        tether = subprocess.Popen(_TETHER, stdin=subprocess.PIPE, process_group=0)
        self.process = subprocess.Popen(
            self.command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=NEUTRAL_FOLDER,
            env={**LARGE_PAGES, **os.environ, **self.environment},
            pass_fds=self.inherited_descriptors,
            process_group=tether.pid,
        )
        self._tether = tether

    def wait_until(self, ready: Callable[[], bool], seconds: float) -> None:
        """Return once `ready` holds. Raises if the part ends first, or takes longer than `seconds`."""
        deadline = time.monotonic() + seconds
        while not ready():
            if not self.running or time.monotonic() > deadline:
                outcome = f"was not ready after {seconds:g} s" if self.running else "ended while starting"
                raise AutokError(f"{self.name} {outcome}; see {self.log or 'its output above'}")
            time.sleep(0.05)

    def stop(self, grace: float = 20) -> None:
        """Ask the part to end, and kill what is left after `grace` seconds."""
        if self.running:
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(grace)
        self.kill()

    def kill(self) -> None:
        """End the part and all its children at once."""
        if self._tether is None:
            return
        with suppress(ProcessLookupError, PermissionError):  # the group is already empty
            os.killpg(self._tether.pid, signal.SIGKILL)
        self.process.wait()
        self._tether.communicate()
        self._tether = None
