"""Turn Python values and nested columns into flat, typed columns."""

from __future__ import annotations

import datetime
import json
import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

import numpy as np

from autok.errors import InputError
from autok.limits import Limits
from autok.tables.infer.numerals import MISSING, is_missing
from autok.tables.lazy import pl
from autok.tables.table import Table, made_up_name, make_table

_SCALARS = {int, float, bool, str, datetime.date, datetime.timedelta}  # the types that polars keeps exactly
# A workbook gives midnight as a date.
_MOMENTS = [{datetime.datetime}, {datetime.datetime, datetime.date}, {datetime.time}]
# As Python, JSON, NumPy and PostgreSQL print a list. Round brackets need a space, or (1,234) would be one.
_LIST = r"^\s*(?:\[[^\[\]]+\]|\{[^{}]+\}|\([^()]+, [^()]+\))\s*$"
_LIST_START = re.compile(r"\s*[\[{(]\s*[-+.\dnN]")
_PROBED_ROWS = 20  # looked at first, so that a column of other text costs nothing
_NO_NUMBER = ["None", "null", "NULL"]


def series_of(values: Sequence[Any]) -> pl.Series:
    """A column of one type; values of mixed types become text, which loses none of them."""
    kinds = frozenset(map(type, values)) - {type(None)}
    if kinds <= {int, float} or (len(kinds) == 1 and kinds <= _SCALARS):
        dtype: Any = next(iter(kinds)) if len(kinds) == 1 else pl.Float64
        try:
            return pl.Series("", values, dtype)
        except (OverflowError, TypeError):  # an integer too long for 64 bits
            pass
        except UnicodeEncodeError as failure:
            raise InputError(f"{failure.object[:60]!a} is not valid Unicode text", field="data") from None
    elif kinds in _MOMENTS and not any(getattr(value, "tzinfo", None) for value in values):
        return pl.Series("", list(map(_with_time, values)))
    elif any(issubclass(kind, np.generic) for kind in kinds):
        return series_of([value.item() if isinstance(value, np.generic) else value for value in values])
    elif len(kinds) == 1 and kinds <= {list, tuple, np.ndarray, dict}:
        return pl.Series("", values, pl.Object)  # for `flatten`
    return as_text(values)


def _with_time(value: Any) -> Any:
    return datetime.datetime.combine(value, datetime.time()) if type(value) is datetime.date else value


def as_text(values: Sequence[Any]) -> pl.Series:
    return pl.Series("", [_text(value) for value in values], pl.String)


def _text(value: Any) -> str | None:
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            return f"0x{value.hex()}"
    if isinstance(value, list | dict):
        return json.dumps(value, default=str, skipkeys=True, ensure_ascii=False)
    return None if value is None else str(value)


def flatten(
    headers: Sequence[str] | None, columns: list[pl.Series], limits: Limits
) -> tuple[Sequence[str] | None, list[pl.Series]]:
    """Give each field of an object, and each place of a vector such as an embedding, its own column."""
    if all(_is_flat(column.dtype) for column in columns):
        return headers, columns
    names, flat = [], []
    for position, column in enumerate(columns):
        for name, part in _parts(headers[position] if headers else made_up_name(position), column, limits):
            names.append(name)
            flat.append(part)
            limits.check_shape(0, len(flat))
    return names, flat


def shaped_like(name: str, column: pl.Series, known: Container[str]) -> pl.Series:
    """A few lists may have one length by chance, or none. The `known` names say how their column is read."""
    if isinstance(column.dtype, pl.Struct):
        parts = column.struct.unnest()
        shaped = {part.name: shaped_like(f"{name}.{part.name}", part, known) for part in parts}
        return pl.DataFrame(shaped).to_struct()
    if not isinstance(column.dtype, pl.List | pl.Array):
        return column
    if name in known:
        return as_text(column.to_list())
    if column.null_count() < len(column):
        return column
    width = next(place for place in count() if f"{name}[{place}]" not in known)
    gaps = pl.Series([[None] * width], dtype=pl.List(column.dtype.inner))
    return gaps.new_from_index(0, len(column)) if width else column


