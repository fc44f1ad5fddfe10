"""Keep the order of an Arrow or pandas column's levels, as a polars Enum."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from autok.tables.lazy import pa, pl


def series_from_arrow(column: Any, field: Any) -> pl.Series:
    """`field` describes the chunked array `column`."""
    if not pa.types.is_dictionary(field.type):
        return pl.Series(column)
    if any(key.startswith(b"_PL_ENUM") for key in field.metadata or ()):  # polars lists an Enum's levels here
        return pl.DataFrame(pa.table([column], schema=pa.schema([field.with_name("")]))).to_series()
    if not (field.type.ordered and column.num_chunks) or pa.types.is_nested(field.type.value_type):
        return pl.Series(column)
    levels = pl.Series(column.unify_dictionaries().chunk(0).dictionary).cast(pl.String)
    return in_order(pl.Series(column).cast(pl.String), levels.drop_nulls())


def in_order(texts: pl.Series, levels: Iterable[str]) -> pl.Series:
    return texts.cast(pl.Enum(list(dict.fromkeys(levels))))
