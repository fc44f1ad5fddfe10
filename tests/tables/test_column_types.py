"""No column of a Parquet or Arrow file, of whatever type or encoding, keeps the others from being read."""

import datetime
import io
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from autok import InputError, LimitError, Spec
from autok.limits import Limits
from autok.tables import as_table, export_rows, prepare, preview, read_table, table_from_bytes, table_to_bytes

N = 12
X = np.random.default_rng(0).normal(size=N)
WORDS = ["a", None, "a longer piece of text", "é"]
COUNTS = [0, None, 86_400_000, 5]
AMOUNTS = [Decimal("1.50"), None, Decimal("-2.25"), Decimal(0)]
FOREVER = [0, None, 2**63 - 1, -(2**63) + 1]

LEAVES = [
    pa.nulls(4),
    pa.array([True, None, False, True]),
    *(pa.array([1, None, 100, 7], kind) for kind in ("int8", "uint16", "int32", "float32", "float64")),
    pa.array([1, None, 2**64 - 1, 7], "uint64"),
    pa.array(np.arange(4, dtype=np.float16)),
    *(pa.array(WORDS, kind) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *(
        pa.array([b"\xff\0", None, b"ab", b"\0\0"], kind)
        for kind in ("binary", pa.binary(2), pa.binary_view())
    ),
    *(pa.array(AMOUNTS, kind(9, 2)) for kind in (pa.decimal32, pa.decimal64, pa.decimal128)),
    pa.array(AMOUNTS, pa.decimal256(60, 2)),
    *(pa.array(COUNTS, pa.timestamp(unit)) for unit in ("s", "ms", "ns")),
    *(pa.array(COUNTS, pa.timestamp("us", zone)) for zone in ("UTC", "Asia/Tokyo", "+05:30", "-03:00")),
    *(pa.array(FOREVER, kind) for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.duration("ms"))),
    pa.array([0, None, 2**31 - 1, -800_000], pa.date32()),
    pa.array([0, None, 86_400_000, 0], pa.date64()),
    *(pa.array([0, None, 60, 5], kind) for kind in (pa.time32("s"), pa.time64("ns"), pa.duration("s"))),
    pa.array([(1, 2, 3), None, (0, 0, 0), (4, 5, 6)], pa.month_day_nano_interval()),
    pa.array([uuid.UUID(int=n).bytes for n in range(4)], pa.binary(16)).cast(pa.uuid()),
    pa.array(['{"a": 1}', None, "[]", "2"], pa.json_()),
    pa.array([1, None, 0, 1], pa.int8()).cast(pa.bool8()),
    pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(16.0).reshape(4, 2, 2)),
    pa.array(pd.period_range("2024-01", periods=4, freq="M").array),
    pa.array(pd.interval_range(0, 4).array),
]
GAP = pa.array([False, True, False, False])
WRAPPERS = [
    lambda a: pa.ListArray.from_arrays([0, 1, 1, 3, 4], a, mask=GAP),
    lambda a: pa.LargeListArray.from_arrays([0, 1, 2, 3, 4], a),
    lambda a: pa.ListViewArray.from_arrays([2, 0, 0, 1], [2, 2, 2, 2], a),
    lambda a: pa.FixedSizeListArray.from_arrays(a, 1, mask=GAP),
    lambda a: pa.StructArray.from_arrays([a, a], ["p", "*"], mask=GAP),
    lambda a: pa.MapArray.from_arrays([0, 1, 1, 3, 4], list("abcd"), a),
    lambda a: pa.DictionaryArray.from_arrays([3, None, 0, 2], a),
    lambda a: pa.DictionaryArray.from_arrays([3, None, 0, 2], a, ordered=True),
    lambda a: pa.RunEndEncodedArray.from_arrays([1, 2, 3, 4], a),
    lambda a: pa.UnionArray.from_sparse(pa.array([0, 1, 0, 0], "int8"), [a, pa.array(WORDS)]),
]
DUCKDB_VALUES = [
    "i::HUGEINT", "i::UHUGEINT", "i::DECIMAL(38, 10)", "i::VARCHAR::BLOB", "uuid()", "i::BIT", "NULL",
    "INTERVAL (i) MONTH", "TIME '24:00:00'", "TIMETZ '10:00:00+05:30'", "'infinity'::DATE",
    "'-infinity'::TIMESTAMPTZ", "'infinity'::TIMESTAMP_NS", "TIMESTAMP '9999-12-31 23:59:59'",
    "'b'::ENUM('b', 'a')", "union_value(n := i)", "MAP {i: 'a'}", "{'a': [{'b': 'infinity'::DATE}]}",
    "[i, NULL]::INT[2]", "i::VARIANT", "'POINT(1 2)'::GEOMETRY", "i::BIGNUM", "repeat('ab', i)",
    "DATE '0001-01-01'", "to_json([i, 1])",
]  # fmt: skip
POLARS_COLUMNS = [
    pl.Series([2**100, None, 1, 2], dtype=pl.Int128),
    pl.Series([[1.5, 2], None, [3, 4], [5, 6]], dtype=pl.Array(pl.Float32, 2)),
    pl.Series(WORDS, dtype=pl.Categorical),
    pl.Series([["a"], None, [], ["b", "a"]], dtype=pl.List(pl.Enum(["b", "a"]))),
    pl.Series([{"a": "x", "b": [1]}] * 4),
    pl.Series([datetime.timedelta(days) for days in (-1, 0, 1, 2)]),
    pl.Series([None] * 4),
]


