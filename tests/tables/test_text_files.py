"""Delimited text as people save it gives what the clean file gives."""

import csv
import gzip
import io
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autok import InputError, Spec
from autok.tables import prepare, read_table, table_from_bytes, table_to_bytes

NAMES = ["city", "annual income", "score"]
ROWS = [("São Paulo", 950, 0.5), ("Zürich", 12500, -12.25), ("New York", 1234567, 1300.75)] * 3
ROWS += [("Oslo", 48000, 7.125)]
VALUES = [list(row[1:]) for row in ROWS]


def text(separator=",", income="{}".format, score="{}".format, header=True, **dialect):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, **{"lineterminator": "\n"} | dialect)
    writer.writerows([NAMES] * header + [(city, income(a), score(b)) for city, a, b in ROWS])
    return stream.getvalue()


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("rows.csv", content)
    return stream.getvalue()


def features(content, **fields):
    spec = Spec(method="kmeans", **fields)
    return prepare(read_table(content.encode() if isinstance(content, str) else content, spec), spec)[1]


FORMS = {
    "clean": text(),
    "semicolons": text(";"),
    "tabs": text("\t"),
    "pipes": text("|"),
    "crlf": text(lineterminator="\r\n"),
    "cr": text(lineterminator="\r"),
    "double spaced": text(lineterminator="\r\r\n"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "spaces after separators": text(quoting=csv.QUOTE_NONNUMERIC).replace(",", ", "),
    "doubled tabs": text("\t").replace("\t12500", "\t\t12500"),
    "trailing separators": text(lineterminator=",\n"),
    "trailing separators below the header": text(lineterminator=",\n").replace("score,", "score"),
    "aligned": "\n".join(f"{a:<12}{b:>16}{c:>10} " for a, b, c in [NAMES, *ROWS]),
    "quoted and spaced": text(" "),
    "markdown": "|city|annual income|score|\n|--|--|--|\n" + "".join(f"|{a}|{b}|{c}|\n" for a, b, c in ROWS),
    "decimal commas": text(";", score=lambda v: str(v).replace(".", ",")),
    "german": text(";", german, german),
    "german with commas between": text(",", german, german),
    "french": text(";", score=lambda v: german(v).replace(".", "\u202f")),
    "swiss": text(";", lambda v: f"{v:,}".replace(",", "'")),
    "thousands": text(",", "{:,}".format, "{:,}".format),
    "dollars and percent": text(",", "${:,}".format, "{}%".format),
    "euros": text(";", lambda v: f"{german(v)} €", lambda v: f"EUR {german(v)}"),
    "accounting": text(score=lambda v: f"(${-v})" if v < 0 else f" ${v} "),
    "trailing minus": text(score=lambda v: f"{-v}-" if v < 0 else v),
    "typeset minus": text().replace("-", "\u2212"),
    "exponents": text(score="{:.6E}".format),
    "units": text(score="{} kg".format),
    "title": "Customers, by city\n\n" + text(),
    "padded title": "Customers,,\n,,\n" + text(),
    "details above": "# Exported: 2024-01-31\nRows:,10\n\n" + text(),
    "pages of comments": "# measured, then checked\n" * 80 + text(";"),
    "sep line": "sep=;\n" + text(";"),
    "group names": "Place,Money,\n" + text(),
    "units row": text().replace("score\n", "score\n,(USD),%\n"),
    "units row of dashes": text().replace("score\n", "score\n,-,-\n"),
    "title in every column": "Customers,North branch,March\n" + text(),
    "questions below the names": text().replace("score\n", "score\nWhere?,What do you earn?,How was it?\n"),
    "legend": text() + '\nLegend\n:,not available\nb,"a break, in the series"\n',
    "flags": text(score="{} bp".format),
    "thousands as K": text(income=lambda v: f"€{v / 1000}K"),
    "millions as m": text(income=lambda v: f"£{v / 10**6:f}m"),
    "blank lines": text().replace("Oslo", "\n  \nOslo") + "\n\n",
    "separator rows below": text() + ",,\n,,\n",
    "footnote": text() + "\nSource: a survey\n",
    "totals": text() + f"Total,{sum(row[1] for row in ROWS)},\n",
    "totals without a label": text() + f",{sum(row[1] for row in ROWS)},\n",
    "totals in other words": text() + f"Gesamtsumme (10),{sum(row[1] for row in ROWS)},\n",
    "several summaries": text() + f"Max,1234567,\nTotal,{sum(row[1] for row in ROWS)},\nMean,379205.1,\n",
    "footnote with no gap": text() + "Generated on 2024-01-31, by the shop\n(10 rows)\n",
    "hryvnias and reais": text(";", "{} грн".format, "BRL {}".format),
    "no cents": text(";", "{},-".format),
    "loose quote": text().replace("Oslo", 'Oslo 5" east'),
    "line break in a cell": text().replace("Oslo", '"Oslo,\n""east"""'),
    "NUL after text": text().replace("Oslo", "Oslo\0"),
    "very long cells": text(";").replace("Zürich", "It's a.b " * 2000).replace("Oslo", "a." * 9000),
    "gzip": gzip.compress(text().encode()),
    "zip": zipped(text()),
} | {name: text().encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_files_numbers(form):
    content = FORMS[form].encode() if isinstance(FORMS[form], str) else FORMS[form]
    table = table_from_bytes(table_to_bytes(read_table(content)))
    encoder, found = prepare(table, Spec(method="kmeans"))
    assert found.names == NAMES[1:]
    assert found.values.tolist() == VALUES
    assert table.frame()["city"][0].strip() == "São Paulo"
    assert encoder.encode(encoder.read(content))[0].tolist() == VALUES


@pytest.mark.parametrize("separator", ",;\t")
def test_a_file_without_a_header_keeps_its_first_row(separator):
    found = features(text(separator, header=False))
    assert found.names == ["column_1", "column_2"]
    assert found.values.tolist() == VALUES


@pytest.mark.parametrize(
    ("content", "names", "values"),
    [
        ("x\n1.5\n2.5\n", ["x"], [[1.5], [2.5]]),
        ("body mass\n1.5\n2.5\n7\n", ["body mass"], [[1.5], [2.5], [7]]),
        ("1.5\n2.5\n", ["column_0"], [[1.5], [2.5]]),
        ("a,b\n1,2", ["a", "b"], [[1, 2]]),
        ("1,5;2,5\n3,5;4,25\n", ["column_0", "column_1"], [[1.5, 2.5], [3.5, 4.25]]),
        ("1,5 2,5\n3,5 4,25\n", ["column_0", "column_1"], [[1.5, 2.5], [3.5, 4.25]]),
        ("  1.5   2\n 13.5  40\n", ["column_0", "column_1"], [[1.5, 2], [13.5, 40]]),
        ("# x y\n1.5 2\n3.5 4\n", ["x", "y"], [[1.5, 2], [3.5, 4]]),
        ("0,1\n0.5,2.5\n1.5,3.5\n", ["0", "1"], [[0.5, 2.5], [1.5, 3.5]]),
        ("0,1\n5,2\n1,3\n", ["column_0", "column_1"], [[0, 1], [5, 2], [1, 3]]),
        ("land,2023,2024\nA,5,6\nB,7,9\n", ["2023", "2024"], [[5, 6], [7, 9]]),
        ("land,2024\nA,5.5\nB,7.5\n", ["2024"], [[5.5], [7.5]]),
        ("land,2024-01,2024-02\nA,5,6\nB,7,9\n", ["2024-01", "2024-02"], [[5, 6], [7, 9]]),
        ("100m,200m\n10.5,21\n11,22.5\n", ["100m", "200m"], [[10.5, 21], [11, 22.5]]),
        ("id,1,2,3\n1,5,6,1\n2,7,9,0\n", ["1", "2", "3"], [[5, 6, 1], [7, 9, 0]]),
        ("a;b\n1,234;0,5\n2,500;1\n", ["a", "b"], [[1.234, 0.5], [2.5, 1]]),
        ("shop name,sales\nShop no 1,5\nShop no 2,7\n", ["sales"], [[5], [7]]),
        ("n,tags\n1,a;b;c\n5,d;e;f\n", ["n"], [[1], [5]]),
        ("x y\nr1 1 2\nr2 3 4\nr3 5 7\n", ["x", "y"], [[1, 2], [3, 4], [5, 7]]),
        ('"x","y"\n"7",1,2\n"2",3,4\n"5",5,7\n', ["x", "y"], [[1, 2], [3, 4], [5, 7]]),
        ("x;y\nAl;1;2\nBo;3;4\nCy;5;7\n", ["x", "y"], [[1, 2], [3, 4], [5, 7]]),
        ("n,tags\n1,a|b|c\n5,d|e|f\n7,a|c|f\n", ["n"], [[1], [5], [7]]),
        ("Films\n\ntags;n\na|b;1\nd|e;5\na|c;7\nb|c;2\n", ["n"], [[1], [5], [7], [2]]),
        ("1,a|b,2\n5,d|e|f,3\n7,c,4\n", ["column_0", "column_2"], [[1, 2], [5, 3], [7, 4]]),
        ('kind "net pay"\nred 3\nblue 5\nred 4\n', ["net pay"], [[3], [5], [4]]),
        ("day x tags\n" + "Mon 1,5 a|b\nTue 2,5 c\n" * 4, ["x"], [[1.5], [2.5]] * 4),
        ("name|n\nLee, Ann|1\nDam, Bo|5\n", ["n"], [[1], [5]]),
        ("name score\nAnn 3\nBob 5\nCy 4\n", ["score"], [[3], [5], [4]]),
        ("v\n$1.1M\n$3bn\n(€5k)\n2.5 million\n", ["v"], [[1.1e6], [3e9], [-5e3], [2.5e6]]),
        ("v;n\n1,5 Mio. €;1\n20 Tsd. €;3\n", ["v", "n"], [[1.5e6, 1], [2e4, 3]]),
        ("views\n950\n12K\n1.2M\n", ["views"], [[950], [12e3], [1.2e6]]),
        ("run\n100m\n200m\n400m\n", ["run"], [[100], [200], [400]]),
        ("5K,10K\n21.5,45\n25,52.5\n", ["5K", "10K"], [[21.5, 45], [25, 52.5]]),
        ('v\n"[1.5, 2]"\n"[3, -4e2]"\n', ["v[0]", "v[1]"], [[1.5, 2], [3, -400]]),
        ('n,v\n1,"[ 1.5\n  2. ]"\n3,[3. 4.]\n', ["n", "v[0]", "v[1]"], [[1, 1.5, 2], [3, 3, 4]]),
        ('n,v\n1,"[1, 2]"\n3,"[3, 4, 5]"\n', ["n"], [[1], [3]]),
        ('n,v\n1,"(0, 10]"\n3,"(10, 20]"\n', ["n"], [[1], [3]]),
        ("a,a,\n1,2,3\n4,5,7\n", ["a", "a_2", "column_2"], [[1, 2, 3], [4, 5, 7]]),
        ("a,b\n$-,$1.50\n$3, $ -  \n", ["a", "b"], [[0, 1.5], [3, 0]]),
        ("a\tb\n1.234\t13.500\n2.500\t4.125\n", ["a", "b"], [[1.234, 13.5], [2.5, 4.125]]),
        ("r,n\naverage,2.5\ngood,2\npoor,3\naverage,2.5\n", ["n"], [[2.5], [2], [3], [2.5]]),
        ("name,n\nAl,1\nBo,2\nMax,3\n", ["n"], [[1], [2], [3]]),
        ("name,n\nAl,900\nBo,800\nMax,3\nTotal,1703\n", ["n"], [[900], [800], [3]]),
        ("a,b\n1,x\x01\n2,y\x01\n", ["a"], [[1], [2]]),
        ("column_0,column_1,c\n7,1,x\n2,5,y\n", ["column_0", "column_1"], [[7, 1], [2, 5]]),
        ("a,b\n(1),(2)\n3,4\n", ["a", "b"], [[-1, -2], [3, 4]]),
        ('a,b\n"12,500",3\n"1,200",4\n', ["a", "b"], [[12500, 3], [1200, 4]]),
        ("a;b\n1.234;0,5\n2.500;1\n", ["a", "b"], [[1234, 0.5], [2500, 1]]),
        ("a;b\n1,234;0.5\n2,500;1\n", ["a", "b"], [[1234, 0.5], [2500, 1]]),
        ("a,b\n1.234,3\n2.500,1\n", ["a", "b"], [[1.234, 3], [2.5, 1]]),
    ],
)
def test_short_and_odd_files(content, names, values):
    found = features(content)
    assert (found.names, found.values.tolist()) == (names, values)


@pytest.mark.parametrize(
    "content",
    [
        "a,b\nNA,NA\n1,2\n3,5\n",
        "a,b\nx,y\n1,2\n3,5\n",
        "?,?\n1,2\n3,5\n",
        "a,b\n-,-\n1,2\n3,-\n",
        "n,a\nx,(blank)\ny,2\nz,5\n",
        "a,b\n1,2\n,\n3,5\n",
        'a\n1\n3\n""\n',
    ],
)
def test_a_row_without_values_is_kept(content):
    usable = features(content).usable
    assert (len(usable), usable.sum()) == (3, 2)


def test_what_follows_the_first_rows_is_read_as_carefully():
    rows = "".join(f"{row % 7};{row % 5}\n" for row in range(500))
    found = features(f"a;b\n{rows}1.234;0,5\noops;2\n")
    np.testing.assert_array_equal(found.values[-2:], [[1234, 0.5], [np.nan, 2]])
    assert "'oops' in row 502 (line 503)" in " ".join(note.message for note in found.notes)


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("a;b\n1.234;3\n2.500;4\n", "1.234"),
        ("a\tb\n1,234\t3\n2,500\t4\n", "1,234"),
        ('a\n"1,234"\n"2,500"\n', "1,234"),
    ],
)
def test_an_ambiguous_number_names_its_line_and_the_option(content, value):
    with pytest.raises(InputError, match=rf"line 2.*'{value}'.*set decimal") as raised:
        features(content)
    assert raised.value.field == "decimal"
    assert {features(content, decimal=mark).values[0, 0] for mark in ".,"} == {1.234, 1234}


