"""Regular delimited text, parsed by polars.

Plain numbers are parsed straight to numbers, which takes less than half the time of going through text.
The text is kept, so that the cells can be had again exactly as they were typed.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import polars as pl

from autok.errors import InputError
from autok.limits import Limits
from autok.tables.numerals import EITHER_WAY

_DTYPES = {"i": pl.Int64, "f": pl.Float64, "t": pl.String}
_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_EITHER_WAY = re.compile(EITHER_WAY)
_BLOCK = 2**18


class Irregular(Exception):
    """The text has blank lines, ragged rows or loose quotes."""


@dataclass(frozen=True)
class Grid:
    """Text with the same number of cells in every row."""

    text: bytes = field(repr=False)
    separator: str
    skipped_lines: int
    kinds: str  # a letter for each column: i for whole numbers, f for other numbers, t for text
    has_line_breaks: bool = False  # inside cells

    @classmethod
    def scan(
        cls,
        text: bytes,
        separator: str,
        skipped_lines: int,
        width: int,
        sample: Sequence[Sequence[str]],
        decimal_point: bool,
        limits: Limits,
        tidy: bool = False,
    ) -> tuple[Self, list[pl.Series]]:
        """Parse `text`, guessing the kinds of its columns from `sample` and correcting the guess."""
        start = 0
        for _ in range(skipped_lines):
            start = text.find(b"\n", start) + 1 or len(text)
        if not sample and not text[start:].strip():
            raise InputError("the table has no rows", field="data")
        lines = count_byte(text, "\n", start) + (not text.endswith(b"\n"))
        separators = count_byte(text, separator, start)
        if not tidy and (
            lines > limits.max_rows
            or separators < (width - 1) * len(sample)
            or _is_loose(text, separator, start)
        ):
            raise Irregular
        full = [row for row in sample if len(row) == width] or [["text"] * width]
        kinds = "".join(_kind(cells, decimal_point) for cells in zip(*full, strict=True))
        grid = cls(text, separator, skipped_lines, kinds)
        try:
            columns = grid.parse()
            # A null among numbers may have been a word.
            if again := [p for p, column in enumerate(columns) if kinds[p] != "t" and column.null_count()]:
                for position, column in zip(again, grid.as_typed(again), strict=True):
                    columns[position] = column
        except pl.exceptions.PolarsError as failure:
            raise Irregular from failure
        if not tidy and columns[-1].null_count() and not _is_full(columns, separator, separators):
            raise Irregular
        kinds = "".join(
            "t" if column.dtype == pl.String else kind for kind, column in zip(kinds, columns, strict=True)
        )
        return replace(grid, kinds=kinds, has_line_breaks=lines != len(columns[0])), columns

    def parse(self, positions: Sequence[int] | None = None, n_rows: int | None = None) -> list[pl.Series]:
        frame = pl.read_csv(
            self.text,
            has_header=False,
            separator=self.separator,
            skip_lines=self.skipped_lines,
            schema={str(position): _DTYPES[kind] for position, kind in enumerate(self.kinds)},
            columns=positions,
            n_rows=n_rows,
            ignore_errors=True,
            truncate_ragged_lines=False,
        )
        return frame.get_columns()

    def as_typed(self, positions: Sequence[int] | None = None, n_rows: int | None = None) -> list[pl.Series]:
        return replace(self, kinds="t" * len(self.kinds)).parse(positions, n_rows)


def count_byte(text: bytes, character: str, start: int = 0) -> int:
    """Several times as fast as `bytes.count`, and without holding the GIL."""
    codes = np.frombuffer(text, np.uint8)
    return sum(
        int(np.count_nonzero(codes[at : at + _BLOCK] == ord(character)))
        for at in range(start, len(text), _BLOCK)
    )


def _kind(cells: Sequence[str], decimal_point: bool) -> str:
    if not all(map(_PLAIN.fullmatch, cells)):
        return "t"
    fractions = [cell for cell in cells if not cell.lstrip("-").isdecimal()]
    if not fractions:
        return "i"
    return (
        "f"
        if decimal_point and any("." in cell and not _EITHER_WAY.match(cell) for cell in fractions)
        else "t"
    )


def _is_loose(text: bytes, separator: str, start: int) -> bool:
    """Whether there is something that polars would misread without complaint."""
    if b"\r" in text and count_byte(text, "\r") > count_byte(text, "\n"):
        return True
    if text.find(b'"', start) < 0:
        return False
    # Every other quote opens a cell, or is the second of a doubled pair; the rest close one, or are the first.
    codes, allowed, count = np.frombuffer(text, np.uint8), np.zeros(256, np.bool_), 0
    allowed[list(b'"\r\n' + separator.encode())] = True
    for at in range(start, len(text), _BLOCK):
        quotes = at + np.flatnonzero(codes[at : at + _BLOCK] == ord('"'))
        outside = np.concatenate([quotes[count % 2 :: 2] - 1, quotes[1 - count % 2 :: 2] + 1])
        if not allowed[codes.take(outside, mode="clip")].all():
            return True
        count += len(quotes)
    return count % 2 == 1


def _is_full(columns: list[pl.Series], separator: str, separators: int) -> bool:
    """polars pads a short row or a blank line with nulls; the count of separators gives them away."""
    spare = separators - (len(columns) - 1) * len(columns[0])
    texts = [column for column in columns if column.dtype == pl.String]
    return len(columns) > 1 and spare == pl.concat(texts).str.count_matches(separator, literal=True).sum()
