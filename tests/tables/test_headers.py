"""Which rows name the columns, which are data, and which are neither."""

import csv
import io

import openpyxl
import pytest

from autok import InputError, Spec
from autok.tables import read_table

N = 20
NAMES = ["Name", "Team", "Math", "Art"]
ROWS = [[f"P{row}", ["red", "blue"][row % 2], 50 + row * 1.5, 90 - row % 7] for row in range(N)]


def as_csv(rows):
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue().encode()


def as_xlsx(rows):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    book.save(stream)
    return stream.getvalue()


@pytest.fixture(params=[as_csv, as_xlsx])
def read(request):
    return lambda rows, **fields: read_table(request.param(rows), Spec.parse(fields))


@pytest.mark.parametrize(
    ("above", "names"),
    [
        ([["Pupils", "North school", "Spring term", "Draft"], NAMES], NAMES),
        ([NAMES, ["text", "text", "float", "int"]], NAMES),
        (
            [["id", "Q1", "Q2", "Q3"], NAMES, [f'{{"id": "{name}"}}' for name in NAMES]],
            ["id", "Q1", "Q2", "Q3"],
        ),
        ([NAMES, ["", "", "Response", "Response"]], NAMES),
        ([NAMES, ["", "red", "Response", "Response"]], NAMES),
        ([NAMES, ["GEO (Labels)", "", "", ""]], NAMES),
        (
            [["Name", "Team", "Math", ""], ["", "", "Mean", "Best"]],
            ["Name", "Team", "Math Mean", "Math Best"],
        ),
        ([["Name", "Team", "Math", "Art"], ["", "", "Mean", "Mean"]], NAMES),
    ],
)
def test_titles_and_further_header_rows_are_not_data(read, above, names):
    table = read(above + ROWS)
    assert (table.names, table.n_rows) == (names, N)


@pytest.mark.parametrize(
    "first",
    [
        ["Ann", "green", "", ""],
        ["Ann", "red", "absent", "sick"],
        ["P99", "", "absent", "sick"],
        ["Ann", "", "absent", "absent"],
        ["Ann", "green", "refused", "unknown"],
        ["Ann", "green", "absent", 80],
    ],
)
@pytest.mark.parametrize("corner", ["Name", ""])
def test_a_first_row_with_words_for_numbers_is_data(read, corner, first):
    table = read([[corner, *NAMES[1:]], first, *ROWS])
    assert (table.names[1:], table.n_rows) == (NAMES[1:], N + 1)


@pytest.mark.parametrize(("names", "cells"), [(["kind"], ["a"]), ([0], [2.5]), ([0, 1], [7, 3])])
def test_a_saved_frames_header_starts_with_a_blank(read, names, cells):
    table = read([["", *names], *([row, *cells] for row in range(N))])
    assert (table.names[1:], table.n_rows) == (list(map(str, names)), N)


def test_a_first_row_that_lacks_its_first_value_is_data(read):
    assert read([["", 2.5, 7], *([row, row / 2, row % 3] for row in range(N))]).n_rows == N + 1


@pytest.mark.parametrize(
    ("below", "n_rows"),
    [
        ([[], ["Special value"], [":", "not available"], [], ["Available flags:"], ["b", "break"]], N),
        ([[], ["Legend"], [1, "red"], [2, "blue"]], N),
        ([[], ["Math", "the mark in the last test"], ["Art", "the mean of three"]], N),
        ([[], ["Ann", "red", "", ""]], N + 1),
        ([[], ["Ann", "", 55, ""]], N + 1),
    ],
)
def test_a_legend_is_not_data_but_a_row_with_gaps_is(read, below, n_rows):
    assert read([NAMES, *ROWS, *below]).n_rows == n_rows


def test_header_row_says_which_row_names_the_columns(read):
    above = [[f"setting {number}", number, 1.5, 2] for number in range(70)]
    table = read([*above, [], [1, 5, 2, 9], *ROWS], header_row="72")
    assert (table.names, table.n_rows) == (["1", "5", "2", "9"], N)
    assert table.place(0) == "row 1 (line 73)"


@pytest.mark.parametrize(
    "fields", [{"header_row": 2}, {"header_row": 99}, {"header_row": 1, "header": False}]
)
def test_a_header_row_that_cannot_be_is_refused(read, fields):
    with pytest.raises(InputError) as refusal:
        read([["Pupils"], [], NAMES, *ROWS], **fields)
    assert refusal.value.field == "header_row"


def test_header_row_is_refused_where_it_would_be_ignored():
    with pytest.raises(InputError, match="header_row: the file is not"):
        read_table(b"[[1, 2], [3, 4]]", Spec(header_row=1))
