"""A table as compact, versioned bytes."""

import io
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from autok.errors import AutokError
from autok.notes import Note
from autok.tables.table import Origin, Table


class _Heading(BaseModel):
    """The first line. The cells follow it."""

    format_version: Literal[1] = 1
    cells: Literal["npy", "arrow"]
    names: list[str]
    origin: Origin
    notes: list[Note]


def table_to_bytes(table: Table) -> bytes:
    cells: Literal["npy", "arrow"] = "npy" if isinstance(table.cells, np.ndarray) else "arrow"
    heading = _Heading(cells=cells, names=table.names, origin=table.origin, notes=table.notes)
    stream = io.BytesIO()
    stream.write(heading.model_dump_json().encode() + b"\n")
    if isinstance(table.cells, np.ndarray):
        np.save(stream, table.cells, allow_pickle=False)
    else:
        table.frame().write_ipc_stream(stream, compression="lz4")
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

    columns = pl.read_ipc_stream(stored[stream.tell() :]).get_columns()
    return Table(heading.names, columns, heading.origin, heading.notes)