def with_typed_lists(table: Table, kept: Container[str], limits: Limits) -> Table:
    """Spread lists of numbers saved as text, such as `[0.1, 0.2]`, but for the columns in `kept`."""
    if isinstance(table.cells, np.ndarray):
        return table
    lists = {
        position: found
        for position, column in enumerate(table.cells)
        if column.dtype == pl.String
        and table.names[position] not in kept
        and (found := _parse_lists(column)) is not None
    }
    if (
        not lists
        or len(table.names) + sum(_length(found) - 1 for found in lists.values()) > limits.max_columns
    ):
        return table
    columns = [lists.get(at, column.head(table.n_rows)) for at, column in enumerate(table.as_typed().cells)]
    spread = make_table(*flatten(table.names, columns, limits), table.origin, table.notes)
    return replace(spread, sheets=table.sheets)


def _parse_lists(column: pl.Series) -> pl.Series | None:
    first = next(
        (cell for cell in column.head(_PROBED_ROWS).to_list() if cell and not is_missing(cell)), "[0"
    )
    if not _LIST_START.match(first):
        return None
    texts = column.set(column.str.contains(MISSING).fill_null(False), None)
    if not texts.str.contains(_LIST).all():
        return None
    parts = texts.str.extract_all(r"[^\s,;\[\]{}()]+")
    numbers = parts.cast(pl.List(pl.Float64), strict=False)
    words = parts.explode().filter(numbers.explode().is_null()).drop_nulls()
    return numbers if _length(numbers) > 1 and words.is_in(_NO_NUMBER).all() else None


def _is_flat(dtype: pl.DataType) -> bool:
    return not dtype.is_nested() and type(dtype) not in (
        pl.Object,
        pl.Binary,
        pl.Extension,
        pl.Int128,
        pl.UInt128,
    )


def _parts(name: str, column: pl.Series, limits: Limits) -> Iterator[tuple[str, pl.Series]]:
    dtype = column.dtype
    if _is_flat(dtype):
        yield name, column
    elif isinstance(dtype, pl.Extension):  # such as pandas' periods, whose stored numbers measure nothing
        stored = column.ext.storage()
        yield from _parts(
            name, stored.cast(pl.String).cast(pl.Categorical) if stored.dtype.is_integer() else stored, limits
        )
    elif isinstance(dtype, pl.Struct):
        for part in column.struct.unnest():
            yield from _parts(f"{name}.{part.name}", part.rename(""), limits)
    elif isinstance(dtype, pl.List | pl.Array) and dtype.inner.is_numeric() and (width := _length(column)):
        limits.check_shape(0, width)
        limits.check_bytes(len(column) * width * bool(column.null_count()), "the unpacked table")
        parts = column.cast(pl.Array(dtype.inner, width)).arr.to_struct().struct.unnest()
        for place, part in enumerate(parts):
            yield f"{name}[{place}]", part
    elif dtype.is_integer():  # Arrow has no type for 128 bits
        yield name, series_of(column.to_list())
    elif dtype == pl.Object:
        yield from _python_parts(name, column.to_list(), limits)
    else:
        yield name, as_text(column.to_list())


def _length(column: pl.Series) -> int:
    """The length that all of a column's lists share, or 0."""
    lengths = (column.arr if column.dtype == pl.Array else column.list).len().drop_nulls().unique()
    return int(lengths[0]) if len(lengths) == 1 else 0


def _python_parts(name: str, values: list[Any], limits: Limits) -> Iterator[tuple[str, pl.Series]]:
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds == {dict} and (keys := dict.fromkeys(chain.from_iterable(present))):
        limits.check_shape(0, len(keys))
        limits.check_bytes(8 * len(values) * len(keys), "the table, with every key in every row,")
        for key in keys:
            yield from _parts(
                f"{name}.{key}", series_of([(value or {}).get(key) for value in values]), limits
            )
    elif kinds and kinds <= {list, tuple, np.ndarray} and _are_vectors(present):
        limits.check_shape(0, width := len(present[0]))
        limits.check_bytes(8 * (len(values) - len(present)) * width, "the unpacked table")
        vectors = ([None] * width if value is None else value for value in values)
        for place, part in enumerate(zip(*vectors, strict=True)):
            yield f"{name}[{place}]", series_of(part)
    else:
        yield name, as_text(values)


def _are_vectors(values: list[Any]) -> bool:
    kinds = set(map(type, chain.from_iterable(values))) - {type(None)}
    numeric = all(issubclass(kind, int | float | np.number) for kind in kinds)
    return bool(kinds) and numeric and len(set(map(len, values))) == 1
