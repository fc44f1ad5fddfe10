"""The same numbers give the same features in every format."""

import datetime
import io
import json
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from autok import AutokError, InputError, Spec
from autok.tables import as_table, parse_json, prepare, preview, read_table, table_from_bytes, table_to_bytes
from tests.tables.books import book_of

RANDOM = np.random.default_rng(0)
X = np.column_stack([np.arange(40), RANDOM.normal(size=40).round(11), RANDOM.integers(0, 9, 40)])
X[3, 1] = np.nan
FRAME = pd.DataFrame(X, columns=["n", "x", "y"]).astype({"n": int, "y": int}).assign(kind=["a", "b"] * 20)
POLARS = pl.from_pandas(FRAME)


def written(write, **options):
    stream = io.BytesIO()
    write(stream, **options)
    return stream.getvalue()


def workbook(**sheets):
    return written(book_of(**sheets).save)


FILES = {
    "csv": FRAME.to_csv(index=False).encode(),
    "csv with index": FRAME.to_csv().encode(),
    "parquet": written(FRAME.to_parquet),
    "parquet by polars": written(POLARS.write_parquet),
    "feather": written(FRAME.to_feather),
    "arrow by polars": written(POLARS.write_ipc, compression="zstd"),
    "arrow stream": written(POLARS.write_ipc_stream, compression="lz4"),
    "xlsx": written(FRAME.to_excel, index=False),
    "npy": written(lambda stream: np.save(stream, X)),
    "npy by column": written(lambda stream: np.save(stream, np.asfortranarray(X.astype(">f8")))),
    "json lines": POLARS.write_ndjson().encode(),
    "json with NaN": json.dumps(FRAME.to_dict("records")).encode(),
} | {
    f"json {orient}": FRAME.to_json(orient=orient, double_precision=11).encode()
    for orient in ("records", "columns", "split", "values", "index", "table")
}
IN_MEMORY = {
    "pandas": FRAME,
    "pandas nullable": FRAME.convert_dtypes(),
    "pandas objects": FRAME.astype(object),
    "pandas categories": FRAME.astype({"kind": "category"}),
    "polars": POLARS,
    "arrow": pa.table(FRAME),
    "dicts": POLARS.to_dicts(),
    "lists": X.tolist(),
    "tuples": POLARS.rows(),
    "columns": FRAME.to_dict("list"),
    "object array": FRAME.to_numpy(),
}


@pytest.mark.parametrize("name", FILES | IN_MEMORY)
def test_features_are_the_same_bit_for_bit(name):
    table = read_table(FILES[name]) if name in FILES else as_table(IN_MEMORY[name])
    for same in (table, table_from_bytes(table_to_bytes(table))):
        assert prepare(same, Spec(method="kmeans"))[1].values.tobytes() == X[:, 1:].tobytes()
        assert preview(same) == preview(table)


def test_an_array_is_clustered_whole_and_not_copied():
    matrix = np.column_stack([np.arange(50.0), np.ones(50), RANDOM.normal(size=50)])
    assert prepare(as_table(matrix), Spec())[1].values is matrix


def test_an_array_keeps_its_gaps_and_loses_its_empty_rows():
    matrix = np.array([[1, np.nan], [np.nan, np.nan], [3, 4], [5, 8]], np.float32)
    features = prepare(as_table(matrix), Spec())[1]
    np.testing.assert_array_equal(features.values, [[1, np.nan], [3, 4], [5, 8]])
    assert features.usable.tolist() == [True, False, True, True]
    assert features.incomplete.tolist() == [True, False, False]
    assert np.isnan(matrix).sum() == 3
    masked = np.ma.masked_equal(np.nan_to_num(matrix, nan=-1), -1)
    assert prepare(as_table(masked), Spec())[1].values.tobytes() == features.values.tobytes()


