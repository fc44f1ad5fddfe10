"""Workbooks of every kind, and which of their sheets and cells are the table."""

import datetime
import io
import struct
import zipfile

import pytest
import xlwt

from autok import InputError, LimitError
from autok.tables import preview, read_table, table_from_bytes, table_to_bytes
from tests.tables.books import book_of

ROWS = [["name", "x", "y"], *([f"p{row}", row / 4, row % 3] for row in range(1, 9))]
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return stream.getvalue()


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return saved(book)


def ods(rows, attributes=""):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        stated = f'office:value-type="{kind}"' + f' office:value="{value}"' * (kind == "float")
        return f"<table:table-cell {stated}{attributes}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:spreadsheet><table:table table:name="Data">{body}</table:table>'
            "</office:spreadsheet>",
        }
    )


def xlsb(rows):
    """The record numbers are those of Microsoft's MS-XLSB."""

    def record(number, body=b""):
        return (
            bytes([number] if number < 128 else [number & 127 | 128, number >> 7]) + bytes([len(body)]) + body
        )

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    cells = record(148, struct.pack("<4I", 0, len(rows) - 1, 0, 2)) + record(145)
    for row, values in enumerate(rows):
        cells += record(0, struct.pack("<I13x", row))
        for column, value in enumerate(values):
            number, body = (6, text(value)) if isinstance(value, str) else (5, struct.pack("<d", value))
            cells += record(number, struct.pack("<I4x", column) + body)
    return zipped(
        {
            "_rels/.rels": f'<Relationships><Relationship Id="r" Type="{RELATIONS}/officeDocument" '
            'Target="xl/workbook.bin"/></Relationships>',
            "xl/workbook.bin": record(156, bytes(8) + text("r1") + text("Data")) + record(144) + record(132),
            "xl/_rels/workbook.bin.rels": f'<Relationships><Relationship Id="r1" '
            f'Type="{RELATIONS}/worksheet" Target="worksheets/sheet1.bin"/></Relationships>',
            "xl/worksheets/sheet1.bin": cells + record(146) + record(130),
        }
    )


def zipped_xlsx(rows):
    return zipped({"rows.xlsx": saved(book_of(Data=rows))})


@pytest.mark.parametrize("write", [xls, xlsb, ods, zipped_xlsx])
def test_every_kind_of_workbook_gives_the_same_table(write):
    table = read_table(write(ROWS))
    assert [table.names, *map(list, table.frame().rows())] == ROWS
    with pytest.raises(InputError, match="damaged or cut short"):
        read_table(write(ROWS)[:700])


def test_a_sheet_is_as_large_as_its_values():
    book = book_of(Data=ROWS)
    book.active["XFD1048576"].number_format = "0.00"
    assert read_table(saved(book)).n_rows == 8
    book.active["ALL30000"] = 1
    with pytest.raises(LimitError):
        read_table(saved(book))


def test_a_table_may_start_anywhere():
    table = read_table(saved(book_of(Data=[[], [], *([None, *row] for row in ROWS)])))
    assert (table.names, table.place(0)) == (ROWS[0], "row 1 (line 4)")


@pytest.mark.parametrize(
    ("first", "chosen"),
    [
        ([], "Data"),
        ([["Yearly report"], [], ["Author", "Ann"], [None, "See the next sheet"]], "Data"),
        ([["colour", "size", "shape"], *[["red", "big", "round"], ["blue", "small", "flat"]] * 3], "First"),
    ],
)
def test_an_empty_sheet_or_a_cover_page_is_passed_over(first, chosen):
    table = read_table(saved(book_of(First=first, Data=ROWS)))
    assert table.origin.options.sheet == chosen
    assert preview(table_from_bytes(table_to_bytes(table))).sheets == ["First", "Data"]
    assert all(name in table.notes[0].message for name in ("'First'", "'Data'"))


def test_merged_cells_are_filled_or_noted():
    book = book_of(Data=[["Scores"], *ROWS])
    for cells in ("A1:C1", "A3:A5", "B6:B7"):
        book.active.merge_cells(cells)
    table = read_table(saved(book))
    assert table.frame()["name"].to_list()[:4] == ["p1", "p1", "p1", "p4"]
    assert table.frame()["x"].to_list()[3:6] == [1, 1, 1.5]
    for merged in (table, read_table(ods(ROWS, ' table:number-rows-spanned="2"'))):
        assert "merged_cells" in [note.code for note in merged.notes]


@pytest.mark.parametrize("epoch", [datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)])
def test_dates_before_1900_are_not_taken_for_times(epoch):
    born = [
        datetime.datetime(1950, 1, 2, 3),
        datetime.datetime(1850, 6, 1, 10, 30),
        datetime.datetime(1815, 12, 10),
    ]
    rows = [[None, day, datetime.time(hour), -hour - 1.5] for hour, day in enumerate(born)]
    book = book_of(Data=[[], [None, "born", "wakes", "x"], *rows])
    book.epoch = epoch
    assert read_table(saved(book)).frame().rows() == [tuple(row[1:]) for row in rows]
