"""Input past a limit is refused before it is unpacked."""

import gzip
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from autok import LimitError
from autok.limits import Limits
from autok.tables import as_table, parse_json, read_table

MIB = 2**20

# Reads each file in a process that could hold none of them unpacked.
CAPPED_READER = """
import resource, sys
from pathlib import Path
import psutil
from autok import LimitError
from autok.limits import Limits
from autok.tables import read_table

folder = Path(sys.argv[1])
for path in folder.glob("warm*"):  # loads the libraries and starts their threads
    read_table(path)
cap = psutil.Process().memory_info().data + 300 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in sorted(folder.glob("bomb*")):
    try:
        read_table(path, limits=Limits(max_upload_bytes=64 * 2**20))
    except LimitError:
        print(path.name, flush=True)
"""


def written(write, **options):
    stream = io.BytesIO()
    write(stream, **options)
    return stream.getvalue()


def workbook(**cells):
    book = openpyxl.Workbook()
    for address, value in cells.items():
        book.active[address] = value
    return written(book.save)


def with_parts(content, parts):
    stream, original = io.BytesIO(), zipfile.ZipFile(io.BytesIO(content))
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, part in ({name: original.read(name) for name in original.namelist()} | parts).items():
            archive.writestr(name, part)
    return stream.getvalue()


def arrow_stream(batch, copies):
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        for _ in range(copies):
            writer.write(batch)
    return sink.getvalue().to_pybytes()


def bombs():
    zeros = pa.table({str(column): np.zeros(10**6) for column in range(8)})
    repeated = pa.table({"x": pa.DictionaryArray.from_arrays(np.zeros(10**5, np.int32), ["x" * 10**5])})
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**3)}
    shared = {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * MIB}</t></si></sst>",
        "xl/worksheets/sheet1.xml": "<worksheet><sheetData>"
        + '<row><c t="s"><v>0</v></c></row>' * 5000
        + "</sheetData></worksheet>",
    }
    unaddressed = (
        "<worksheet><sheetData><row>"
        + "<c><v>1</v></c>" * 9000
        + "</row>"
        + "<row><c><v>1</v></c></row>" * 10**5
    )
    return {
        "gzip": gzip.compress(b"0,0\n" * MIB, 1) * 250,
        "csv rows": b"0\n" * 30_000_000,
        "csv rows just over": b"0,0\n" * 10_000_001,
        "csv columns": b"0," * 25_000_000,
        "csv columns later": b"a,b\n" + b"1,2\n" * 99 + b"0," * 25_000_000,
        "json depth": b"[" * 10**7,
        "json rows": b"[" + b"[0]," * 15_000_000 + b"[0]]",
        "json columns": b"[[" + b"0," * 9_000_000 + b"0]]",
        "json keys": json.dumps([{str(row % 9000): 0} for row in range(10**5)]).encode(),
        "json lines": b"[0]\n" * 15_000_000,
        "npy": written(lambda stream: np.lib.format.write_array_header_1_0(stream, header)),
        "parquet": written(lambda stream: pq.write_table(pa.concat_tables([zeros] * 8), stream)),
        "parquet text": written(lambda stream: pq.write_table(repeated, stream, store_schema=False)),
        "arrow": arrow_stream(zeros, 8),
        "arrow text": arrow_stream(repeated, 1),
        "xlsx": with_parts(workbook(A1=1), {"xl/sharedStrings.xml": bytes(65 * MIB)}),
        "xlsx corners": workbook(A1=1, NAA1000000=1),
        "xlsx corners without addresses": with_parts(
            workbook(A1=1), {"xl/worksheets/sheet1.xml": unaddressed + "</sheetData></worksheet>"}
        ),
        "xlsx text": with_parts(workbook(A1="x"), shared),
    }


def test_bombs_are_refused_under_a_memory_cap(tmp_path):
    frame = pl.DataFrame({"x": [1, 2], "y": ["a", "b"]})
    for name in ("write_csv", "write_parquet", "write_ipc", "write_excel"):
        (tmp_path / f"warm {name}").write_bytes(written(getattr(frame, name)))
    files = {f"bomb {name}": content for name, content in bombs().items()}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    run = subprocess.run(
        [sys.executable, "-c", CAPPED_READER, tmp_path], capture_output=True, text=True, check=False
    )
    assert run.stdout.splitlines() == sorted(files), run.stderr[-2000:]


@pytest.mark.parametrize(
    "write", ["write_csv", "write_parquet", "write_ipc", "write_json", "write_ndjson", "write_excel"]
)
def test_limits_are_exact(write):
    content = written(getattr(pl.DataFrame(np.eye(5, 3)), write))
    assert read_table(content, limits=Limits(max_rows=5, max_columns=3)).n_rows == 5
    for limits in (Limits(max_rows=4), Limits(max_columns=2), Limits(max_upload_bytes=len(content) - 1)):
        with pytest.raises(LimitError):
            read_table(content, limits=limits)


def test_data_in_memory_has_limits_too():
    for data in (np.eye(3), np.eye(3).tolist(), pl.DataFrame(np.eye(3))):
        with pytest.raises(LimitError, match="rows"):
            as_table(data, Limits(max_rows=2))


def test_brackets_inside_text_are_not_nesting():
    document = {"data": [['[[[[\\"{' * 10**5, "\\"], ["]", 1]]}
    assert parse_json(json.dumps(document).encode(), Limits(max_json_depth=3)) == document
    with pytest.raises(LimitError, match="nested"):
        parse_json(json.dumps(document).encode(), Limits(max_json_depth=2))
