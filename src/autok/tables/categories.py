"""Read a column as the levels of a category."""

import numpy as np
import polars as pl

from autok.arrays import Ints
from autok.tables.numerals import is_missing


def as_levels(column: pl.Series) -> pl.Series:
    """`column` as stripped text, null where it is missing, spelled the same whatever format it came in."""
    text = pl.col("level").cast(pl.String).str.strip_chars()
    if column.dtype.is_float():
        text = text.str.strip_suffix(".0")
    lower = text.str.to_lowercase()
    level = pl.when(lower.is_in(["true", "false"])).then(lower).when(~is_missing(text)).then(text)
    return column.to_frame("level").select(level).to_series()


def commonest_levels(column: pl.Series, most: int) -> tuple[list[str], int]:
    """The `most` commonest levels in alphabetical order, and how many levels there are."""
    counts = as_levels(column).drop_nulls().value_counts().sort(["count", "level"], descending=[True, False])
    return sorted(counts["level"].head(most)), len(counts)


def level_codes(column: pl.Series, levels: list[str]) -> Ints:
    """For each row its place in `levels`; `len(levels)` for any other level, and -1 where it is missing."""
    text = as_levels(column)
    codes = text.replace_strict(levels, range(len(levels)), default=len(levels), return_dtype=pl.Int32)
    return np.where(text.is_null().to_numpy(), -1, codes.to_numpy())
