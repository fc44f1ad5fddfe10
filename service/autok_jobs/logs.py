"""Logs as JSON lines, free of users' data and of stack traces."""

import logging
import os
import traceback
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

_STANDARD_ERROR = 2
_logger = logging.getLogger("autok")


def log(message: str, level: int = logging.INFO, /, **fields: Any) -> None:
    """Write one line. Pass ids, codes and numbers only."""
    if _logger.isEnabledFor(level):
        with suppress(OSError):  # a closed or full log must not stop the service
            os.write(_STANDARD_ERROR, _line(level, "autok", message, fields) + b"\n")


def describe_fault(error: BaseException) -> dict[str, str]:
    """An exception's type and the last line that it passed. Its message may quote data, so is left out."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else "unknown"
    return {"exception": type(error).__name__, "raised_at": place}


def _line(level: int, logger: str, message: str, fields: dict[str, Any]) -> bytes:
    heading = {"time": datetime.now(UTC), "level": logging.getLevelName(level).lower(), "logger": logger}
    return orjson.dumps({**heading, "message": message, **fields}, option=orjson.OPT_UTC_Z)


class _JsonLines(logging.Formatter):
    """For other libraries' records. Ours skip `logging`, which would cost a tenth of a request."""

    def format(self, record: logging.LogRecord) -> str:
        fault = describe_fault(record.exc_info[1]) if record.exc_info and record.exc_info[1] else {}
        first_line = record.getMessage().strip().partition("\n")[0]
        return _line(record.levelno, record.name, first_line, fault).decode()


def configure_logging(level: str = "INFO") -> None:
    """Send autok's log, and other libraries' warnings, to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _logger.setLevel(level)
    # These quote the values that they complain of.
    logging.captureWarnings(True)
    for name in ("py.warnings", "python_multipart", "fastexcel", "matplotlib"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