def test_one_column_of_decimal_commas_is_not_taken_for_two():
    with pytest.raises(InputError, match=r"line 2: '1,5'.*set delimiter"):
        features("x\n1,5\n2,25\n")
    assert features("x\n1,5\n2,25\n", delimiter=";").values.tolist() == [[1.5], [2.25]]


def test_options_overrule_detection():
    assert features("1,2\n3,4\n5,7\n", header=True).names == ["1", "2"]
    assert len(features("a,b\n3,4\n5,7\n", header=False).usable) == 3
    assert features("růst,b\n1,2\n3,5\n".encode("cp852"), encoding="cp852").names == ["růst", "b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3\n4,5\n", r"row 2 \(line 3\) has 1 value,"),
        ("a,b\n1,2\n3,4,5\n6,7\n", r"row 2 \(line 3\) has 3 values"),
        ("a,b\n1,2,3\n4,5,6\n", r"row 1 \(line 2\) has 3 values"),
        ("a,b\n1,5,3\n4,25,6\n7,5,2\n", r"row 1 \(line 2\) has 3 values"),
        ("a,b,c\n1,2\n4,5\n", r"row 1 \(line 2\) has 2 values"),
        ("a,b,c\n" + "1,2,3\n" * 200 + "4,5", r"row 201 \(line 202\) has 2 values"),
        ("a,b,c\n" + "x,2,3\n" * 200 + "x", r"row 201 \(line 202\) has 1 value"),
        ('a,b\n1,2\n"3,4\n5,6\n', "quote left open"),
        ('a,b\n1,x\n2,y\n3,"z\n5,x\n6,y\n', "quote left open"),
        ("a,b\n1,2\n3,-inf\n", r"row 2 \(line 3\), column 'b': infinity"),
        ("a,b\n1,2\n3,1e999\n", "infinity"),
        ("1\n2,3,4\n5,6,7\n", r"row 1 \(line 1\) has 1 value"),
        ("", "empty"),
        ("\n \n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n,\n", "no rows"),
        ("name\nAnn Lee\nBo van Dam\n", "no column holds numbers"),
    ],
)
def test_bad_files_are_refused_with_the_place(content, message):
    with pytest.raises(InputError, match=message):
        features(content)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("ab \n\",;'=é", max_size=8), min_size=3, max_size=8), st.sampled_from(",;\t"))
