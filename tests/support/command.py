"""Run the installed `autok` command."""

import subprocess
import sys
from pathlib import Path

AUTOK = str(Path(sys.executable).with_name("autok"))


def autok(*arguments, status=0, **options):
    """The finished process, with text output. Fails unless it ends with `status`."""
    done = subprocess.run([AUTOK, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    return done
