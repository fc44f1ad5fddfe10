"""A PostgreSQL server of the tests' own, which listens only on a socket in a temporary folder."""

import os
import shutil
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.waiting import wait_for


def _program(name):
    """Debian keeps the server's programs off the path."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    path = os.pathsep.join([os.environ["PATH"], *map(str, installed)])
    found = shutil.which(name, path=path)
    assert found, f"PostgreSQL's {name} is missing. Install PostgreSQL, or run the tests with `make test`."
    return found


@contextmanager
def running_postgres():
    """Yields the connection string."""
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    # Not in pytest's folder, which other users cannot enter and whose path may be too long for a socket.
    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        create = [_program("initdb"), "-D", "data", "-U", "autok", "-A", "trust", "-E", "UTF8", "--no-locale"]
        subprocess.run([*create, "--no-sync"], cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        serve = [_program("postgres"), "-D", "data", "-k", folder, "-h", "", "-F"]
        with subprocess.Popen(serve, cwd=folder, user=user) as server:
            try:
                address = f"host={folder} user=autok dbname=postgres"
                ready = [_program("pg_isready"), "-q", "-d", address]
                wait_for(lambda: subprocess.run(ready, check=False).returncode == 0)
                yield address
            finally:
                server.send_signal(signal.SIGQUIT)
