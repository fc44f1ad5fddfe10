"""The tables that a command reads a part at a time, and where their labelled rows go."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from autok.errors import InputError, LimitError
from autok.storage.location import Location
from autok_service.cli.files import STANDARD_INPUT, check_files, row_format, source_of, write

if TYPE_CHECKING:
    from autok.tables import Table

_BLOCK_BYTES = 2**20


def settle_operands(arguments: Namespace) -> None:
    """Make `source` and `destination` URLs or None. With a source, `file` is None."""
    file, source = arguments.file, getattr(arguments, "source", None)
    destination = getattr(arguments, "destination", None)
    if (file is None) == (source is None):
        raise InputError("give the table once: as FILE, or as --source")
    if file == STANDARD_INPUT and destination:
        raise InputError("--destination needs a file or a folder, since the table is read more than once")
    if isinstance(file, str) or (file not in (None, STANDARD_INPUT) and (destination or file.is_dir())):
        arguments.file, source = None, file
    if source and arguments.output and not arguments.output.suffix and not destination:
        arguments.output, destination = None, arguments.output
    if destination and arguments.output:
        raise InputError("give either --output or --destination, not both")
    arguments.source, arguments.destination = (each and as_url(each) for each in (source, destination))


def as_url(place: str | Path) -> str:
    return str(place) if "://" in str(place) else Path(place).resolve().as_uri()


def check_operands(arguments: Namespace, others: list[Path], outputs: Mapping[str, Path | None]) -> None:
    """`check_files`, for the table and the `others` that are read. No output may join its files."""
    if arguments.source is None:
        check_files([arguments.file, *others], outputs)
        return
    source = Location.parse(arguments.source, "source").resolved()
    is_file = source.scheme == "file" and Path(source.path).is_file()
    check_files([Path(source.path)] * is_file + others, outputs)
    for flag, path in outputs.items():
        could_hold_rows = path and path.suffix.lower() not in (".json", ".html")
        if could_hold_rows and Location("file", os.path.realpath(str(path))).lies_under(source):
            raise InputError(f"{flag} {path}: it must not lie within the source")


def read_unless_streamed(arguments: Namespace, read: Callable[[Path | bytes], "Table"]) -> "Table | None":
    """None for a source. A file that is over the limits of what is held in memory becomes one."""
    if arguments.source is None:
        try:
            return read(file := source_of(arguments.file))
        except LimitError:
            if isinstance(file, bytes):
                raise
            arguments.source = as_url(file)
    return None


@contextmanager
def destination_for(arguments: Namespace, *, prints: bool = False) -> Iterator[str | None]:
    """The stated one; or else a temporary one, whose parts are then joined into --output, or printed."""
    output: Path | None = arguments.output
    if arguments.destination or not (output or prints):
        yield arguments.destination
        return
    if output and row_format(output) == "xlsx":
        raise InputError(f"--output {output}: a table that is read in parts is written as .csv or .parquet")
    beside = output.parent if output and (output.is_file() or not output.exists()) else None
    with TemporaryDirectory(prefix=".autok-", dir=beside) as folder:
        yield as_url(folder)
        parts = sorted(Path(folder).glob("*.parquet"))
        if output:
            write(output, _as_csv(parts) if row_format(output) == "csv" else _as_parquet(parts))
        else:
            sys.stdout.buffer.writelines(_as_csv(parts, ["cluster", "distance"]))


def _row_groups(parts: list[Path], columns: list[str] | None = None) -> Iterator[Any]:
    import pyarrow.parquet as pq

    for part in parts:
        with pq.ParquetFile(part) as file:
            yield from (file.read_row_group(group, columns) for group in range(file.num_row_groups))


def _as_csv(parts: list[Path], columns: list[str] | None = None) -> Iterator[bytes]:
    import polars as pl

    from autok.tables.write.export import write_csv

    names = next(_row_groups(parts, columns)).column_names
    numbered = (
        rows.rename_columns(list(map(str, range(len(names))))) for rows in _row_groups(parts, columns)
    )
    return write_csv(map(pl.DataFrame, numbered), names)


def _as_parquet(parts: list[Path]) -> Iterator[bytes]:
    from autok.streaming.writing import parquet_writer

    joined = parts[0].with_name("joined")
    with parquet_writer(joined, next(_row_groups(parts)).schema) as writer:
        for rows in _row_groups(parts):
            writer.write_table(rows)
    with joined.open("rb") as file:
        yield from iter(lambda: file.read(_BLOCK_BYTES), b"")
