"""A table as compact, versioned bytes."""

import io
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from autok.errors import AutokError
from autok.notes import Note
from autok.tables.table import Origin, Table

_WORTH_PACKING = 2**16


class _Heading(BaseModel):
    """The first line. The cells follow: as an array, as Arrow, or as the text that they came from."""

    format_version: Literal[1] = 1
    cells: Literal["npy", "arrow", "text", "zstd text"]
    n_rows: int
    names: list[str]
    origin: Origin
    notes: list[Note]
    grid: dict[str, Any] = {}
    text_bytes: int = 0


def table_to_bytes(table: Table) -> bytes:
    heading = _Heading(
        cells="arrow", n_rows=table.n_rows, names=table.names, origin=table.origin, notes=table.notes
    )
    stream = io.BytesIO()
    if (grid := table.source) is not None:
        heading.grid = {name: value for name, value in vars(grid).items() if name != "text"}
        heading.text_bytes = len(grid.text)
        heading.cells = "zstd text" if len(grid.text) > _WORTH_PACKING else "text"
    elif isinstance(table.cells, np.ndarray):
        heading.cells = "npy"
    stream.write(heading.model_dump_json().encode() + b"\n")
    if grid is not None:
        stream.write(grid.text if heading.cells == "text" else _zstd().compress(grid.text))
    elif isinstance(table.cells, np.ndarray):
        np.save(stream, table.cells, allow_pickle=False)
    else:
        # Measured numbers hardly shrink, and copying them is far quicker than trying.
        mostly_floats = 2 * sum(column.dtype.is_float() for column in table.cells) > len(table.cells)
        table.numbered_frame().write_ipc_stream(
            stream, compression="uncompressed" if mostly_floats else "lz4"
        )
    return stream.getvalue()


def table_from_bytes(stored: bytes) -> Table:
    stream = io.BytesIO(stored)
    try:
        heading = _Heading.model_validate_json(stream.readline())
    except ValidationError as invalid:
        raise AutokError("the stored table is in a format that this version cannot read") from invalid
    if heading.cells == "npy":
        return Table(heading.names, np.load(stream, allow_pickle=False), heading.origin, heading.notes)
    import polars as pl

    from autok.tables.grid import Grid

    if heading.cells == "arrow":
        return Table(heading.names, pl.read_ipc_stream(stream).get_columns(), heading.origin, heading.notes)
    if heading.cells == "text":
        text = stream.read()
    else:
        text = _zstd().decompress(memoryview(stored)[stream.tell() :], heading.text_bytes, asbytes=True)
    grid = Grid(text, **heading.grid)
    columns = [column.head(heading.n_rows) for column in grid.parse()[: len(heading.names)]]
    return Table(heading.names, columns, heading.origin, heading.notes, grid)


def _zstd() -> Any:
    import pyarrow as pa

    return pa.Codec("zstd", compression_level=1)
