"""Dates and durations that Python cannot hold, such as a database's `infinity`."""

from __future__ import annotations

from typing import Any

import numpy as np

from autok.tables.lazy import pl

_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # of the years 1 to 9999, counted from 1970
_SECONDS_A_DAY = 86_400
_PER_SECOND = {"ms": 10**3, "us": 10**6, "ns": 10**9}


def printable(column: pl.Series) -> pl.Series:
    """`column`, or its cells as text if any is out of range: polars panics on showing one."""
    dtype = column.dtype
    if not isinstance(dtype, pl.Date | pl.Datetime | pl.Duration):
        return column
    a_day = 1 if isinstance(dtype, pl.Date) else _SECONDS_A_DAY * _PER_SECOND[dtype.time_unit]
    stored = column.to_physical()
    margin = int(getattr(dtype, "time_zone", None) is not None)  # a zone may move it into the next year
    beyond = ~(stored // a_day).is_between(_FIRST_DAY + margin, _LAST_DAY - margin).fill_null(True)
    if not beyond.any():
        return column
    largest = 2**31 - 1 if isinstance(dtype, pl.Date) else 2**63 - 1
    ends = {largest: "infinity", -largest: "-infinity"}
    unit = "D" if isinstance(dtype, pl.Date) else dtype.time_unit
    kind: Any = np.timedelta64 if isinstance(dtype, pl.Duration) else np.datetime64
    texts = [None if count is None else ends.get(count) or str(kind(count, unit)) for count in stored]
    return pl.Series(column.name, texts, pl.String)
