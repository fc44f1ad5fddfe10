"""Turn Python values and nested columns into flat, typed columns."""

from __future__ import annotations

import datetime
import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from autok.errors import InputError
from autok.limits import Limits
from autok.tables.lazy import pl
from autok.tables.table import made_up_name

_SCALARS = {int, float, bool, str, datetime.date}  # the types that polars keeps exactly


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
    elif any(issubclass(kind, np.generic) for kind in kinds):
        return series_of([value.item() if isinstance(value, np.generic) else value for value in values])
    elif len(kinds) == 1 and kinds <= {list, tuple, np.ndarray, dict}:
        return pl.Series("", values, pl.Object)  # for `flatten`
    return pl.Series("", [_text(value) for value in values], pl.String)


def _text(value: Any) -> str | None:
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


def _is_flat(dtype: pl.DataType) -> bool:
    return type(dtype) not in (pl.Struct, pl.List, pl.Array, pl.Object, pl.Binary, pl.Duration, pl.Extension)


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
    else:
        yield from _python_parts(name, column.to_list(), limits)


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
        yield name, pl.Series("", [_text(value) for value in values], pl.String)


def _are_vectors(values: list[Any]) -> bool:
    kinds = set(map(type, chain.from_iterable(values))) - {type(None)}
    numeric = all(issubclass(kind, int | float | np.number) for kind in kinds)
    return bool(kinds) and numeric and len(set(map(len, values))) == 1
