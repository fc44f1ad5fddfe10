"""The user's rows come back as typed, and never as formulas."""

import csv
import datetime
import io
from decimal import Decimal

import numpy as np
import openpyxl
import polars as pl
import pyarrow as pa
import pytest

from autok import InputError, Spec
from autok.tables import as_table, export_rows, prepare, read_table, table_from_bytes, table_to_bytes

FILE = b"id,=name,x,n,cluster\n0001,=1+1,-1.50,5,u\n0002,@cmd,2.25,NA,v\n0003,-2+3,1e3,-7,w\n"


def exported(table, format):
    labels = np.arange(table.n_rows) - 1
    return io.BytesIO(b"".join(export_rows(table, labels, np.where(labels < 0, np.nan, 0.5), format)))


def test_csv():
    table = table_from_bytes(table_to_bytes(read_table(FILE)))
    assert list(csv.reader(io.TextIOWrapper(exported(table, "csv")))) == [
        ["id", "'=name", "x", "n", "cluster_original", "cluster", "distance"],
        ["0001", "'=1+1", "-1.50", "5", "u", "-1", ""],
        ["0002", "'@cmd", "2.25", "NA", "v", "0", "0.5"],
        ["0003", "'-2+3", "1e3", "-7", "w", "1", "0.5"],
    ]


def test_xlsx():
    sheet = openpyxl.load_workbook(exported(read_table(FILE), "xlsx")).active
    assert list(sheet.values)[:3] == [
        ("id", "=name", "x", "n", "cluster_original", "cluster", "distance"),
        ("0001", "=1+1", -1.5, 5, "u", -1, None),
        ("0002", "@cmd", 2.25, "NA", "v", 0, 0.5),
    ]
    assert not any(cell.data_type == "f" for row in sheet for cell in row)


def test_parquet():
    frame = pl.read_parquet(exported(read_table(FILE), "parquet"))
    assert frame.row(1) == ("0002", "@cmd", 2.25, None, "v", 0, 0.5)
    assert frame["n"].dtype == pl.Int64


def test_a_number_is_stored_as_it_was_read():
    table = read_table(b"a;b\n1.500;0,5\n2.250;1,5\n")
    assert pl.read_parquet(exported(table, "parquet")).row(0)[:2] == (1500, 0.5)


@pytest.mark.parametrize("format", ["csv", "parquet", "xlsx"])
def test_typed_columns_and_odd_names_survive(format):
    day = datetime.date(2024, 1, 31)
    frame = pl.DataFrame(
        {"*": [1.5, 2.5], "^a.*$": ["<r>x</r>", "y"], "day": [day, day], "ok": [True, False]}
    )
    again = read_table(exported(as_table(frame), format).getvalue())
    assert again.names == [*frame.columns, "cluster", "distance"]
    assert [str(cell).strip().lower() for cell in again.frame().row(0)[:4]] == [
        "1.5",
        "<r>x</r>",
        str(day),
        "true",
    ]


def test_csv_comes_in_pieces():
    table = as_table(np.zeros((200_000, 2)))
    pieces = list(export_rows(table, np.zeros(200_000, int), np.zeros(200_000)))
    assert len(pieces) > 2
    assert b"".join(pieces).count(b"\n") == 200_001


def test_too_many_rows_for_a_sheet_are_refused_before_the_first_byte():
    column = np.zeros(2**20)
    with pytest.raises(InputError, match="1,048,575 rows"):
        export_rows(as_table(column), column.astype(int), column, "xlsx")


def downloaded(table, format):
    """The first column of a download."""
    if format == "parquet":
        return pl.read_parquet(exported(table, format)).to_series().to_list()
    return [row[0] for row in openpyxl.load_workbook(exported(table, format)).active.values][1:]


