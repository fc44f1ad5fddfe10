"""Refuse a workbook that would be too large once opened."""

import re
import zipfile

import numpy as np
import polars as pl

from autok.arrays import Ints
from autok.limits import Limits
from autok.tables.layout import HEAD_ROWS

_UNPACKED = "the unpacked workbook"
_BLOCK = 2**22
_ADDRESS = r"""\br\s*=\s*["'][A-Za-z]*\d+"""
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
        rows = columns = copied = 0
        with archive.open(part) as stream:  # read to its end, which checks the declared size
            while block := stream.read(_BLOCK):
                xml = pl.Series([(block + stream.readline(64)).decode("ascii", "ignore")])
                addresses = xml.str.extract_all(_ADDRESS).explode().drop_nulls()
                rows = max(rows, int(_last_numbers(addresses).max(initial=0)))
                letters = addresses.str.extract(r"([A-Za-z]*)\d+$").unique()
                columns = max([columns, *map(_column_number, letters)])
                uses = _last_numbers(xml.str.extract_all(_SHARED_TEXT_USE).explode().drop_nulls())
                copied += int(text_sizes.take(uses, mode="clip").sum())
                limits.check_shape(rows - HEAD_ROWS, columns)
                limits.check_bytes(max(rows * columns * _BYTES_A_CELL, copied), _UNPACKED)


def _last_numbers(matches: pl.Series) -> Ints:
    return matches.str.extract(r"(\d+)$").cast(pl.Int64).to_numpy()


def _column_number(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(letters.upper()[:-9:-1]))
