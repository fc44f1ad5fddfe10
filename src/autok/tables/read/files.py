"""Read a file, knowing its format from its content."""

import gzip
import io
import re
import zipfile
from pathlib import Path
from typing import IO

from autok.errors import InputError
from autok.limits import DEFAULT_LIMITS, Limits
from autok.read_options import DETECT, ReadOptions
from autok.tables.read.columnar import PARQUET_START, read_arrow, read_parquet
from autok.tables.read.csv.decoding import to_utf8
from autok.tables.read.csv.delimited import read_delimited
from autok.tables.read.formats import OLE, is_workbook, parsing, refuse_other_archives, refuse_other_formats
from autok.tables.read.json_rows import read_json
from autok.tables.read.nesting import with_typed_lists
from autok.tables.read.npy import read_npy
from autok.tables.read.sheets.workbook import read_workbook
from autok.tables.table import UNTRAINED, Table, TrainingLayout

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
JSON_START = re.compile(rb'(```json\w*\s|//.*)?\s*(\{\s*["}]|\[\s*([][{"0-9-]|null|true|false|NaN))')
_ENCRYPTED = 1  # among the flags of a zip file's member
_BLOCK = 2**20  # bytes unpacked between checks of the limit


def read_table(
    source: bytes | Path,
    options: ReadOptions = DETECT,
    limits: Limits = DEFAULT_LIMITS,
    *,
    training: TrainingLayout = UNTRAINED,
) -> Table:
    """Read CSV and its kin, a workbook, Parquet, Arrow, JSON, JSON Lines or .npy, plain or compressed."""
    data = (
        bytes(source) if isinstance(source, bytes | bytearray | memoryview) else _load(Path(source), limits)
    )
    limits.check_bytes(len(data))
    if data.startswith(_GZIP):
        with parsing("gzip"):
            data = _read_within(gzip.GzipFile(fileobj=io.BytesIO(data)), limits, "the unpacked file")
    if data.startswith(_ZIP) and not _is_zipped_workbook(data):
        with parsing("zip"):
            data = _only_member(zipfile.ZipFile(io.BytesIO(data)), limits)
    table = _read_unpacked(data, options, limits, training)
    for name, kind in ("sheet", "a workbook"), ("header_row", "a workbook or a delimited text file"):
        if training is UNTRAINED and getattr(options, name) and not getattr(table.origin.options, name):
            raise InputError(f"{name}: the file is not {kind}", field=name)
    return with_typed_lists(table, training.names, limits).with_decimal(options.decimal)


def _read_unpacked(data: bytes, options: ReadOptions, limits: Limits, training: TrainingLayout) -> Table:
    if data.startswith(b"\x93NUMPY"):
        with parsing(".npy"):
            return read_npy(data, limits)
    if data.startswith(PARQUET_START):
        with parsing("Parquet"):
            return read_parquet(data, limits)
    if data.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        with parsing("Arrow"):
            return read_arrow(data, limits)
    if not (is_zipped := data.startswith(_ZIP) and _is_zipped_workbook(data)):
        refuse_other_formats(data)
    if is_zipped or data.startswith(OLE):
        with parsing("workbook"):
            return read_workbook(data, options, limits, training)
    text, encoding = to_utf8(data, options.encoding, training.origin.options.encoding)
    if JSON_START.match(text):
        return read_json(text, limits)
    with parsing("text"):
        return read_delimited(text, options, limits, training, encoding)


def _is_zipped_workbook(data: bytes) -> bool:
    with parsing("zip or xlsx"):
        return is_workbook(zipfile.ZipFile(io.BytesIO(data)))


def _load(path: Path, limits: Limits) -> bytes:
    try:
        limits.check_bytes(size := path.stat().st_size)
        with path.open("rb") as stream:
            return stream.read() if size else _read_within(stream, limits, "the file")  # a pipe has no size
    except OSError as failure:
        raise InputError(f"cannot read {path}: {failure.strerror}", field="file") from None


def _read_within(stream: IO[bytes] | gzip.GzipFile, limits: Limits, what: str) -> bytes:
    content = io.BytesIO()
    while block := stream.read(_BLOCK):
        limits.check_bytes(content.tell() + len(block), what)
        content.write(block)
    return content.getvalue()


def _only_member(archive: zipfile.ZipFile, limits: Limits) -> bytes:
    members = [m for m in archive.infolist() if not (m.is_dir() or m.filename.startswith("__MACOSX/"))]
    refuse_other_archives([member.filename for member in members])
    if members[0].flag_bits & _ENCRYPTED:
        raise InputError("the zip file has a password; unpack it first", field="file")
    limits.check_bytes(members[0].file_size, "the unpacked file")
    return _read_within(archive.open(members[0]), limits, "the unpacked file")
