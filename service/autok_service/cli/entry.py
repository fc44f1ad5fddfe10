"""Run one command, and turn the way it ends into an exit status and at most one line."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from autok.errors import AutokError, InputError
from autok_service.cli.terminal import tell

FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    try:
        _run(argv)
    except KeyboardInterrupt:
        return _fail("interrupted", INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush fails too
        return PIPE_CLOSED
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except AutokError as error:
        return _fail(str(error), FAILED)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), FAILED)
    except MemoryError:
        return _fail("there is not enough memory for this table", FAILED)
    finally:
        gc.freeze()  # or the exit would spend time collecting numba's many objects
    return 0


def _run(argv: Sequence[str] | None) -> None:
    from autok_service.cli.parser import build_parser  # here, so that an early Ctrl-C is quiet too

    arguments = build_parser().parse_args(argv)
    module, function = arguments.handler  # by name: a command pays only for its own imports
    if module == "service" and sys.platform == "win32":
        raise AutokError("the service does not run on Windows itself; run it in WSL, or with Docker")
    getattr(import_module(f"autok_service.cli.{module}"), function)(arguments)
    sys.stdout.flush()


def _fail(message: str, status: int) -> int:
    tell(f"autok: {message}")
    return status