def test_any_text_beside_numbers_leaves_them_alone(words, separator):
    values = np.random.default_rng(len(words)).normal(size=(len(words), 2)).tolist()
    stream = io.StringIO()
    rows = [["x", "note", "y"], *([x, word, y] for (x, y), word in zip(values, words, strict=True))]
    csv.writer(stream, delimiter=separator).writerows(rows)
    assert features(stream.getvalue(), columns=["x", "y"]).values.tolist() == values


@pytest.mark.parametrize(("last", "n_rows"), [("27,39", 6), ("27,5", 7), (",39", 6), (",38", 7)])
def test_a_last_row_of_bare_sums_is_not_data(last, n_rows):
    assert len(features(f"a,b\n3,7\n1,9\n4,2\n8,8\n5,4\n6,9\n{last}\n").usable) == n_rows


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1250", "Jméno;Věk;Příjem"),
        ("cp1251", "Клиент;Возраст;Доход"),
        ("cp1252", "cliente;Quantità;Età"),
        ("cp1254", "Müşteri;Yaş;Değer"),
        ("cp1255", "לקוח;גיל;הכנסה"),
        ("cp1256", "العميل;العمر;الدخل"),
        ("cp950", "客戶;年齡;收入"),
    ],
)
def test_a_code_page_is_known_from_the_header_alone(encoding, header):
    assert read_table((header + "\n1;2,5;3" * 20).encode(encoding)).names == header.split(";")


