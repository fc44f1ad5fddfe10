"""Read Parquet and Arrow files, having first checked what they would unpack to."""

from typing import Any

from autok.limits import Limits
from autok.tables.lazy import pa, pl, pq
from autok.tables.read.arrow_sizes import unpacked_size
from autok.tables.read.memory import from_columns
from autok.tables.read.ordered_types import series_from_arrow
from autok.tables.table import Table

_UNPACKED = "the unpacked file"
_VALUE_BYTES = {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4, "BYTE_ARRAY": 4, "INT96": 12}


def read_parquet(data: bytes, limits: Limits) -> Table:
    file = pq.ParquetFile(pa.BufferReader(data))
    about = file.metadata
    groups = [about.row_group(index) for index in range(about.num_row_groups)]
    limits.check_shape(sum(group.num_rows for group in groups), about.num_columns)
    chunks = [(group.column(i), about.schema.column(i)) for group in groups for i in range(about.num_columns)]
    sizes = (
        max(
            chunk.total_uncompressed_size,
            chunk.num_values * (leaf.length or _VALUE_BYTES.get(leaf.physical_type, 8)),
        )
        for chunk, leaf in chunks
    )
    limits.check_bytes(sum(sizes), _UNPACKED)
    # Text is read as dictionaries, so that a long value in every row is measured before it is copied.
    texts = list({leaf.path for _, leaf in chunks if leaf.physical_type == "BYTE_ARRAY"})
    columns = pq.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=texts).read()
    return _as_table(columns, file.schema_arrow, limits)


def read_arrow(data: bytes, limits: Limits) -> Table:
    is_file = data.startswith(b"ARROW1")
    limits.check_bytes(unpacked_size(data, is_file), _UNPACKED)
    columns = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(pa.py_buffer(data)).read_all()
    limits.check_shape(*columns.shape)
    columns.validate(full=True)
    return _as_table(columns, columns.schema, limits)


def _as_table(columns: Any, schema: Any, limits: Limits) -> Table:
    limits.check_bytes(sum(_text_size(chunk) for column in columns for chunk in column.chunks), _UNPACKED)
    series = [
        series_from_arrow(column.cast(field.type), field)
        for column, field in zip(columns, schema, strict=True)
    ]
    return from_columns(schema.names, series, limits)


def _text_size(array: Any) -> int:
    """The bytes that values shared between rows would take if each row had its own."""
    kind = array.type
    if pa.types.is_struct(kind):
        return sum(map(_text_size, array.flatten()))
    if pa.types.is_nested(kind):
        return len(array.values) + _text_size(array.values)
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        return int(pl.Series(array).cast(pl.Binary).bin.size().cast(pl.Int64).sum())
    if pa.types.is_dictionary(kind) and not pa.types.is_primitive(kind.value_type):
        lengths = pl.Series(array.dictionary).cast(pl.Binary).bin.size().cast(pl.Int64)
        return int(lengths.gather(pl.Series(array.indices)).sum())
    return 0
