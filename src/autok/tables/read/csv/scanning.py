"""Regular delimited text, parsed by polars.

Plain numbers are parsed straight to numbers, which takes less than half the time of going through text.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from autok.errors import EmptyTableError
from autok.limits import Limits
from autok.read_options import DecimalMark
from autok.tables.infer.numerals import AMBIGUOUS, PLAIN_NUMBER
from autok.tables.lazy import pl
from autok.tables.table import SourceText

_BLANK_LINE = re.compile(rb"\n[ \t\r]*\n")
_BLOCK = 2**18  # bytes counted at a time, to stay in the processor's cache


class Irregular(Exception):
    """The text has blank lines, ragged rows or loose quotes."""


def scan(
    text: bytes,
    separator: str,
    skipped_lines: int,
    width: int,
    sample: Sequence[Sequence[str]],
    decimal: DecimalMark | None,
    limits: Limits,
) -> tuple[SourceText, list[pl.Series]]:
    """Parse `text`, guessing the kinds of its columns from `sample` and correcting the guess."""
    start = 0
    for _ in range(skipped_lines):
        start = text.find(b"\n", start) + 1 or len(text)
    if start == len(text):
        raise EmptyTableError
    rows, separators, breaks = _count(text, separator, start)
    limits.check_shape(rows, width)
    has_blanks = width == 1 and not breaks and _BLANK_LINE.search(text, max(0, start - 1))
    # polars refuses a long row, but pads a short or blank one. The counts give those away.
    if separators != rows * (width - 1) or has_blanks:
        raise Irregular
    full = [row for row in sample if len(row) == width] or [["text"] * width]
    # polars' decimal commas are safe only where there is no 1.234 for it to misread.
    mark: DecimalMark = "," if separator != "," and text.find(b".", start) < 0 else "."
    kinds = "".join(
        _kind(cells, mark if decimal in (None, mark) else None) for cells in zip(*full, strict=True)
    )
    source = SourceText(text, separator, skipped_lines, kinds, mark)
    try:
        columns = source.parse()
        # A null among numbers may have been a word.
        if again := [p for p, column in enumerate(columns) if kinds[p] != "t" and column.null_count()]:
            for position, column in zip(again, source.as_typed(again), strict=True):
                if column.null_count() < columns[position].null_count():
                    columns[position] = column
    except pl.exceptions.PolarsError as failure:
        raise Irregular from failure
    kinds = "".join(
        "t" if column.dtype == pl.String else kind for kind, column in zip(kinds, columns, strict=True)
    )
    return replace(source, kinds=kinds, has_line_breaks=breaks > 0), columns


def _kind(cells: Sequence[str], mark: DecimalMark | None) -> str:
    cells = list(filter(None, cells))
    if not cells or not all(map(PLAIN_NUMBER.fullmatch, cells)):
        return "t"
    fractions = [cell for cell in cells if not cell.lstrip("-").isdecimal()]
    if not fractions:
        return "i"
    shows_mark = mark and any(mark in cell and not re.match(AMBIGUOUS, cell) for cell in fractions)
    return "f" if shows_mark else "t"


def _count(text: bytes, separator: str, start: int) -> tuple[int, int, int]:
    """The rows and separators of `text` from `start`, and the line breaks that are inside quotes."""
    codes = np.frombuffer(text, np.uint8)
    edges = np.zeros(256, np.bool_)
    edges[list(b'"\r\n' + separator.encode())] = True
    lines = separators = breaks = quotes = 0
    for at in range(start, len(text), _BLOCK):
        block = codes[at : at + _BLOCK]
        is_end, is_separator = block == ord("\n"), block == ord(separator)
        lines += int(np.count_nonzero(is_end))
        separators += int(np.count_nonzero(is_separator))
        if (odd := quotes % 2) or text.find(b'"', at, at + _BLOCK) >= 0:
            found = np.flatnonzero(block == ord('"'))
            # Quotes open and close by turns. Outside each there must be the cell's edge or another quote.
            outside = at + np.concatenate([found[odd::2] - 1, found[1 - odd :: 2] + 1])
            if not edges[codes.take(outside, mode="clip")].all():
                raise Irregular
            stretches = np.diff(found, prepend=0, append=len(block))
            inside = np.repeat((np.arange(len(stretches)) + odd) % 2 == 1, stretches)
            breaks += int(np.count_nonzero(is_end & inside))
            separators -= int(np.count_nonzero(is_separator & inside))
            quotes += len(found)
    if quotes % 2:
        raise Irregular
    return lines - breaks + (not text.endswith(b"\n")), separators, breaks
