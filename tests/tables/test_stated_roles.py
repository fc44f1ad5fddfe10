"""`roles` overrules how columns are read."""

import numpy as np
import pytest

from autok import AutoCluster, InputError, Spec
from autok.tables import as_table, prepare, read_table

TABLE = read_table(
    b"id,channel,score,size,age,day\n"
    + b"1,1,5,big,Under 18,2024-01-01\n2,2,n/r,odd,65+,2024-01-02\n3,1,n/r,big,18-24,2024-01-03\n"
    + b"4,2,n/r,odd,18-24,2024-01-04\n"
)


def features(table=TABLE, **fields):
    return prepare(table, Spec.parse({"method": "kmeans"} | fields))[1]


def test_a_role_decides_how_a_column_is_read_and_the_usual_choice_follows():
    assert features().names == ["channel"]
    found = features(roles={"id": "number", "score": "number", "channel": "category"})
    assert found.names == ["id", "score"]
    np.testing.assert_array_equal(found.values[:2], [[1, 5], [2, np.nan]])
    assert features(roles={"channel": "category"}).names[:2] == ["channel=1", "channel=2"]


@pytest.mark.parametrize("role", ["id", "date"])
def test_some_roles_leave_a_column_out(role):
    found = features(roles={"id": "number", "channel": role})
    assert found.names == ["id"]
    assert (found.notes[0].code, found.notes[0].column) == (f"{role}_column", "channel")


def test_a_column_of_an_array_can_be_a_category():
    array = np.array([[0.5, 7], [0.7, 30], [0.1, 7], [0.9, np.nan]])
    model = AutoCluster(method="kmeans", k=2, roles={1: "category"}, columns=[0, 1]).fit(array)
    assert model.result_.columns == ["column_0", "column_1=30", "column_1=7"]
    encoded = model.model_.encoder.encode(as_table(np.array([[1, 7], [2, 8]])))[0]
    assert encoded.tolist() == [[1, 1], [2, 2]]
    assert features(as_table(array), roles={1: "category"}).names == ["column_0"]


def test_any_numbers_in_the_answers_give_a_stated_order():
    found = features(roles={"age": "ordered"}, columns=["age"])
    assert found.scales == {0: ["Under 18", "18-24", "65+"]}
    assert found.values.ravel().tolist() == [1, 3, 2, 2]


def test_numbers_made_ordered_keep_unused_points_and_lose_their_codes():
    encoder, found = prepare(as_table({"q": [0, 1, 4] * 4 + [-999]}), Spec(roles={"q": "ordered"}))
    assert found.scales == {0: ["0", "1", "2", "3", "4"]}
    assert found.values[:3].ravel().tolist() == [1, 2, 5]
    values, usable, _ = encoder.encode(as_table({"q": [3, -999, None]}))
    assert (values.tolist(), usable.tolist()) == ([[4]], [True, False, False])


@pytest.mark.parametrize(
    "roles",
    [
        {"a,b: c": "id", 2: "number"},
        "a,b: c=id,2:number",
        ["a,b: c:id", "2=number"],
        ['{"a,b: c": "id", "2": "number"}'],
    ],
)
def test_roles_may_be_written_as_text(roles):
    assert Spec.parse({"roles": roles}).roles == {"a,b: c": "id", "2": "number"}


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"chanel": "id"}, "no column 'chanel'. Did you mean 'channel'"),
        ({9: "id"}, "from 0 to 5"),
        ({"size": "colour"}, "'size' cannot be 'colour'. The roles are number, category, ordered"),
        ({"size": ["a"]}, "The roles are"),
        ("size", "write column=role"),
        (3, "dictionary"),
        ("size=id,size=text", "two roles"),
        ({"size": "id", 3: "text"}, "'size' is given two roles"),
        ({"size": "number"}, "'size' cannot be a number"),
        ({"day": "number"}, "'day' cannot be a number"),
        ({"size": "ordered"}, "order is not known"),
    ],
)
def test_a_wrong_role_is_explained(roles, message):
    with pytest.raises(InputError, match=message) as raised:
        features(roles=roles)
    assert raised.value.field == "roles"


def test_a_column_cannot_be_both_named_and_left_out():
    with pytest.raises(InputError, match="'size' cannot be clustered, because roles gives it the role id"):
        features(roles={"size": "id"}, columns=["size"])


def test_a_measurement_has_too_many_values_to_be_ordered():
    with pytest.raises(InputError, match="80 different values"):
        features(as_table(np.arange(80.0)), roles={0: "ordered"})