@pytest.mark.parametrize("names", [["1", "2", "3"], [f"{400 + 1.7 * step:.1f}" for step in range(9)]])
def test_numbers_that_name_the_columns_are_not_data(names):
    values = np.random.default_rng(0).random((20, len(names))).round(4).tolist()
    found = features("\n".join(",".join(map(str, row)) for row in [names, *values]))
    assert (found.names, found.values.tolist()) == (names, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["3 - Fine", "1 - Poor", "5 - Great"],
        ["3 - Fine", "1 - Very poor", "4. Good"],
        ["Room 12", "Room 7", "Hall 2"],
        ["18 - 24", "25 - 34", "35 - 44"],
    ],
)
@pytest.mark.parametrize("heading", ["answer", "How was it"])
def test_one_column_of_labels_is_not_split_at_its_spaces(heading, cells):
    table = read_table("\n".join([heading, *cells * 5]).encode())
    assert table.frame().to_dict(as_series=False) == {heading: cells * 5}


def test_a_colon_is_a_gap_and_seconds_among_minutes_are_no_flag():
    found = features("a\tb\n: \t5 min\n12 b\t7 min\n: c\t9 min\n14 s\t30 s\n15\t2 min\n")
    np.testing.assert_array_equal(found.values.T, [[np.nan, 12, np.nan, 14, 15], [5, 7, 9, np.nan, 2]])


@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
@pytest.mark.parametrize("last", ["", "  ", ",", ",,", ",,,,"])
def test_an_empty_last_row_changes_nothing(last, end):
    content = "name,a,b\nAl,1.5,2\nBo,3.5,4\n"
    assert read_table((content + last + end).encode()).frame().equals(read_table(content.encode()).frame())
