"""Read a text file that is too large to hold, a block of whole records at a time."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

from autok.errors import InputError
from autok.limits import Limits
from autok.read_options import ReadOptions
from autok.tables.read.csv.decoding import to_utf8
from autok.tables.read.csv.delimited import encoding_notes, read_delimited, read_later_block
from autok.tables.read.files import JSON_START, read_table
from autok.tables.read.formats import parsing, refuse_other_formats
from autok.tables.read.nesting import with_typed_lists
from autok.tables.table import Table, TrainingLayout

BLOCK_BYTES = 2**25  # parsing takes several times as much
_SHORTEST_LAST = 16  # a last block is at least this share of the others, or it might hold only footnotes
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\0")


@dataclass(frozen=True)
class Dialect:
    """What the blocks so far have shown, and the next one needs."""

    options: ReadOptions
    headers: list[str] | None
    width: int
    names: tuple[str, ...] = ()  # lists that the first block left as text stay so


@dataclass(frozen=True)
class Block:
    start: int
    stop: int
    ends: bool  # the file
    dialect: Dialect | None = None  # none for the first


def read_blocks(
    stream: IO[bytes], options: ReadOptions, limits: Limits, training: TrainingLayout
) -> Iterator[tuple[Block, Table]]:
    """Each block can be read again on its own, by `read_block`."""
    start, line, dialect = 0, 1, None
    for text, ends in _cut(stream):
        if ends and not text.strip():  # such as an empty partition that was packed
            return
        block = Block(start, start + len(text), ends, dialect)
        try:
            table, dialect = read_block(text, block, options, limits, training)
        except InputError as error:
            if not start:
                raise
            raise InputError(f"counting from line {line:,}: {error}", field=error.field) from None
        yield block, table
        start, line = block.stop, line + text.count(b"\n")


def read_block(
    data: bytes, block: Block, options: ReadOptions, limits: Limits, training: TrainingLayout
) -> tuple[Table, Dialect | None]:
    """A file of one block is read as an upload is, and so may be of any format."""
    dialect = block.dialect
    if dialect is None and block.ends:
        return read_table(data, options, limits, training=training), None
    known = dialect.options.encoding if dialect and dialect.options.encoding != "ascii" else options.encoding
    text, encoding = to_utf8(data, known, training.origin.options.encoding)
    with parsing("text"):
        if dialect is None:
            table = read_delimited(text, options, limits, training, encoding, ends=False)
            width = len(table.source.kinds if table.source else table.names)
            headers = table.names + [""] * (width - len(table.names)) if table.origin.named else None
            dialect = Dialect(table.origin.options, headers, width)
        else:
            dialect = replace(dialect, options=dialect.options.model_copy(update={"encoding": encoding}))
            table = read_later_block(
                text, dialect.headers, dialect.width, dialect.options, limits, block.ends
            )
            table.notes.extend([] if known else encoding_notes(encoding))
    table = with_typed_lists(table, {*training.names, *dialect.names}, limits).with_decimal(options.decimal)
    return table, replace(dialect, names=dialect.names or tuple(table.names))


def _cut(stream: IO[bytes]) -> Iterator[tuple[bytes, bool]]:
    """Blocks, each with whether it is the last."""
    most = BLOCK_BYTES + BLOCK_BYTES // _SHORTEST_LAST
    text = stream.read(most)
    if len(text) == most:
        _refuse_other_files(text)
    while len(text) == most:
        end = _last_record_end(text, BLOCK_BYTES)
        yield text[:end], False
        text = text[end:] + stream.read(end)
    yield text, True


def _refuse_other_files(start: bytes) -> None:
    if (
        JSON_START.match(start)
        or start.startswith((*_WIDE_MARKS, b"PK\x03\x04", b"\x1f\x8b"))
        or b"\0" in start[:64]
    ):
        kinds = "Parquet, or CSV that is not UTF-16 and is named .gz if gzip has packed it"
        raise InputError(f"a file of over {BLOCK_BYTES >> 20} MiB must be {kinds}", field="file")
    refuse_other_formats(start)


def _last_record_end(text: bytes, most: int) -> int:
    """After the last line end that is outside quotes. Where a loose quote hides them all, after the last."""
    end = last = text.rfind(b"\n", 0, most)
    if last < 0:
        raise InputError(f"no line ends within {BLOCK_BYTES >> 20} MiB", field="file")
    is_inside = text.count(b'"', 0, end) % 2
    while is_inside and end >= 0:
        before = text.rfind(b"\n", 0, text.rfind(b'"', 0, end))
        is_inside, end = (is_inside + text.count(b'"', before + 1, end)) % 2, before
    return 1 + (end if end >= most // 2 else last)
