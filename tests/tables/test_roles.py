"""What each column is taken for, and which are clustered."""

import numpy as np
import polars as pl
import pytest

from autok import InputError, Spec
from autok.tables import as_table, category_columns, prepare, preview, read_table

N = 200
RANDOM = np.random.default_rng(0)
MEASURED = RANDOM.normal(size=N)


def some(values):
    return [values[place] for place in RANDOM.integers(0, len(values), N)]


def distinct(low, high):
    return (low + RANDOM.choice(high - low, N, replace=False)).tolist()


CASES = [
    ("CustomerID", some(range(50)), "id"),
    ("user_id", [f"u{row % 9}" for row in range(N)], "id"),
    ("n", list(range(N)), "id"),
    ("n", list(range(5001, 5001 + N)), "id"),
    ("n", distinct(0, N + 20), "id"),
    ("Account No.", distinct(10**5, 10**6), "id"),
    ("ref", [f"{value:06}" for value in distinct(0, 10**5)], "id"),
    ("ref", [f"A-{row}" for row in range(N)], "id"),
    ("phone", distinct(10**9, 2 * 10**9), "id"),
    ("Kundennummer", some(range(10**4, 10**5)), "id"),
    ("Код клиента", some(range(10**4)), "id"),
    ("studentid", some(range(10**4)), "id"),
    ("Account Number", some(range(5000, 5040)), "id"),
    ("order number", some(range(1, 9)), "number"),
    ("Unnamed: 0", some(range(900)), "id"),
    ("pan", distinct(4 * 10**15, 5 * 10**15), "id"),
    ("worth", (RANDOM.choice([3e11, 8e11], N) + MEASURED * 2e10).astype(int).tolist(), "number"),
    ("assets", distinct(10**11, 10**12), "number"),
    ("holder", distinct(10**11, 10**12), "id"),
    ("seat", [f"{1 + row % 30}{'ABCDEF'[row % 6]}" for row in range(N)], "category"),
    ("class", some(["5 a", "5 b", "5 c", "6 a", "6 b", "6 c"]), "category"),
    ("term", some(["3M", "6M", "12M"]), "category"),
    ("followers", [f"{value}K" for value in distinct(1, 999)], "number"),
    ("reach", [f"+{value}" for value in distinct(10**10, 2 * 10**10)], "id"),
    ("Telefon", distinct(10**9, 2 * 10**9), "id"),
    ("response time ms", distinct(21_000, 54_000), "number"),
    ("red blood cell", distinct(4 * 10**6, 6 * 10**6), "number"),
    ("days", list(range(10, 10 + N)), "number"),
    ("Bestelldatum", some(range(44_000, 45_000)), "date"),
    ("last_login", distinct(16 * 10**8, 17 * 10**8), "date"),
    ("month", some(range(202301, 202313)), "date"),
    ("zip", distinct(10**4, 10**5), "id"),
    ("zip", some([10001, 94103, 60601]), "category"),
    ("population", sorted(distinct(1000, 10**6)), "number"),
    ("visits", distinct(0, 1000), "number"),
    ("depth", (np.arange(N) / 10).tolist(), "number"),
    ("score", list(range(N)), "number"),
    ("paid", distinct(0, 10**5), "number"),
    ("acid", MEASURED.tolist(), "number"),
    ("phone calls", some(range(9)), "number"),
    ("lines of code", distinct(0, 10**5), "number"),
    ("year", some([2007, 2008, 2009]), "number"),
    ("flag", some([0, 1]), "number"),
    ("x", ["oops", "?", *map(str, MEASURED[2:])], "number"),
    ("x", ["unknown" if row % 5 < 2 else str(value) for row, value in enumerate(MEASURED)], "number"),
    ("member", some([True, False]), "category"),
    ("member", some(["yes", "no", None]), "category"),
    ("size", some(["S", "M", "L", "40"]), "category"),
    ("day", [f"{1 + row % 28}.{1 + row % 12}.2024" for row in range(N)], "date"),
    ("day", [f"2024-01-{1 + row % 28:02}T10:00:00Z" for row in range(N)], "date"),
    ("day", [f"Mar {1 + row % 28}, 2024" for row in range(N)], "date"),
    ("day", [20240101 + row % 28 for row in range(N)], "date"),
    ("created_at", distinct(16 * 10**8, 17 * 10**8), "date"),
    ("remark", [f"said thing {row} loudly" for row in range(N)], "text"),
    ("remark", [f"said thing {row}" if row % 3 == 0 else "no comment" for row in range(N)], "text"),
    ("city", [f"village {row}" if row % 10 == 0 else "ab"[row % 2] for row in range(N)], "category"),
    ("Customer Name", [f"person {row % 20}" for row in range(N)], "id"),
    ("product name", [f"product {row % 20}" for row in range(N)], "category"),
    ("q1", some(["Agree", "Neutral", "Disagree"]), "ordered"),
    ("x", [7] * N, "constant"),
    ("x", ["a"] * N, "constant"),
    ("x", [None] * N, "empty"),
    ("x", [value if row % 4 == 0 else None for row, value in enumerate(MEASURED.tolist())], "sparse"),
]


@pytest.mark.parametrize(("name", "values", "role"), CASES, ids=[f"{case[0]}-{case[2]}" for case in CASES])
def test_a_role_holds_in_any_format_and_row_order(name, values, role):
    frame = pl.DataFrame({name: values, "measured": MEASURED})
    shuffled = frame.sample(fraction=1, shuffle=True, seed=1)
    for table in (as_table(frame), as_table(shuffled.to_dicts()), read_table(shuffled.write_csv().encode())):
        assert preview(table).columns[0].role == role
        features = prepare(table, Spec(method="kmeans"))[1]
        assert (name in features.names) == (role == "number")
        assert role == "number" or [note.code for note in features.notes] == [f"{role}_column"]


