"""Refuse a workbook that would be too large once opened."""

from __future__ import annotations

import re
import zipfile
from dataclasses import dataclass

import numpy as np

from autok.limits import Limits
from autok.numeric.arrays import Ints
from autok.tables.lazy import pl
from autok.tables.read.header import HEAD_ROWS

_UNPACKED = "the unpacked workbook"
_BLOCK = 2**22  # bytes of XML checked at a time, which bounds the memory used
_OVERLAP = 100  # so that a tag cut in two is seen whole
_PREFIX = r"(?:\w+:)?"
_NO_ADDRESS = r"(?:[/>]|\s+[^r\s])"
_ADDRESS = rf"""<{_PREFIX}(?:c|row)\s(?:[^<]*?\s)?r\s*=\s*["'][A-Za-z]*\d+"""
_SHARED_TEXT_USE = r"""\bt=["']s["'][^<]*<(?:\w+:)?v>\d+"""
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")
_BYTES_A_CELL = 16  # the least that a filled cell takes in a sheet's XML


def check_workbook(archive: zipfile.ZipFile, limits: Limits) -> None:
    """The reader fills in the rectangle round a sheet's cells, and copies shared text into each cell."""
    parts = archive.infolist()
    limits.check_bytes(sum(part.file_size for part in parts), _UNPACKED)
    shared = b"".join(
        archive.read(part) for part in parts if part.filename.lower().endswith("sharedstrings.xml")
    )
    text_sizes = np.diff([0, *(end.end() for end in _SHARED_TEXT_END.finditer(shared)), len(shared)])
    for part in parts:
        extent = _Extent(text_sizes)
        with archive.open(part) as stream:  # read to its end, which checks the declared size
            xml = b""
            while block := stream.read(_BLOCK):
                xml = xml[-_OVERLAP:] + block
                extent.add(pl.Series([xml.decode("ascii", "ignore")]))
                rows, columns = extent.last_row + extent.bare_rows, extent.last_column + extent.bare_columns
                limits.check_shape(rows - HEAD_ROWS, columns)
                limits.check_bytes(max(rows * columns * _BYTES_A_CELL, extent.copied_text), _UNPACKED)


@dataclass
class _Extent:
    """How far a sheet reaches. A bare row or cell has no address, and follows the one before it."""

    text_sizes: Ints
    last_row: int = 0
    last_column: int = 0
    bare_rows: int = 0
    bare_columns: int = 0
    bare_in_this_row: int = 0
    copied_text: int = 0

    def add(self, xml: pl.Series) -> None:
        addresses = _find(xml, _ADDRESS)
        self.last_row = int(_last_numbers(addresses).max(initial=self.last_row))
        letters = addresses.str.extract(r"([A-Za-z]*)\d+$").unique()
        self.last_column = max([self.last_column, *map(_column_number, letters)])
        self.bare_rows += len(_find(xml, f"<{_PREFIX}row{_NO_ADDRESS}"))
        tags = _find(xml, rf"<{_PREFIX}row\b|<{_PREFIX}c{_NO_ADDRESS}")
        row_starts = np.flatnonzero(tags.str.ends_with("row").to_numpy())
        runs = np.diff([-1 - self.bare_in_this_row, *row_starts, len(tags)]) - 1
        self.bare_columns, self.bare_in_this_row = int(runs.max(initial=self.bare_columns)), int(runs[-1])
        self.copied_text += int(
            self.text_sizes.take(_last_numbers(_find(xml, _SHARED_TEXT_USE)), mode="clip").sum()
        )


def _find(xml: pl.Series, pattern: str) -> pl.Series:
    return xml.str.extract_all(pattern).explode().drop_nulls()


def _last_numbers(matches: pl.Series) -> Ints:
    return matches.str.extract(r"(\d+)$").cast(pl.Int64).to_numpy()


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))