def test_an_array_needs_no_frame_library():
    script = (
        "import sys, numpy, autok, autok.tables as t; t.prepare(t.as_table(numpy.eye(3)), autok.Spec());"
        "sys.exit(bool({'polars', 'pandas', 'pyarrow'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_vectors_and_objects_become_columns():
    rows = [{"at": {"x": row, "tags": ["a"] * row}, "v": [row / 2, -row]} for row in (1, 2, 4)]
    for table in (
        as_table(rows),
        as_table(pd.DataFrame(rows)),
        read_table(written(pl.DataFrame(rows).write_parquet)),
    ):
        features = prepare(table, Spec())[1]
        assert features.names == ["at.x", "v[0]", "v[1]"]
        assert features.values[0].tolist() == [1, 0.5, -1]


def test_a_workbooks_first_sheet_is_read_unless_another_is_named():
    day = datetime.date(2024, 1, 31)
    rows = [
        ["Sales"],
        [],
        ["day", "x", "y"],
        [day, 0.1000000000001, 2],
        [day, "oops", 3],
        [],
        [day, 5, 7],
        [],
        ["Draft"],
    ]
    content = workbook(Data=rows, Other=[["z"], [1], [2]])
    features = prepare(read_table(content), Spec())[1]
    assert features.values[[0, 2]].tolist() == [[0.1000000000001, 2], [5, 7]]
    assert len(features.usable) == 3
    assert "'Other'" in features.notes[0].message
    assert read_table(content, Spec(sheet="Other")).names == ["z"]
    with pytest.raises(InputError, match="Did you mean 'Other'"):
        read_table(content, Spec(sheet="other"))


@pytest.mark.parametrize("name", ["csv", "parquet", "feather", "arrow stream", "xlsx", "npy", "json records"])
def test_damage_gives_an_input_error_or_a_table(name):
    content, random, refused = FILES[name], np.random.default_rng(1), 0
    for _ in range(40):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[random.integers(0, len(damaged), 3)] = random.integers(0, 256, 3)
        end = random.choice([len(damaged), random.integers(len(damaged))])
        try:
            prepare(read_table(damaged[:end].tobytes()), Spec())
        except InputError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    "content",
    [pickle.dumps([[1, 2]]), written(lambda stream: np.save(stream, np.array([[{}]]), allow_pickle=True))],
)
def test_pickles_are_never_loaded(content):
    with pytest.raises(InputError, match="pickle"):
        read_table(content)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], "no rows"),
        ([[]], "no columns"),
        ([{}], "no columns"),
        (np.empty((0, 2)), "no rows"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        (np.ones((2, 2), complex), "complex"),
        ([[1, 2], [3]], "row 2 has 1 value"),
        ([[1, 2], {"a": 1}], "row 2 is not an array"),
        ([[1, 2], [3, float("inf")]], "row 2, column 'column_1': infinity"),
        (np.array([[1, 2], [-np.inf, 3]]), "row 2, column 'column_0': infinity"),
        (np.full((2, 2), np.nan), "nothing to cluster"),
        ([[None], [None]], "no column holds"),
        ("rows.csv", "read_table"),
    ],
)
def test_bad_data_is_refused_with_the_place(data, message):
    with pytest.raises(InputError, match=message):
        prepare(as_table(data), Spec())


def test_bad_json_names_its_line():
    with pytest.raises(InputError, match="line 2"):
        parse_json(b'{"data":\n[1,]}')


def test_a_table_stored_by_another_version_is_refused():
    stored = table_to_bytes(as_table(X)).replace(b'"format_version":1', b'"format_version":2')
    with pytest.raises(AutokError, match="version"):
        table_from_bytes(stored)


def zipped(*names):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name in names:
            archive.writestr(name, "application/vnd.oasis.opendocument.text")
    return stream.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b'<svg xmlns="http://www.w3.org/2000/svg">\n<path d="M 1 2 L 3 4"/>\n</svg>', "an SVG picture"),
        (b'<?xml version="1.0"?>\n<!-- drawn -->\n<svg width="9"/>', "an SVG picture"),
        (b"<rows>\n  <row x='1' y='2'/>\n</rows>", "XML"),
        (b"% Iris\n\n@RELATION iris\n@ATTRIBUTE x REAL\n@DATA\n1.5\n", "ARFF"),
        (b"$FL2@(#) IBM SPSS STATISTICS\0\0", "SPSS"),
        (b"<stata_dta><header><release>118", "Stata"),
        (b"RIFF\x10\0\0\0WEBPVP8 ", "a picture"),
        (b"{\\rtf1\\ansi 1,2}", "RTF"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "a Word document"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a password"),
        (zipped("[Content_Types].xml", "word/document.xml"), "a Word document"),
        (zipped("mimetype", "content.xml"), "a document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_is_named(content, kind):
    with pytest.raises(InputError, match=f"the file is .*{kind}"):
        read_table(content)


@pytest.mark.parametrize("name", ["BMI", "ID3", "ORC", "PARENT", "CDF", "MZ", "<b>age</b>", "% share"])
def test_a_header_is_not_taken_for_a_signature(name):
    assert read_table(f"{name},x\n1,2\n3,5\n".encode()).names == [name, "x"]