def test_long_numbers_are_ids_only_when_they_dwarf_the_rest():
    serials, small = distinct(10**6, 10**7), some(range(10))
    assert preview(as_table(list(zip(serials, small, strict=True)))).columns[0].role == "id"
    assert preview(as_table(list(zip(serials, serials[::-1], strict=True)))).columns[0].role == "number"


def test_a_guess_never_leaves_nothing_to_cluster():
    assert prepare(as_table([[row] for row in range(N)]), Spec())[1].values.shape == (N, 1)
    assert prepare(as_table([[1, 2]] * 5), Spec())[1].values.shape == (5, 2)


def test_an_earlier_result_is_not_clustered_again():
    table = as_table({"x": MEASURED, "cluster": some([0, 1]), "distance": abs(MEASURED)})
    assert prepare(table, Spec())[1].names == ["x"]


TABLE = as_table(
    {"id": [1, 2, 3, 4], "x": [1.0, None, 3.0, 8.0], "kind": ["b", "a", "NA", "b"], "0": [2, 0, 1, 1]}
)


def test_categories_describe_unless_they_are_named_or_alone():
    encoder, features = prepare(TABLE, Spec(method="kmeans"))
    assert features.names == ["x", "0"]
    assert category_columns(TABLE, encoder)["kind"].to_list() == ["b", "a", None, "b"]
    features = prepare(TABLE, Spec(columns=["kind", "x"]))[1]
    assert features.names == ["kind=a", "kind=b", "x"]
    assert features.layout.levels == (2, 0)
    np.testing.assert_array_equal(features.values, [[1, 1], [0, np.nan], [np.nan, 3], [1, 8]])
    assert prepare(TABLE, Spec(exclude=["x", "0"]))[1].usable.tolist() == [True, True, False, True]


def test_names_and_values_that_few_rows_share_are_no_categories():
    names = pl.Series([f"person {row}" for row in range(900)], dtype=pl.Categorical)
    table = as_table(pl.DataFrame({"who": names, "street": [f"road {row % 300}" for row in range(900)]}))
    assert [column.role for column in preview(table).columns] == ["text", "id"]


def test_an_encoder_holds_no_value_that_is_one_rows_own_among_many():
    people = [f"person {row}" for row in range(N)]
    table = as_table({"who": people, "job": ["clerk"] * (N - 20) + people[:20], "x": MEASURED})
    encoder, features = prepare(table, Spec(columns=["who", "job", "x"]))
    assert features.names == ["who=(rare)", "job=clerk", "x"]
    assert "person" not in encoder.model_dump_json()


def test_categories_share_one_note():
    table = as_table({f"q{number}": some(["yes", "no"]) for number in range(20)})
    (note,) = prepare(table, Spec())[1].notes
    assert note.code == "category_encoded"
    assert note.message.endswith("'q8' and 11 more.")


def test_a_categorys_levels_are_bounded():
    table = as_table({"word": [f"w{row % 3000}" for row in range(4000)]})
    features = prepare(table, Spec(roles={"word": "category"}))[1]
    assert features.values.shape == (4000, 1)
    indicators = features.layout.expand(features.values)
    assert (indicators.shape, indicators.sum()) == ((4000, 50), 100)


@pytest.mark.parametrize(
    ("columns", "names"),
    [([1], ["x"]), (["1"], ["x"]), (["0"], ["0"]), (["x,id"], ["x", "id"]), (["x", 1], ["x"])],
)
def test_columns_are_named_or_numbered(columns, names):
    assert prepare(TABLE, Spec(columns=columns))[1].names == names


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"columns": ["Kinds"]}, "Did you mean 'kind'"),
        ({"exclude": [4]}, "from 0 to 3"),
        ({"exclude": [0, 1, 2, 3]}, "no column is left"),
        ({"weight": "nope"}, "no column 'nope'"),
        ({"weight": "x"}, "row 2, column 'x'"),
        ({"weight": "kind"}, "does not hold numbers"),
    ],
)
def test_a_wrong_choice_names_its_field(fields, message):
    with pytest.raises(InputError, match=message) as raised:
        prepare(TABLE, Spec(**fields))
    assert raised.value.field in fields


def test_a_weight_is_not_clustered():
    features = prepare(TABLE, Spec(method="kmeans", weight="0"))[1]
    assert (features.names, features.weights.tolist()) == (["x"], [2, 1, 1])


def test_notes_are_bounded():
    wide = RANDOM.normal(size=(5, 500))
    wide[0, 1:] = np.nan
    assert len(prepare(as_table(wide), Spec())[1].notes) == 11


@pytest.mark.parametrize("index", [[0, 1, 2], [17, 3, 941]])
def test_the_index_of_a_saved_frame_is_not_clustered(index):
    content = ",x\n" + "".join(f"{row},{row % 5}.5\n" for row in index)
    assert prepare(read_table(content.encode()), Spec())[1].names == ["x"]


def test_long_columns_of_text_have_the_roles_of_short_ones():
    rows = np.arange(30_000)
    table = as_table(
        {
            "email": [f"user{row}@example.org" if row % 50 else None for row in rows],
            "kind": ["ab"[row % 2] for row in rows],
            "day": [f"{2000 + row % 23}-{1 + row % 12}-{1 + row % 29}" for row in rows],
            "rare": [str(row) if row % 100 == 0 else "unknown" for row in rows],
            "mass": [f"{row % 97} kg" for row in rows],
        }
    )
    columns = preview(table).columns
    assert [column.role for column in columns] == ["id", "category", "date", "sparse", "number"]
    assert columns[0].missing == 600
