"""An encoder takes later rows in any shape that is clear."""

import numpy as np
import pytest

from autok import InputError, Spec
from autok.tables import Encoder, as_table, export_rows, prepare, read_table

TRAINING = "id;kind;income;größe\n1;a;1.500;1,5\n2;b;2.500;2,5\n3;a;900;4,5\n".encode("cp1252")


def fitted(content=TRAINING, **fields):
    spec = Spec(method="kmeans", **fields)
    return Encoder.model_validate_json(prepare(read_table(content, spec), spec)[0].model_dump_json())


@pytest.mark.parametrize(
    "rows",
    [
        [{"größe": 1.25, "extra": "x", "income": 1200}],
        [{"Größe": "1,25", "INCOME": "1.200"}],
        [[9, "z", 1200, 1.25]],
        [[1200, 1.25]],
        np.array([[1200, 1.25]]),
        "größe;income\n1,250;1.200\n".encode("cp1252"),
        "income,größe\n1200,1.250\n".encode(),
        b"9;z;1.200;1,250",
        b"1.200;1,250\n",
    ],
)
def test_one_row(rows):
    encoder = fitted()
    table = encoder.read(rows) if isinstance(rows, bytes) else as_table(rows)
    assert encoder.encode(table)[0].tolist() == [[1200, 1.25]]


def test_gaps_stay_gaps_and_an_empty_row_is_not_usable():
    rows = [{"income": "oops", "größe": 1}, {"income": None}, {"income": 2, "größe": 3}]
    values, usable, incomplete = fitted().encode(as_table(rows))
    np.testing.assert_array_equal(values, [[np.nan, 1], [2, 3]])
    assert (usable.tolist(), incomplete.tolist()) == ([True, False, True], [True, False])


@pytest.mark.parametrize("copies", [1, 400])
def test_an_unseen_category_is_like_no_level(copies):
    rows = [{"kind": kind, "income": 1} for kind in (" b", "new", None)] * copies
    encoder = fitted(columns=["kind", "income"])
    values = encoder.encode(as_table(rows))[0]
    np.testing.assert_array_equal(values, [[1, 1], [2, 1], [np.nan, 1]] * copies)
    cells = [[0, 1, 1], [0, 0, 1], [np.nan, np.nan, 1]]
    np.testing.assert_array_equal(encoder.layout.expand(values), cells * copies)


def test_levels_match_across_formats():
    encoder = fitted(b"zip,member\n10001,TRUE\n10001,FALSE\n94103,TRUE\n94103,TRUE\n")
    assert encoder.encode(as_table([{"zip": 94103.0, "member": False}]))[0].tolist() == [[1, 0]]


def test_options_given_in_training_are_remembered():
    content = b"1;2\n1.500;3\n2.500;4\n"
    encoder = fitted(content, header=True, decimal=",")
    assert encoder.encode(encoder.read(content))[0].tolist() == [[1500, 3], [2500, 4]]


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match=r"'income' is missing. Did you mean 'incomes'") as raised:
        fitted().encode(as_table([{"größe": 1, "incomes": 2}]))
    assert raised.value.column == "income"


def test_a_bare_row_of_another_width_is_refused():
    with pytest.raises(InputError, match="3 columns, but the model takes 2 or 4"):
        fitted().encode(as_table([[1, 2, 3]]))


def test_an_encoder_holds_no_number_of_the_training_rows():
    first, second = np.random.default_rng(0).lognormal(size=(2, 200, 2))
    first[0, 0] = np.nan
    assert (
        prepare(as_table(first), Spec())[0].model_dump() == prepare(as_table(second), Spec())[0].model_dump()
    )


def test_labelled_rows_are_taken_back_with_the_users_own_distance():
    table = read_table(b"distance,x\n5,1\n7,2\n")
    encoder = prepare(table, Spec())[0]
    labelled = b"".join(export_rows(table, np.array([0, 1]), np.array([0.1, 0.2])))
    assert encoder.encode(encoder.read(labelled))[0].tolist() == [[5, 1], [7, 2]]


def test_scored_rows_are_taken_back_with_the_users_own_confidence():
    table = read_table(b"distance,confidence\n5,1\n7,2\n")
    encoder, figures = prepare(table, Spec())[0], np.array([0.1, 0.2])
    scored = b"".join(export_rows(table, np.array([0, 1]), figures, "csv", figures))
    assert encoder.encode(encoder.read(scored))[0].tolist() == [[5, 1], [7, 2]]


def test_a_first_array_of_names_is_a_header():
    rows = [["größe", "income"], [1.25, 1200], [2, 900]]
    assert fitted().encode(as_table(rows))[0].tolist() == [[1200, 1.25], [900, 2]]
    assert as_table([["Bo", "unknown"], ["Al", 1], ["Cy", 2]]).n_rows == 3


def test_a_decimal_mark_given_for_json_is_kept():
    encoder, table = fitted(b'[{"a": 1.5}, {"a": 2.5}]'), read_table(b'[{"a": "1.200"}]', Spec(decimal=","))
    assert encoder.encode(table)[0].tolist() == [[1200]]


def test_a_file_with_no_point_in_it_passes_on_its_decimal_comma():
    encoder = fitted(b"a;b\n1;1,5\n7;2,5\n3;4,5\n")
    assert encoder.encode(encoder.read(b"a;b\n1,250;1,250\n"))[0].tolist() == [[1.25, 1.25]]
