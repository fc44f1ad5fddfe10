"""Load a workbook's sheets in another process, whose memory is capped.

calamine fills in the rectangle round a sheet's values and copies shared text into each cell, so a small file
can ask for any amount of memory. When it gets none, it ends the process.
"""

import pickle
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from autok.errors import InputError, LimitError
from autok.limits import Limits
from autok.tables.infer.numerals import EXACT_DIGITS
from autok.tables.read.header import HEAD_ROWS

_LOADER = Path(__file__).with_name("loader.py")
_BASE_BYTES = 2**26  # for Python itself
_GROWTH = 8  # the most memory that calamine takes for a byte of a full sheet
_BYTES_A_CELL = 16  # the least that a filled cell takes in a sheet's XML
_UNPACKED = "the unpacked workbook"

Place = tuple[int, int]  # a row and a column, from 0


class Sheet(NamedTuple):
    """The rectangle round a sheet's values."""

    name: str
    rows: list[list[Any]]  # None is an empty cell
    start: Place
    merged: list[tuple[Place, Place]]  # the first and last cell of each range


class Workbook:
    """An open workbook. `sheets` tells whether each is visible."""

    def __init__(self, process: "subprocess.Popen[bytes]", data: bytes, limits: Limits) -> None:
        self._process, self._limits = process, limits
        self.sheets: dict[str, bool] = self._ask(data)

    def load(self, name: str) -> Sheet:
        start, height, width, merged = self._ask(name)
        self._limits.check_shape(height - HEAD_ROWS, width)
        self._limits.check_bytes(height * width * _BYTES_A_CELL, _UNPACKED)
        rows = [list(map(_plain, row)) for batch in iter(self._receive, None) for row in batch]
        return Sheet(name, rows[len(rows) - height :], start, merged)  # calamine adds the empty rows above

    def _ask(self, question: object) -> Any:
        assert self._process.stdin
        pickle.dump(question, self._process.stdin)
        self._process.stdin.flush()
        return self._receive()

    def _receive(self) -> Any:
        assert self._process.stdout
        try:
            answer = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            if self._process.wait() != -signal.SIGABRT:
                raise ValueError("calamine could not read the workbook") from None
            answer = MemoryError()
        if isinstance(answer, MemoryError):
            raise LimitError(f"{_UNPACKED} is over the limit of {self._limits.max_upload_bytes:,} bytes")
        if isinstance(answer, PermissionError):
            raise InputError("the workbook has a password; save it without one", field="file")
        return answer


@contextmanager
def open_workbook(data: bytes, unpacked_size: int, limits: Limits) -> Iterator[Workbook]:
    limits.check_bytes(unpacked_size, _UNPACKED)
    cap = _BASE_BYTES + limits.max_upload_bytes + _GROWTH * unpacked_size
    command, pipe = [sys.executable, "-P", str(_LOADER), str(cap)], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        try:
            yield Workbook(process, data, limits)
        finally:
            process.kill()


def _plain(cell: Any) -> Any:
    """A workbook stores whole numbers as floats, and an empty cell comes as empty text."""
    if type(cell) is float:
        return int(cell) if cell.is_integer() and abs(cell) < 10**EXACT_DIGITS else cell
    return None if cell == "" else cell
