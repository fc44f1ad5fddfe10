"""Logs as JSON lines, free of users' data and of stack traces."""

import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

_logger = logging.getLogger("autok")


def log(message: str, level: int = logging.INFO, /, **fields: Any) -> None:
    """Write one line. Pass ids, codes and numbers only."""
    if _logger.isEnabledFor(level):
        _logger.handle(_logger.makeRecord("autok", level, "", 0, message, (), None, extra={"fields": fields}))


def describe_fault(error: BaseException) -> dict[str, str]:
    """An exception's type and the last line that it passed. Its message may quote data, so is left out."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else "unknown"
    return {"exception": type(error).__name__, "raised_at": place}


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage().strip().partition("\n")[0],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[1]:
            line.update(describe_fault(record.exc_info[1]))
        return orjson.dumps(line, option=orjson.OPT_UTC_Z).decode()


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
