"""Each kind of column has its own encoding, saved under its `kind`."""

import json

import pytest

from autok import AutoCluster, InputError, Model, Spec
from autok.tables import as_table, export_rows, prepare, read_table

CONTENT = b"plan;spend\nbasic;1,5\nbasic;2,5\npro;30,5\npro;31,5\n"


def fitted_model():
    return AutoCluster(method="kmeans", k=2, columns=["spend", "plan"]).fit(read_table(CONTENT)).model_


def test_a_model_holds_an_encoding_for_each_column_in_the_order_named():
    saved = json.loads(fitted_model().model_dump_json())
    assert saved["format_version"] == 2
    assert saved["encoder"]["columns"] == [
        {"kind": "number", "positions": [1], "decimal": ",", "missing_codes": [], "fill_bound": None},
        {"kind": "category", "positions": [0], "levels": ["basic", "pro"], "n_levels": 2},
    ]


def test_version_1_keeps_its_decimal_commas_levels_and_fills():
    model = fitted_model()
    saved = json.loads(model.model_dump_json()) | {"format_version": 1}
    del saved["encoder"]["columns"]
    saved["encoder"] |= {"positions": [1, 0], "levels": {"0": ["basic", "pro"]}, "decimal_commas": [1]}
    saved["encoder"]["fills"] = [16.5, 0, 0]
    encoder = Model.model_validate(saved).encoder
    values = encoder.encode(encoder.read(b"plan;spend\npro;1.200\nbasic;\n;3\n"))[0]
    assert encoder.layout.expand(values).tolist() == [[1200, 0, 1], [16.5, 1, 0], [3, 0, 0]]


@pytest.mark.parametrize(
    ("version", "column"),
    [
        (1, {"kind": "number", "positions": [1]}),
        (2, {"kind": "unknown", "positions": [1]}),
        (2, {"kind": "number", "positions": [2]}),
        (2, {"kind": "number", "positions": [0, 1]}),
    ],
)
def test_a_damaged_encoding_is_refused(version, column, tmp_path):
    saved = json.loads(fitted_model().model_dump_json()) | {"format_version": version}
    saved["encoder"]["columns"][0] = column
    (tmp_path / "model.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="not a model"):
        Model.load(tmp_path / "model.json")


@pytest.mark.parametrize("row", [[1, 2], [1.5, 2.0], [1, 2.5], [2**53 + 1, 0.5], [2**70, 1]])
def test_rows_of_numbers_are_encoded_and_exported_as_given(row):
    table = as_table([row])
    encoder = prepare(as_table([[0.5, 1.5], [2.5, 3.5]]), Spec())[0]
    assert encoder.encode(table)[0].tolist() == [list(map(float, row))]
    exported = b"".join(export_rows(table, [0], [0.0])).decode().splitlines()[1]
    assert exported == f"{row[0]},{row[1]},0,0.0"
