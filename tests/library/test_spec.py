"""What a spec refuses without seeing the data."""

import pytest

from autok import InputError, Spec


@pytest.mark.parametrize(
    ("fields", "field"),
    [({"method": "tlbo", "population": 10_000, "k_max": 1000}, "population"), ({"k": True}, "k")],
)
def test_a_refusal_names_its_field(fields, field):
    with pytest.raises(InputError, match=field) as raised:
        Spec.parse(fields)
    assert raised.value.field == field


def test_a_sheet_may_be_given_by_position():
    assert Spec.parse({"sheet": 1}).sheet == "1"
