"""A child process that cannot outlive its parent, and whose own children cannot either."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from autok.errors import AutokError

# Celery imports from the current folder, where a user's modules would shadow ours.
NEUTRAL_FOLDER = "/"
# These are read only when a process starts.
START_ENVIRONMENT = {
    # Faulting in a large table 4 kB at a time takes as long as clustering it.
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
    # Without this, macOS ends a forked process when it first uses a system framework.
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
}
# Leads the process group, and kills it when its input closes: when the parent ends, even by kill -9.
_WATCHDOG = ("/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0")
_GRACE_SECONDS = 20  # enough for a worker to hand its jobs back, or for Redis to sync
_FIRST_PAUSE = 0.25  # seconds from a start to a restart, so a single crash is hardly noticed
_LONGEST_PAUSE = 4.0  # a crash loop stays cheap, yet recovery is still quick


@dataclass
class ManagedProcess:
    """One of the service's processes. It has its own group, so Ctrl-C reaches only the parent."""

    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict)
    log: Path | None = None
    inherited_descriptors: Sequence[int] = ()
    _watchdog: subprocess.Popen[bytes] | None = field(default=None, init=False)
    popen: subprocess.Popen[bytes] = field(init=False, repr=False)
    _started: float = field(default=0, init=False)
    _pause: float = field(default=_FIRST_PAUSE, init=False)

    @property
    def running(self) -> bool:
        return self._watchdog is not None and self.popen.poll() is None

    def start(self) -> None:
        """Start afresh, first clearing away whatever an earlier run left."""
        self.kill()
        with self.log.open("ab") if self.log else nullcontext() as output:
            watchdog = subprocess.Popen(_WATCHDOG, stdin=subprocess.PIPE, process_group=0)
            self.popen = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd=NEUTRAL_FOLDER,
                env={**START_ENVIRONMENT, **os.environ, **self.environment},
                pass_fds=self.inherited_descriptors,
                process_group=watchdog.pid,
            )
        self._watchdog, self._started = watchdog, time.monotonic()

    def restart_if_ended(self) -> None:
        """A process that keeps ending is restarted ever more slowly, but never given up."""
        since_start = time.monotonic() - self._started
        if not self.running and since_start >= self._pause:
            print(f"{self.name} ended with status {self.popen.returncode}; restarting it.", file=sys.stderr)
            self.start()
            ran_well = since_start > 2 * _LONGEST_PAUSE
            self._pause = _FIRST_PAUSE if ran_well else min(2 * self._pause, _LONGEST_PAUSE)

    def wait_until(self, ready: Callable[[], bool], seconds: float) -> None:
        """Return once `ready` holds. Raises if the process ends first, or takes longer than `seconds`."""
        deadline = time.monotonic() + seconds
        while not ready():
            if not self.running or time.monotonic() > deadline:
                outcome = f"was not ready after {seconds:g} s" if self.running else "ended while starting"
                raise AutokError(f"{self.name} {outcome}; see {self.log or 'its output above'}")
            time.sleep(0.05)

    def stop(self) -> None:
        """Ask the process to end, and kill what is left after a grace period."""
        if self.running:
            self.popen.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.popen.wait(_GRACE_SECONDS)
        self.kill()

    def kill(self) -> None:
        """End the process and all its children at once."""
        if self._watchdog is None:
            return
        with suppress(ProcessLookupError, PermissionError):  # the group is already empty
            os.killpg(self._watchdog.pid, signal.SIGKILL)
        self.popen.wait()
        self._watchdog.communicate()
        self._watchdog = None
