"""Turn Python values and nested columns into flat, typed columns."""

import datetime
from collections.abc import Sequence
from typing import Any

import numpy as np
import orjson
import polars as pl

from autok.limits import Limits

_DTYPES: dict[frozenset[type], Any] = {
    frozenset(): pl.Float64,
    frozenset({int}): pl.Int64,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
    frozenset({bool}): pl.Boolean,
    frozenset({str}): pl.String,
    frozenset({datetime.date}): pl.Date,
}


def series_of(values: Sequence[Any]) -> pl.Series:
    """A column of one type; values of mixed types become text, which loses none of them."""
    kinds = frozenset(map(type, values)) - {type(None)}
    if kinds in _DTYPES:
        try:
            return pl.Series("", values, _DTYPES[kinds])
        except (OverflowError, TypeError):  # an integer too long for 64 bits
            pass
    elif any(issubclass(kind, np.generic) for kind in kinds):
        return series_of([value.item() if isinstance(value, np.generic) else value for value in values])
    return pl.Series("", [_text(value) for value in values], pl.String)


def _text(value: Any) -> str | None:
    if isinstance(value, list | dict):
        return orjson.dumps(value, default=str, option=orjson.OPT_NON_STR_KEYS).decode()
    return None if value is None else str(value)


def flatten(
    headers: Sequence[str] | None, columns: list[pl.Series], limits: Limits
) -> tuple[Sequence[str] | None, list[pl.Series]]:
    return headers, columns