def written(write, *arguments, **options):
    stream = io.BytesIO()
    write(*arguments, stream, **options)
    return stream.getvalue()


def write_arrow(table, stream):
    with pa.ipc.new_file(stream, table.schema) as writer:
        writer.write(table)


def assert_is_usable(table):
    table = table_from_bytes(table_to_bytes(table))
    assert preview(table).n_rows == N
    assert prepare(table, Spec(columns=["x"]))[1].values[:, 0].tolist() == X.tolist()
    assert "x" in prepare(table, Spec())[1].names
    for format in ("csv", "parquet", "xlsx"):
        assert b"".join(export_rows(table, np.zeros(N, int), X, format))


def assert_is_read_in_each_format(column):
    table = pa.table({"x": X, "c": pa.chunked_array([column] * 3)})
    assert_is_usable(read_table(written(write_arrow, table)))
    try:
        content = written(pq.write_table, table)
    except (pa.ArrowException, OSError):  # Parquet lacks some of Arrow's types
        return
    assert_is_usable(read_table(content))


@pytest.mark.parametrize("column", LEAVES, ids=lambda column: str(column.type))
def test_every_arrow_type(column):
    assert_is_read_in_each_format(column)


@pytest.mark.parametrize("seed", range(40))
def test_types_nested_at_random(seed):
    random = np.random.default_rng(seed)
    leaf, wrap = LEAVES[random.integers(len(LEAVES))], WRAPPERS[seed % len(WRAPPERS)]
    if pa.types.is_dictionary(wrap(leaf).type):  # pyarrow cannot read back a dictionary of an extension type
        leaf = getattr(leaf, "storage", leaf)
    column = wrap(leaf)
    assert_is_read_in_each_format(WRAPPERS[random.integers(6)](column) if seed % 3 == 0 else column)


@pytest.mark.parametrize(
    "column",
    [
        WRAPPERS[2](pa.nulls(4)),
        WRAPPERS[7](pa.array(FOREVER, pa.timestamp("us"))),
        WRAPPERS[8](pa.array(WORDS, pa.string_view())),
    ],
)
def test_types_that_the_libraries_cannot_convert(column):
    assert_is_read_in_each_format(column)


@pytest.mark.parametrize("value", DUCKDB_VALUES)
def test_what_duckdb_writes(value, tmp_path):
    database = duckdb.connect()
    database.register("rows", pa.table({"x": X, "i": np.arange(N)}))
    for version in ("V1", "V2"):
        database.sql(
            f"COPY (SELECT x, {value} c FROM rows) TO '{tmp_path}/a.parquet' (PARQUET_VERSION {version})"
        )
        assert_is_usable(read_table(tmp_path / "a.parquet"))


@pytest.mark.parametrize("column", POLARS_COLUMNS, ids=lambda column: str(column.dtype))
def test_what_polars_writes(column):
    frame = pl.DataFrame({"x": X, "c": pl.concat([column] * 3)})
    assert_is_usable(as_table(frame))
    for write in (frame.write_parquet, frame.write_ipc, frame.write_ipc_stream):
        assert_is_usable(read_table(written(write)))


@pytest.mark.parametrize("text", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_every_parquet_encoding(text):
    columns = {"x": X, "n": list(range(N)), "t": WORDS * 3, "b": [True, False] * 6}
    encodings = {"x": "BYTE_STREAM_SPLIT", "n": "DELTA_BINARY_PACKED", "t": text, "b": "RLE"}
    content = written(pq.write_table, pa.table(columns), use_dictionary=False, column_encoding=encodings)
    assert read_table(content).frame().equals(pl.DataFrame(columns))


def test_texts_that_share_their_start_are_measured_whole():
    table = pa.table({"t": ["x" * 10_000] * 1000})
    content = written(pq.write_table, table, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")
    with pytest.raises(LimitError):
        read_table(content, limits=Limits(max_upload_bytes=2**20))


def test_int96_dates_keep_their_year():
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 1)]
    content = written(pq.write_table, pa.table({"at": days}), use_deprecated_int96_timestamps=True)
    assert read_table(content).column(0).to_list() == days


def test_an_infinite_date_is_shown_and_comes_back_as_it_was():
    column = pa.array(FOREVER, pa.timestamp("us"))
    table = as_table(pa.table({"x": X[:4], "until": column}))
    assert preview(table).columns[1].examples[1:] == ["infinity", "-infinity"]
    content = b"".join(export_rows(table, np.zeros(4, int), X[:4], "parquet"))
    assert pq.read_table(io.BytesIO(content))["until"].chunk(0).equals(column)
    with pytest.raises(InputError, match="outside the years"):
        prepare(table, Spec(roles={"until": "category"}))


def test_a_pandas_column_of_arrow_lists_is_a_vector():
    lists = pd.Series([[1.5, 2], [3, 4]], dtype=pd.ArrowDtype(pa.list_(pa.float64())))
    assert as_table(pd.DataFrame({"v": lists})).frame().to_dict(as_series=False) == {
        "v[0]": [1.5, 3],
        "v[1]": [2, 4],
    }
