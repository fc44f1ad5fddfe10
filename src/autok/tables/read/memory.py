"""Make a table of an array, a frame or rows that are already in memory."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autok.errors import EmptyTableError, InputError
from autok.limits import DEFAULT_LIMITS, Limits
from autok.tables.lazy import pa, pl
from autok.tables.read.arrow_types import in_order, series_from_arrow
from autok.tables.read.header import HEAD_ROWS, names_numbers
from autok.tables.read.nesting import flatten, series_of
from autok.tables.sparse import REDUCED_WIDTH, SparseTable
from autok.tables.table import Origin, Table, make_table

_MOST_PADDING = 4  # cells for each value given; a sparser table is checked against the size limit
_MATRIX = Origin(matrix=True)


def as_table(data: Any, limits: Limits = DEFAULT_LIMITS) -> Table:
    """Take an array (without copying it), a sparse matrix, a pandas, polars or Arrow frame, or rows."""
    if isinstance(data, Table):
        return data
    if isinstance(data, list | tuple):
        return _from_rows(data, limits)
    if isinstance(data, Mapping):
        return _from_mapping(data, limits)
    # Whoever holds a frame has imported its library.
    if (pandas := sys.modules.get("pandas")) and isinstance(data, pandas.DataFrame | pandas.Series):
        return _from_pandas(pandas.DataFrame(data), limits)
    if (arrow := sys.modules.get("pyarrow")) and isinstance(
        data, arrow.Table | arrow.RecordBatch | arrow.RecordBatchReader
    ):
        columns = arrow.table(data)
        return from_columns(
            columns.schema.names, list(map(series_from_arrow, columns, columns.schema)), limits
        )
    if hasattr(data, "__arrow_c_stream__"):
        frame = pl.DataFrame(data)
        return from_columns(frame.columns, frame.get_columns(), limits)
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(data):
        return _from_sparse(data, limits)
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(np.ma.getmaskarray(data), np.nan, data.data)
    if hasattr(data, "__array__"):
        return from_array(np.asarray(data), limits, _MATRIX)
    hint = "; read a file with autok.tables.read_table" if isinstance(data, str | bytes | PathLike) else ""
    raise InputError(
        f"data must be an array, a frame or a list of rows, not {type(data).__name__}{hint}", field="data"
    )


def from_array(array: NDArray[Any], limits: Limits, origin: Origin) -> Table:
    if array.ndim == 1 and array.dtype.names:
        return _from_mapping({name: array[name].tolist() for name in array.dtype.names}, limits)
    if array.ndim not in (1, 2):
        raise InputError(f"an array must have rows and columns, not {array.ndim} dimensions", field="data")
    array = array[:, None] if array.ndim == 1 else array
    limits.check_shape(*array.shape)
    if array.dtype.kind in "OUS":
        return _from_rows((array.astype(str) if array.dtype.kind == "S" else array).tolist(), limits)
    if array.dtype.kind not in "biuf":
        raise InputError(f"an array of {array.dtype} cannot be clustered", field="data")
    if not array.dtype.isnative or array.dtype.char in "?eg":  # types that Arrow has no numbers for
        array = array.astype(np.float64)
    return make_table(None, array, origin)


def _from_sparse(matrix: Any, limits: Limits) -> Table:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError("a sparse matrix must have rows and columns of real numbers", field="data")
    limits.check_shape(matrix.shape[0], 1)
    if matrix.shape[1] <= REDUCED_WIDTH:  # no larger as an array than its reduction would be
        return from_array(matrix.toarray(), limits, _MATRIX)
    return SparseTable.of(matrix)


def from_columns(headers: Sequence[str] | None, columns: list[pl.Series], limits: Limits) -> Table:
    limits.check_shape(len(columns[0]) if columns else 0, len(columns))
    # polars takes a name such as * for a pattern, so the columns themselves go unnamed.
    return make_table(*flatten(headers, [c.rename("") if c.name else c for c in columns], limits))


def _from_pandas(frame: Any, limits: Limits) -> Table:
    limits.check_shape(*frame.shape)
    columns = []
    for _, column in frame.items():
        column = column.sparse.to_dense() if hasattr(column.dtype, "fill_value") else column
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            columns.append(pl.Series(column.to_numpy(), nan_to_null=True))
        elif column.dtype == "category":
            levels = pl.Series(list(column.cat.categories.astype("string")), dtype=pl.String)
            texts = levels.gather(pl.Series(column.cat.codes.to_numpy()).replace(-1, None))
            columns.append(in_order(texts, levels) if column.cat.ordered else texts.cast(pl.Categorical))
        elif hasattr(column.dtype, "pyarrow_dtype"):
            cells = pa.table({"": column.array})
            columns.append(series_from_arrow(cells[0], cells.field(0)))
        elif column.dtype == object:
            columns.append(series_of(column.where(column.notna(), None).tolist()))
        else:
            columns.append(pl.Series(column if column.dtype.kind in "biufmM" else column.astype("string")))
    unnamed = list(frame.columns) == list(range(frame.shape[1]))
    return from_columns(None if unnamed else [str(name) for name in frame.columns], columns, limits)


def _from_mapping(columns: Mapping[Any, Any], limits: Limits) -> Table:
    if not all(isinstance(column, list | tuple | np.ndarray) for column in columns.values()):
        return _from_rows([columns], limits)
    lengths = {str(name): len(column) for name, column in columns.items()}
    longest = max(lengths.values(), default=0)
    limits.check_shape(longest, len(columns))
    for name, length in lengths.items():
        if length < longest:
            raise InputError(f"column {name!r} has {length} values, but another has {longest}", column=name)
    return from_columns(list(lengths), [series_of(list(column)) for column in columns.values()], limits)


def _from_rows(rows: Sequence[Any], limits: Limits) -> Table:
    if not rows:
        raise EmptyTableError
    limits.check_shape(len(rows), 0)
    shapes = {kind: _shape(kind) for kind in set(map(type, rows))}
    shape = shapes[type(rows[0])]
    if len(set(shapes.values())) > 1:
        row = next(number for number, row in enumerate(rows, 1) if shapes[type(row)] != shape)
        raise InputError(f"row {row} is not {shape}, as the first row is", field="data", row=row)
    headers = None
    if shape == "an object":
        keys = list(dict.fromkeys(chain.from_iterable(rows)))
        limits.check_shape(len(rows), len(keys))
        if len(rows) * len(keys) > _MOST_PADDING * sum(map(len, rows)):
            limits.check_bytes(8 * len(rows) * len(keys), "the table, with every key in every row,")
        headers, rows = [str(key) for key in keys], [list(map(row.get, keys)) for row in rows]
    elif shape == "a single value":
        rows = [[value] for value in rows]
    width = len(rows[0])
    limits.check_shape(len(rows), width)
    if len(set(map(len, rows))) > 1:
        row = next(number for number, row in enumerate(rows, 1) if len(row) != width)
        message = f"row {row} has {len(rows[row - 1])} values, but the first row has {width}"
        raise InputError(message, field="data", row=row)
    if shape == "an array" and _starts_with_names(rows):
        headers, rows = list(rows[0]), rows[1:]
    kinds = set(map(type, chain.from_iterable(rows)))
    if kinds in ({float}, {int}):  # in a mixed array, whole numbers would be exported with decimals
        with suppress(OverflowError):
            return make_table(headers, np.array(rows, kinds.pop()))
    return from_columns(headers, [series_of(column) for column in zip(*rows, strict=True)], limits)


def _starts_with_names(rows: Sequence[Any]) -> bool:
    """Whether the first row is a header, as spreadsheets' APIs give one: distinct words over numbers."""
    first = rows[0]
    if not all(type(cell) is str for cell in first) or len(set(first)) < len(first):
        return False
    return names_numbers(first, [[str(cell) for cell in row] for row in rows[1:HEAD_ROWS]])


def _shape(kind: type) -> str:
    if issubclass(kind, Mapping):
        return "an object"
    return "an array" if issubclass(kind, list | tuple | np.ndarray) else "a single value"
