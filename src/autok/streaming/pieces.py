"""Cut a file into pieces that can be read apart, and read one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
import pyarrow as pa

from autok.errors import EmptyTableError, InputError
from autok.limits import Limits
from autok.parts.sizes import batch_size
from autok.read_options import ReadOptions
from autok.storage.listing import StoredFile, changed
from autok.storage.systems import accessing
from autok.tables.read.blocks import Block, read_block, read_blocks
from autok.tables.read.columnar import PARQUET_START, RowGroups
from autok.tables.read.formats import parsing
from autok.tables.table import Table, TrainingLayout

PIECE_BYTES = 2**27  # in memory; about a second's work, and a good size for a file that is written
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_BATCH_BYTES = 2**25  # bounds a batch of long texts
_PEEKED_ROWS = 2000  # of a Parquet file, to learn its columns from


class SourceError(InputError):
    """Its message names the file."""


@dataclass(frozen=True)
class Reading:
    """How every file of a source is read."""

    options: ReadOptions
    limits: Limits
    training: TrainingLayout


@dataclass(frozen=True)
class SourceFile:
    stored: StoredFile
    constants: dict[str, int | str | None]  # the columns that its folders' names give, as in year=2026


@dataclass(frozen=True)
class Piece:
    """Some row groups of a Parquet file, or a block of a text file. A packed file is one piece."""

    file: SourceFile
    version: str
    n_rows: int
    n_bytes: int
    groups: tuple[int, int] | None = None
    block: Block | None = None
    rows_above: int = 0  # in its file


def cut_file(file: SourceFile, reading: Reading) -> Iterator[tuple[Piece, Table]]:
    """Each piece, with rows that show its columns. A text file has to be read through for this."""
    with accessing(file.stored.location, "source"):
        version = file.stored.version()
    with _opened(file, version) as stream:
        blank, start = Piece(file, version, 0, 0), stream.read_at(len(PARQUET_START), 0)
        is_parquet = start == PARQUET_START or file.stored.location.name.endswith(".parquet")
        found = (_cut_parquet if is_parquet else _cut_text)(blank, stream, reading)
        for piece, table in found:
            yield piece, _with_constants(table, file)


def read_piece(piece: Piece, names: list[str], reading: Reading) -> Iterator[Table]:
    how = reading.options, reading.limits, reading.training
    with _opened(piece.file, piece.version) as stream:
        if piece.groups is not None:
            n_rows = min(batch_size(len(names)), max(1, _BATCH_BYTES * piece.n_rows // max(1, piece.n_bytes)))
            tables = RowGroups(stream, reading.limits).batches(range(*piece.groups), n_rows, set(names))
        elif (block := piece.block) is not None:
            tables = iter([read_block(stream.read_at(block.stop - block.start, block.start), block, *how)[0]])
        else:
            tables = (table for _, table in read_blocks(_unpacked(piece.file, stream), *how))
        for table in tables:
            yield _with_constants(table, piece.file)


def _cut_parquet(blank: Piece, stream: Any, reading: Reading) -> Iterator[tuple[Piece, Table]]:
    file, known = RowGroups(stream, reading.limits), set(reading.training.names)
    piece, first, shown, sizes = blank, 0, None, file.sizes()
    for group, (n_rows, n_bytes) in enumerate(sizes, 1):
        piece = replace(piece, n_rows=piece.n_rows + n_rows, n_bytes=piece.n_bytes + n_bytes)
        if piece.n_rows and (group == len(sizes) or piece.n_bytes + sizes[group][1] > PIECE_BYTES):
            shown = shown or next(file.batches(range(first, group), _PEEKED_ROWS, known))
            yield replace(piece, groups=(first, group)), shown
            piece, first = replace(blank, rows_above=piece.rows_above + piece.n_rows), group


def _cut_text(blank: Piece, stream: Any, reading: Reading) -> Iterator[tuple[Piece, Table]]:
    """The blocks of a packed file have no `block`, since they cannot be sought. They are joined later."""
    unpacked, rows_above = _unpacked(blank.file, stream), 0
    try:
        for block, table in read_blocks(unpacked, reading.options, reading.limits, reading.training):
            piece = replace(
                blank, n_rows=table.n_rows, n_bytes=block.stop - block.start, rows_above=rows_above
            )
            yield replace(piece, block=block) if unpacked is stream else piece, table
            rows_above += table.n_rows
    except EmptyTableError:  # a header alone, as writers leave for an empty partition
        return


def _unpacked(file: SourceFile, stream: Any) -> Any:
    stream.seek(0)
    name = file.stored.location.name.lower()
    codec = next((codec for suffix, codec in COMPRESSIONS.items() if name.endswith(suffix)), None)
    return pa.CompressedInputStream(stream, codec) if codec else stream


def _with_constants(table: Table, file: SourceFile) -> Table:
    constants = {name: value for name, value in file.constants.items() if name not in table.names}
    if not constants:
        return table
    columns = [table.column(position) for position in range(len(table.names))]
    columns += [pl.Series([value]).new_from_index(0, table.n_rows) for value in constants.values()]
    return replace(table, names=[*table.names, *constants], cells=columns)


@contextmanager
def _opened(file: SourceFile, version: str) -> Iterator[Any]:
    """What was read counts only if the file is still the same afterwards. That explains any error, too."""
    location, error = file.stored.location, None
    try:
        with parsing("Parquet" if ".parquet" in location.name else "source"), file.stored.open() as stream:
            yield stream
    except InputError as invalid:
        error = invalid
    if file.stored.version() != version:
        raise changed(location)
    if error is not None:
        message = str(error) if error.field == "source" else f"source: {location}: {error}"
        raise SourceError(
            message, field=error.field or "source", row=error.row, column=error.column
        ) from error
