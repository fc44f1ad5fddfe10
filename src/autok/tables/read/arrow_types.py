"""Turn an Arrow column of any type into a polars one. Levels keep their order, as an Enum."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from autok.tables.lazy import pa, pl
from autok.tables.read.nesting import as_text

_DECIMAL_DIGITS = 38  # the most that polars holds
_ZONES = {  # those that keep such an offset all year
    "+03:30": "Asia/Tehran",
    "+04:30": "Asia/Kabul",
    "+05:30": "Asia/Kolkata",
    "+05:45": "Asia/Kathmandu",
    "+06:30": "Asia/Yangon",
    "+08:45": "Australia/Eucla",
    "+09:30": "Australia/Darwin",
    "-09:30": "Pacific/Marquesas",
}


def series_from_arrow(column: Any, field: Any) -> pl.Series:
    """`field` describes the chunked array `column`."""
    metadata = field.metadata or {}
    if extension := getattr(
        column.type, "extension_name", metadata.get(b"ARROW:extension:name", b"").decode()
    ):
        return _from_extension(column, extension)
    if not pa.types.is_dictionary(column.type):
        return _series(column)
    if any(key.startswith(b"_PL_ENUM") for key in metadata):  # polars lists an Enum's levels here
        return pl.DataFrame(pa.table([column], schema=pa.schema([field.with_name("")]))).to_series()
    cells = _series(column)
    if not column.type.ordered or not column.num_chunks or not _has_levels(cells.dtype):
        return cells
    levels = _decoded(pa.chunked_array([chunk.dictionary for chunk in column.chunks]))
    return in_order(cells.cast(pl.String), levels.cast(pl.String).drop_nulls())


def _has_levels(dtype: pl.DataType) -> bool:
    """Dates stay dates, in whatever order they are listed."""
    return not (dtype.is_nested() or dtype.is_temporal() or dtype == pl.Binary)


def in_order(texts: pl.Series, levels: Iterable[str]) -> pl.Series:
    return texts.cast(pl.Enum(list(dict.fromkeys(levels))))


def is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _decoded(column: Any) -> pl.Series:
    return series_from_arrow(column, pa.field("", column.type))


def _from_extension(column: Any, name: str) -> pl.Series:
    if name == "arrow.uuid":
        return _texts(column)
    stored = _decoded(pa.chunked_array([getattr(chunk, "storage", chunk) for chunk in column.chunks]))
    if name == "arrow.bool8":
        return stored.cast(pl.Boolean)
    # The stored numbers of such types as pandas' periods measure nothing.
    return stored.cast(pl.String).cast(pl.Categorical) if stored.dtype.is_integer() else stored


def _series(column: Any) -> pl.Series:
    """What polars has no type for, and what is nested but no object or vector, becomes text."""
    kind, types = column.type, pa.types
    if types.is_run_end_encoded(kind) or (types.is_dictionary(kind) and not is_text(kind.value_type)):
        return pl.concat(list(map(_looked_up, column.chunks)) or [pl.Series()])
    if types.is_timestamp(kind) and kind.tz:
        try:
            return pl.Series(column)
        except pl.exceptions.ComputeError:  # polars knows named zones, and offsets of whole hours
            return pl.Series(column.cast(pa.timestamp(kind.unit, _ZONES.get(kind.tz, "UTC"))))
    if types.is_decimal(kind):
        fits = 0 <= kind.scale <= kind.precision <= _DECIMAL_DIGITS
        return pl.Series(column.cast(pa.decimal128(kind.precision, kind.scale) if fits else pa.string()))
    if types.is_struct(kind) and 0 < kind.num_fields == len({field.name for field in kind}):
        parts = [series_from_arrow(part, field) for part, field in zip(column.flatten(), kind, strict=True)]
        return pl.DataFrame(dict(zip((field.name for field in kind), parts, strict=True))).to_struct()
    if _holds_number_lists(kind):
        return _number_lists(column)
    return _texts(column) if types.is_nested(kind) or types.is_interval(kind) else pl.Series(column)


def _looked_up(chunk: Any) -> pl.Series:
    """The cells of a dictionary or of runs, whose values may be of any type."""
    if pa.types.is_dictionary(chunk.type):
        values, places = chunk.dictionary, pl.Series(chunk.indices)
    else:
        rows = np.arange(len(chunk)) + chunk.offset
        values, places = chunk.values, pl.Series(np.searchsorted(chunk.run_ends, rows, side="right"))
    return _decoded(pa.chunked_array([values])).gather(places)


def _holds_number_lists(kind: Any) -> bool:
    inner = getattr(kind, "value_type", None) if pa.types.is_nested(kind) else None
    return inner is not None and any(
        is_kind(inner) for is_kind in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    )


def _number_lists(column: Any) -> pl.Series:
    kind = column.type
    if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
        column = pa.array(column.to_pylist(), pa.large_list(kind.value_type))
    if pa.types.is_decimal(kind.value_type):
        column = column.cast(pa.large_list(pa.float64()))
    return pl.Series(column)


def _texts(column: Any) -> pl.Series:
    try:
        return as_text(column.to_pylist())
    except (OverflowError, ValueError, KeyError):  # a value that Python cannot hold, such as an infinite date
        rows = (chunk.slice(row, 1) for chunk in column.chunks for row in range(len(chunk)))
        return as_text([" ".join(row.to_string(skip_new_lines=True).split()) for row in rows])
