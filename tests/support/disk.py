"""A small disk that can be filled, without root and without touching the machine's."""

import errno
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def small_disk(megabytes):
    """A tmpfs in a mount namespace of its own. Other processes of the user reach it through /proc."""
    script = f'mount -t tmpfs -o size={megabytes}m tmpfs "$0" && echo mounted && read _'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder], **pipes
        ) as holder,
    ):
        said = holder.stdout.readline().strip()
        assert said == "mounted", f"a small disk needs Linux with user namespaces allowed: {said}"
        yield Path(f"/proc/{holder.pid}/root{folder}")


@contextmanager
def filled(disk):
    """As another program would fill a `small_disk`: to the last byte, and once."""
    assert disk.is_relative_to("/proc")
    filler = disk / "filler"
    with filler.open("wb", buffering=0) as file:
        try:
            # Only what is free now, or chance would decide whether it also takes the ballast's room.
            room = shutil.disk_usage(disk).free
            while room:
                room -= file.write(bytes(min(room, 2**26)))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
    try:
        yield
    finally:
        filler.unlink()
