"""Read Parquet and Arrow files, having first checked what they would unpack to."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from itertools import accumulate
from typing import Any

from autok.limits import Limits
from autok.tables.lazy import pa, pc, pl, pq
from autok.tables.read.arrow_sizes import unpacked_size
from autok.tables.read.arrow_types import is_text, series_from_arrow
from autok.tables.read.memory import from_columns
from autok.tables.read.nesting import shaped_like
from autok.tables.table import Table

_UNPACKED = "the unpacked file"
PARQUET_START = b"PAR1\x15"
_LEAST_BUFFER, _MOST_BUFFER, _ALL_BUFFERS = 2**16, 2**23, 2**27  # bytes a column; each refill is a request
_MEASURED_ROWS, _MEASURED_VALUES = 2000, 2**22  # of a column of lists: at a time, and in a row group
_VALUE_BYTES = {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4, "BYTE_ARRAY": 4, "INT96": 12}


def read_parquet(data: bytes, limits: Limits) -> Table:
    try:
        file = _open(pa.BufferReader(data))
    except pa.ArrowNotImplementedError:  # with the writer's list of types hidden, pyarrow can measure it
        _check_sizes(_open(pa.BufferReader(data.replace(b"ARROW:schema", b"ARROW:unread"))), limits)
        return _from_polars(pl.read_parquet(data), limits)
    _check_sizes(file, limits)
    texts = _shared_texts(_chunks(file.metadata, range(file.num_row_groups)))
    columns = _open(pa.BufferReader(data), metadata=file.metadata, read_dictionary=texts).read()
    return _as_table(columns, file.schema_arrow, limits)


class RowGroups:
    """A Parquet file that is read a batch at a time. The limits are those of a batch."""

    def __init__(self, source: Any, limits: Limits) -> None:
        self._source, self._file, self._limits = source, _open(source), limits
        limits.check_shape(0, self._file.metadata.num_columns)

    def sizes(self) -> list[tuple[int, int]]:
        """Each group's rows, and about the bytes that they take in memory."""
        about = self._file.metadata
        groups = range(about.num_row_groups)
        return [(about.row_group(at).num_rows, _unpacked_size(_chunks(about, [at]))) for at in groups]

    def list_lengths(self) -> dict[str, set[int]]:
        """Those that each column of lists of numbers shows in the first and the last group."""
        groups = list(range(self._file.num_row_groups))
        return {
            field.name: {n for group in {*groups[:1], *groups[-1:]} for n in self._lengths(field.name, group)}
            for field in self._file.schema_arrow
            if _is_number_list(field.type)
        }

    def batches(self, groups: range, n_rows: int, known: Container[str]) -> Iterator[Table]:
        """`known` are the names of the table's columns, if other rows have shown them."""
        for batch in self._read(groups, n_rows):
            names, columns = batch.schema.names, pa.Table.from_batches([batch])
            cells = zip(names, map(series_from_arrow, columns, batch.schema), strict=True)
            yield from_columns(names, [shaped_like(*each, known) for each in cells], self._limits)

    def _lengths(self, name: str, group: int) -> Iterator[int]:
        n_values = 0
        for batch in self._read([group], _MEASURED_ROWS, [name]):
            lengths = pc.list_value_length(batch.column(0)).drop_null()
            yield from lengths.unique().to_pylist()
            if (n_values := n_values + pc.sum(lengths, min_count=0).as_py()) > _MEASURED_VALUES:
                return

    def _read(self, groups: Iterable[int], n_rows: int, columns: list[str] | None = None) -> Iterator[Any]:
        about = self._file.metadata
        buffer = max(_LEAST_BUFFER, min(_MOST_BUFFER, _ALL_BUFFERS // about.num_columns))
        file = _open(self._source, metadata=about, buffer_size=buffer)
        yield from file.iter_batches(n_rows, groups, columns, use_threads=False)


def _open(source: Any, **options: Any) -> Any:
    # INT96 dates would be read in nanoseconds, which reach only from 1677 to 2262. Reading ahead gains
    # nothing in memory, and its threads can abort Python if that exits soon after.
    return pq.ParquetFile(source, coerce_int96_timestamp_unit="us", pre_buffer=False, **options)


def _is_number_list(kind: Any) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)
    return bool(is_list and (pa.types.is_integer(kind.value_type) or pa.types.is_floating(kind.value_type)))


def _chunks(about: Any, groups: Iterable[int]) -> list[tuple[Any, Any]]:
    """Each column of each of the row `groups`, beside its place in the schema."""
    leaves = [about.schema.column(at) for at in range(about.num_columns)]
    return [
        (group.column(at), leaf) for group in map(about.row_group, groups) for at, leaf in enumerate(leaves)
    ]


def _unpacked_size(chunks: list[tuple[Any, Any]]) -> int:
    return sum(
        max(
            chunk.total_uncompressed_size,
            chunk.num_values * (leaf.length or _VALUE_BYTES.get(leaf.physical_type, 8)),
        )
        for chunk, leaf in chunks
    )


def _check_sizes(file: Any, limits: Limits) -> None:
    about, groups = file.metadata, range(file.num_row_groups)
    limits.check_shape(sum(about.row_group(at).num_rows for at in groups), about.num_columns)
    limits.check_bytes(_unpacked_size(chunks := _chunks(about, groups)), _UNPACKED)
    texts = [chunk for chunk, leaf in chunks if leaf.physical_type == "BYTE_ARRAY"]
    _check_shared_starts(file, [chunk for chunk in texts if "DELTA_BYTE_ARRAY" in chunk.encodings], limits)


def _shared_texts(chunks: list[tuple[Any, Any]]) -> list[str]:
    """The columns to read as dictionaries, so that a long value in every row is not yet copied."""
    texts = [chunk for chunk, leaf in chunks if leaf.physical_type == "BYTE_ARRAY"]
    deltas = {chunk.path_in_schema for chunk in texts if any("DELTA" in name for name in chunk.encodings)}
    return list({chunk.path_in_schema for chunk in texts} - deltas)  # pyarrow cannot read those so


def _check_shared_starts(file: Any, chunks: list[Any], limits: Limits) -> None:
    """Measure texts that are stored as their differences from the row above, a few rows at a time."""
    if sum(chunk.num_values * chunk.total_uncompressed_size for chunk in chunks) > limits.max_upload_bytes:
        longest = max(chunk.total_uncompressed_size for chunk in chunks)
        for path in {chunk.path_in_schema for chunk in chunks}:
            batches = file.iter_batches(max(1, limits.max_upload_bytes // longest), columns=[path])
            for size in accumulate(batch.nbytes for batch in batches):
                limits.check_bytes(size, _UNPACKED)


def read_arrow(data: bytes, limits: Limits) -> Table:
    is_file = data.startswith(b"ARROW1")
    limits.check_bytes(unpacked_size(data, is_file), _UNPACKED)
    try:
        reader = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(pa.py_buffer(data))
    except pa.ArrowNotImplementedError:
        return _from_polars((pl.read_ipc if is_file else pl.read_ipc_stream)(data), limits)
    columns = reader.read_all()
    limits.check_shape(*columns.shape)
    columns.validate(full=True)
    return _as_table(columns, columns.schema, limits)


def _from_polars(frame: pl.DataFrame, limits: Limits) -> Table:
    """polars writes integers of 128 bits, which pyarrow does not read."""
    frame = frame.cast({pl.Int128: pl.String, pl.UInt128: pl.String})
    columns = frame.to_arrow(compat_level=pl.CompatLevel.newest())
    return _as_table(columns, columns.schema, limits)


def _as_table(columns: Any, schema: Any, limits: Limits) -> Table:
    limits.check_bytes(sum(_text_size(chunk) for column in columns for chunk in column.chunks), _UNPACKED)
    series = []
    for column, field in zip(columns, schema, strict=True):
        kind = _declared(column.type, field.type)
        # A cast to the same type is no safe step: it corrupts a list view of nulls.
        series.append(series_from_arrow(column if kind == column.type else column.cast(kind), field))
    return from_columns(schema.names, series, limits)


def _declared(read: Any, kind: Any) -> Any:
    """The type `read`, less the dictionaries that the file's `kind` lacks: those would be categories."""
    if read == kind or pa.types.is_dictionary(kind):
        return kind
    if pa.types.is_struct(read):
        return pa.struct(
            [f.with_type(_declared(f.type, own.type)) for f, own in zip(read, kind, strict=True)]
        )
    return read.value_type if pa.types.is_dictionary(read) else read


def _text_size(array: Any) -> int:
    """The bytes that values shared between rows would take if each row had its own."""
    kind = array.type
    if isinstance(kind, pa.BaseExtensionType):
        return _text_size(array.storage)
    if pa.types.is_struct(kind):
        return sum(map(_text_size, array.flatten()))
    if pa.types.is_union(kind):
        return sum(_copied_size(array.field(at), len(array)) for at in range(kind.num_fields))
    if pa.types.is_run_end_encoded(kind):
        return _copied_size(array.values, len(array))
    if pa.types.is_list_view(kind) or pa.types.is_large_list_view(kind):
        return _copied_size(array.values, pc.sum(array.sizes).as_py() or 0)
    if pa.types.is_nested(kind):
        return len(array.values) + _text_size(array.values)
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        return int(_lengths(array).sum())
    if pa.types.is_dictionary(kind):
        if _has_bytes(kind.value_type):
            return int(_lengths(array.dictionary).gather(pl.Series(array.indices)).sum())
        return _copied_size(array.dictionary, len(array))
    return 0


def _copied_size(values: Any, copies: int) -> int:
    """About the bytes of so many copies from among `values`."""
    return int((values.nbytes + _text_size(values)) * copies // max(1, len(values)))


def _has_bytes(kind: Any) -> bool:
    return is_text(kind) or kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def _lengths(array: Any) -> pl.Series:
    return pl.Series(array).cast(pl.Binary).bin.size().cast(pl.Int64)
