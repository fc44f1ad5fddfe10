"""Read a column as the levels of a category."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from autok.numeric.arrays import Floats
from autok.tables.infer.numerals import is_missing
from autok.tables.lazy import pl

_TRAILING_ZEROS = re.compile(r"(-?[0-9]+)(?:\.0+|(\.[0-9]*[1-9])0+)")
MOST_FEATURE_LEVELS = 50  # of one category; rarer ones add width and hardly move a cluster
_FEW_ROWS = 1000  # up to here, Python is quicker than starting polars
_MOST_COUNTED = 2000  # different cells; twice what a category may have, for other spellings


class LevelCounts(NamedTuple):
    """How often a column's levels occur."""

    counts: Counter[str]  # of the commonest, if there are thousands
    distinct: int
    missing: int
    cells: list[tuple[object, int]]  # those that were counted, as typed


def level_of(cell: object) -> str | None:
    """A cell's level, spelled the same whatever format it came in; none where the cell is missing."""
    text = "" if cell is None else unicodedata.normalize("NFC", str(cell).strip())
    if is_missing(text):
        return None
    if number := _TRAILING_ZEROS.fullmatch(text):
        return number[1] + (number[2] or "")
    return text.lower() if text.lower() in ("true", "false") else text


def as_levels(column: pl.Series) -> pl.Series:
    if len(column) <= _FEW_ROWS:
        return pl.Series("level", [level_of(cell) for cell in column.to_list()], pl.String)
    cells = column.unique().drop_nulls()
    levels = pl.Series("level", [level_of(cell) for cell in cells.to_list()], pl.String)
    return (
        column.rename("level") if levels.equals(cells, check_dtypes=True) else _replace(column, cells, levels)
    )


def _replace(column: pl.Series, cells: pl.Series, replacements: pl.Series) -> pl.Series:
    """`cells` are all that `column` holds. This is twice as quick as `replace_strict`."""
    return replacements.gather(column.cast(pl.String).cast(pl.Enum(cells.cast(pl.String))).to_physical())


def count_levels(column: pl.Series) -> LevelCounts:
    if len(column) <= _FEW_ROWS:
        cells, uncounted = list(Counter(column.to_list()).items()), 0
    else:
        cells, uncounted = _commonest_cells(column.rename("cell"))
    counts: Counter[str] = Counter()
    for cell, count in cells:
        counts[level_of(cell) or ""] += count
    missing = counts.pop("", 0)
    return LevelCounts(counts, len(counts) + uncounted, missing, cells)


def _commonest_cells(column: pl.Series) -> tuple[list[Any], int]:
    """The gaps and the commonest cells, each with its count, and how many values that leaves out."""
    seems_few = column.head(_FEW_ROWS).n_unique() < _FEW_ROWS // 2
    if seems_few and len(counted := column.value_counts()) <= _MOST_COUNTED:
        return counted.rows(), 0
    hashes = column.cast(pl.String).hash()  # far quicker to count than a million different texts
    distinct, counts = np.unique(hashes.drop_nulls().to_numpy(), return_counts=True)
    if len(distinct) <= _MOST_COUNTED:
        return column.value_counts().rows(), 0
    kept = distinct[np.argsort(-counts, kind="stable")[:_MOST_COUNTED]]
    cells = column.filter(hashes.is_in(pl.Series(kept).implode()) | column.is_null())
    return cells.value_counts().rows(), len(distinct) - len(kept)


def map_cells(column: pl.Series, number_of: Callable[[object], float]) -> Floats:
    """A number for each cell, worked out once for each different one. A null gives NaN."""
    if len(column) <= _FEW_ROWS:
        cells = column.to_list()
        known = {cell: np.nan if cell is None else number_of(cell) for cell in set(cells)}
        return np.array([known[cell] for cell in cells], np.float64)
    distinct = column.unique().drop_nulls()
    # Half the memory of the matrix that they are about to join, and exact for codes.
    numbers = pl.Series([float(number_of(cell)) for cell in distinct.to_list()], dtype=pl.Float32)
    return _replace(column, distinct, numbers).to_numpy()