@pytest.mark.parametrize("format", ["parquet", "xlsx"])
@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("part", ["4E4", "12E3", "7E1"]),
        ("part", ["4E4", "123", "A17", "B2", "C9"]),
        ("part", ["01234", "10001", "94103"]),
        ("part", ["1.1", "1.10", "1.2"]),
        ("version", ["1.10", "1.20", "2.5"]),
        ("order_id", ["7", "12345678901234567", "9"]),
    ],
)
def test_codes_stay_as_typed(name, cells, format):
    table = read_table((f"{name},x\n" + "".join(f"{cell},1.5\n" for cell in cells)).encode())
    assert downloaded(table, format) == cells


@pytest.mark.parametrize("format", ["parquet", "xlsx"])
@pytest.mark.parametrize(
    "cells",
    [
        ["10", "20"],
        [Decimal("1.50"), Decimal("2.25")],
        [datetime.datetime(2024, 1, 31, 10, 30), datetime.datetime(1900, 3, 1)],
        [datetime.timedelta(hours=30), datetime.timedelta(minutes=5)],
        [datetime.time(10, 30), datetime.time(23, 59, 59)],
    ],
)
def test_typed_cells_keep_their_type(cells, format):
    assert downloaded(as_table(pl.DataFrame({"c": cells})), format) == cells


def test_early_dates_stay_dates():
    days = [(1, 1, 1), (1850, 6, 1), (1899, 12, 29), (1900, 1, 1), (1900, 2, 28), (1900, 3, 1)]
    dates = [datetime.date(*day) for day in days]
    table = as_table({"day": dates})
    assert downloaded(table, "parquet") == dates
    assert downloaded(table, "xlsx") == [datetime.datetime(*day) for day in days]
    assert read_table(exported(table, "xlsx").getvalue()).column(0).to_list() == dates


def test_early_dates_are_spelled_out_for_excel_in_as_many_formats_as_it_takes():
    moments = [datetime.datetime(1850, 6, 1, 10, 30) + datetime.timedelta(days) for days in range(300)]
    cells = openpyxl.load_workbook(exported(as_table({"at": moments}), "xlsx")).active["A"][1:]
    assert [cell.value for cell in cells] == moments
    assert cells[0].number_format.endswith(';"1850-06-01 10:30:00"')
    assert len({cell.number_format for cell in cells}) <= 200


def test_the_two_days_that_no_sheet_can_hold_are_written_out():
    table = as_table({"day": [datetime.date(1899, 12, 30), datetime.date(1899, 12, 31)]})
    assert downloaded(table, "xlsx") == ["1899-12-30", "1899-12-31"]


@pytest.mark.parametrize("offset", ["+02:00", "-03:00", "+05:30", "+05:45", "+09:30"])
def test_a_time_keeps_its_offset(offset):
    moment = datetime.datetime.fromisoformat(f"2024-01-31T10:30{offset}")
    table = as_table(pa.table({"at": [moment]}))
    assert downloaded(table, "parquet")[0].isoformat() == moment.isoformat()
    assert downloaded(table, "xlsx") == [moment.replace(tzinfo=None)]


def test_predicted_rows_have_their_confidence_and_are_known_as_results():
    table = read_table(b"x,confidence\n1.5,4\n2.5,2\n7.5,5\n")
    figures = np.array([0.75, np.nan, 0.5])
    again = read_table(b"".join(export_rows(table, np.array([0, -1, 1]), figures / 2, "csv", figures)))
    assert again.names == ["x", "confidence_original", "cluster", "distance", "confidence"]
    assert again.column(4).cast(float).to_list() == [0.75, None, 0.5]
    assert prepare(again, Spec())[1].names == ["x", "confidence_original"]


@pytest.mark.parametrize(
    "cells",
    [
        [datetime.datetime(2024, 1, 31), datetime.datetime(2024, 2, 1, 10, 30)],
        [datetime.datetime(2024, 1, 31), datetime.datetime(2024, 2, 1, 10, 30), "never"],
        [1.5, 2, "n/a"],
        ["10", "20", "n/a"],
    ],
)
def test_a_sheets_cells_come_back_with_their_types(cells):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [["seen", "x"], *([cell, 1.5] for cell in cells)]:
        book.active.append(row)
    book.save(stream)
    assert downloaded(read_table(stream.getvalue()), "xlsx") == cells
