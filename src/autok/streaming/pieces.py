"""Cut a file into pieces that can be read apart, and read one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from autok.errors import EmptyTableError, InputError
from autok.limits import Limits
from autok.parts.sizes import batch_size
from autok.read_options import ReadOptions
from autok.storage.listing import StoredFile, changed
from autok.storage.systems import accessing
from autok.streaming.schema import Constants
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
    lists: tuple[str, ...] = ()  # the columns that lists of numbers give: `name`, or `name[0]` and so on


@dataclass(frozen=True)
class SourceFile:
    stored: StoredFile
    constants: Constants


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
    with _opened(file, version := _version(file)) as stream:
        cut = _cut_parquet if _is_parquet(file, stream) else _cut_text
        yield from cut(Piece(file, version, 0, 0), stream, reading)


def list_lengths(file: SourceFile, limits: Limits) -> dict[str, set[int]]:
    with _opened(file, _version(file)) as stream:
        return RowGroups(stream, limits).list_lengths() if _is_parquet(file, stream) else {}


def read_piece(piece: Piece, names: list[str], reading: Reading) -> Iterator[Table]:
    how = reading.options, reading.limits, reading.training
    with _opened(piece.file, piece.version) as stream:
        if piece.groups is not None:
            n_rows = min(batch_size(len(names)), max(1, _BATCH_BYTES * piece.n_rows // max(1, piece.n_bytes)))
            yield from RowGroups(stream, reading.limits).batches(range(*piece.groups), n_rows, set(names))
        elif (block := piece.block) is not None:
            yield read_block(stream.read_at(block.stop - block.start, block.start), block, *how)[0]
        else:
            yield from (table for _, table in read_blocks(_unpacked(piece.file, stream), *how))


def _cut_parquet(blank: Piece, stream: Any, reading: Reading) -> Iterator[tuple[Piece, Table]]:
    file, known = RowGroups(stream, reading.limits), {*reading.training.names, *reading.lists}
    stated = file.sizes()
    if not any(n_rows for n_rows, _ in stated):
        return
    shown = next(file.batches(range(len(stated)), _PEEKED_ROWS, known))
    # The stated sizes count a text once, however many rows repeat it.
    shown_bytes = int(shown.numbered_frame().estimated_size())
    sizes = [(n_rows, max(n_bytes, n_rows * shown_bytes // shown.n_rows)) for n_rows, n_bytes in stated]
    piece, first = blank, 0
    for group, (n_rows, n_bytes) in enumerate(sizes, 1):
        piece = replace(piece, n_rows=piece.n_rows + n_rows, n_bytes=piece.n_bytes + n_bytes)
        if piece.n_rows and (group == len(sizes) or piece.n_bytes + sizes[group][1] > PIECE_BYTES):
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


def _version(file: SourceFile) -> str:
    with accessing(file.stored.location, "source"):
        return file.stored.version()


def _is_parquet(file: SourceFile, stream: Any) -> bool:
    start = stream.read_at(len(PARQUET_START), 0)
    return start == PARQUET_START or file.stored.location.name.endswith(".parquet")


def _unpacked(file: SourceFile, stream: Any) -> Any:
    stream.seek(0)
    name = file.stored.location.name.lower()
    codec = next((codec for suffix, codec in COMPRESSIONS.items() if name.endswith(suffix)), None)
    return pa.CompressedInputStream(stream, codec) if codec else stream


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
