"""A table as compact, versioned bytes."""

import io
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from autok.errors import AutokError
from autok.notes import Note
from autok.tables.lazy import pa
from autok.tables.read.arrow_types import series_from_arrow
from autok.tables.table import Origin, SourceText, Table

_WORTH_PACKING = 2**16  # bytes of text; less is not worth a call to the compressor
_ALIGNMENT = 64  # lets Arrow use the stored bytes in place


class _Heading(BaseModel):
    """The first line. The cells follow: as an array, as Arrow, or as the text that they came from."""

    format_version: Literal[1] = 1
    cells: Literal["npy", "arrow", "text", "zstd text"]
    n_rows: int
    names: list[str]
    origin: Origin
    notes: list[Note]
    grid: dict[str, Any] = {}  # the fields of `SourceText`, other than the text
    text_bytes: int = 0
    sheets: list[str] = []


def table_to_bytes(table: Table) -> bytes:
    return b"".join(table_to_buffers(table))


def table_to_buffers(table: Table) -> list[memoryview]:
    """The same bytes in pieces, most of which are the table's own memory."""
    heading = _Heading(
        cells="arrow",
        n_rows=table.n_rows,
        names=table.names,
        origin=table.origin,
        notes=table.notes,
        sheets=list(table.sheets),
    )
    parts: list[Any] = []
    sink = SimpleNamespace(write=parts.append, closed=False)
    if (source := table.source) is not None:
        heading.grid = {name: value for name, value in vars(source).items() if name != "text"}
        heading.text_bytes = len(source.text)
        heading.cells = "zstd text" if (packs := len(source.text) > _WORTH_PACKING) else "text"
        parts.append(pa.Codec("zstd", compression_level=1).compress(source.text) if packs else source.text)
    elif isinstance(table.cells, np.ndarray):
        heading.cells = "npy"
        cells = np.ascontiguousarray(table.cells)
        np.lib.format.write_array_header_1_0(sink, np.lib.format.header_data_from_array_1_0(cells))
        parts.append(cells)
    else:
        _write_arrow(table, sink)
    line = heading.model_dump_json().encode()
    line += b" " * (-(len(line) + 1) % _ALIGNMENT) + b"\n"
    return [memoryview(part).cast("B") for part in (line, *parts)]


def _write_arrow(table: Table, sink: Any) -> None:
    columns = table.numbered_frame().to_arrow()
    # Measured numbers hardly shrink, and copying them is far quicker than trying.
    mostly_floats = 2 * sum(map(pa.types.is_floating, columns.schema.types)) > columns.num_columns
    options = pa.ipc.IpcWriteOptions(compression=None if mostly_floats else "lz4")
    with pa.ipc.new_stream(sink, columns.schema, options=options) as writer:
        writer.write(columns)


def table_from_bytes(stored: bytes) -> Table:
    stream = io.BytesIO(stored)
    try:
        heading = _Heading.model_validate_json(stream.readline())
    except ValidationError as invalid:
        raise AutokError("the stored table is in a format that this version cannot read") from invalid
    body, source = memoryview(stored)[stream.tell() :], None
    if heading.cells == "npy":
        cells = np.load(stream, allow_pickle=False)
    elif heading.cells == "arrow":
        columns = pa.ipc.open_stream(pa.py_buffer(body)).read_all()
        cells = list(map(series_from_arrow, columns, columns.schema))
    else:
        if heading.cells == "zstd text":
            body = pa.decompress(body, heading.text_bytes, "zstd", asbytes=True)
        source = SourceText(bytes(body), **heading.grid)
        cells = [column.head(heading.n_rows) for column in source.parse()[: len(heading.names)]]
    return Table(heading.names, cells, heading.origin, heading.notes, source, heading.sheets)
