"""Read a file, knowing its format from its content."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from autok.errors import AutokError, InputError
from autok.limits import DEFAULT_LIMITS, Limits
from autok.read_options import DETECT, ReadOptions
from autok.tables.read.columnar import read_arrow, read_parquet
from autok.tables.read.csv.decoding import to_utf8
from autok.tables.read.csv.delimited import read_delimited
from autok.tables.read.json_rows import read_json
from autok.tables.read.npy import read_npy
from autok.tables.read.workbook import read_workbook
from autok.tables.table import UNTRAINED, Table, TrainingLayout

_GZIP, _ZIP = b"\x1f\x8b", b"PK\x03\x04"
_JSON = re.compile(rb'(```json\w*\s|//.*)?\s*(\{\s*["}]|\[\s*([][{"0-9-]|null|true|false|NaN))')
_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password",
    rb"\x80[\x02-\x05]": "a pickle, which is never loaded",
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"BZh[1-9]1|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed other than by gzip or zip",
    rb"\x1f\x8b": "compressed twice",
    rb"SQLite format 3": "a database",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": "HTML or XML",
    rb"(?s).{257}ustar": "a tar archive",
}
_BLOCK = 2**20  # bytes unpacked between checks of the limit


def read_table(
    source: bytes | Path,
    options: ReadOptions = DETECT,
    limits: Limits = DEFAULT_LIMITS,
    *,
    training: TrainingLayout = UNTRAINED,
) -> Table:
    """Read CSV and its kin, xlsx, Parquet, Arrow, JSON, JSON Lines or .npy, plain or compressed."""
    data = (
        bytes(source) if isinstance(source, bytes | bytearray | memoryview) else _load(Path(source), limits)
    )
    limits.check_bytes(len(data))
    if data.startswith(_GZIP):
        with _parsing("gzip"):
            data = _read_within(gzip.GzipFile(fileobj=io.BytesIO(data)), limits, "the unpacked file")
    if data.startswith(_ZIP):
        with _parsing("zip or xlsx"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            if "xl/workbook.xml" in archive.namelist():
                return read_workbook(data, options, limits, training)
            data = _only_member(archive, limits)
    if options.sheet is not None and training is UNTRAINED:
        raise InputError("sheet: the file is not a workbook", field="sheet")
    return _read_unpacked(data, options, limits, training).with_decimal(options.decimal)


def _read_unpacked(data: bytes, options: ReadOptions, limits: Limits, training: TrainingLayout) -> Table:
    if data.startswith(b"\x93NUMPY"):
        with _parsing(".npy"):
            return read_npy(data, limits)
    if data.startswith(b"PAR1\x15"):
        with _parsing("Parquet"):
            return read_parquet(data, limits)
    if data.startswith((b"ARROW1\0", b"\xff\xff\xff\xff")):
        with _parsing("Arrow"):
            return read_arrow(data, limits)
    for signature, kind in _UNSUPPORTED.items():
        if re.match(signature, data):
            raise InputError(f"the file is {kind}; save the table as CSV, xlsx or Parquet", field="file")
    text, encoding = to_utf8(data, options.encoding, training.origin.options.encoding)
    if _JSON.match(text):
        return read_json(text, limits)
    with _parsing("text"):
        return read_delimited(text, options, limits, training, encoding)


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
    if len(members) != 1:
        raise InputError("a zip file must be an xlsx workbook or hold exactly one file", field="file")
    limits.check_bytes(members[0].file_size, "the unpacked file")
    return _read_within(archive.open(members[0]), limits, "the unpacked file")


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    """Parsers raise all manner of errors on a damaged file, and those written in Rust may panic."""
    try:
        yield
    except (AutokError, MemoryError, ImportError):
        raise
    except BaseException as failure:
        if not isinstance(failure, Exception) and type(failure).__name__ != "PanicException":
            raise
        raise InputError(f"the {kind} file is damaged or cut short", field="file") from failure
