"""Codes such as -999 and fill values such as 1e20 are missing, and true values never are."""

import numpy as np
import pytest

from autok import AutoCluster, InputError, Spec
from autok.tables import Encoder, as_table, prepare, preview, read_table

RANDOM = np.random.default_rng(0)
AGES = RANDOM.integers(18, 90, 300).astype(float)
NORMAL = RANDOM.normal(size=300)
AMOUNTS = RANDOM.lognormal(5, 1.5, 300).round()


def clustered(column, name="x", **fields):
    return prepare(as_table({name: column, "other": np.resize(NORMAL, len(column))}), Spec(**fields))


@pytest.mark.parametrize(
    ("true", "codes"),
    [
        (AGES, [999]),
        (AGES, [-99] * 30),
        (AGES, [997, 998, 999, -999]),
        (AGES + 1930, [9999] * 5),
        (AGES % 5, [98, 99, 99]),
        (AMOUNTS, [-999]),
        (AMOUNTS, [9999999] * 3),
        (NORMAL * 10, [-99.9, -9999]),
        (NORMAL, [1e20]),
        (NORMAL, [9.96921e36, -3.4e38, -999] * 10),
    ],
)
def test_codes_are_gaps_in_training_and_in_new_rows(true, codes):
    encoder, features = clustered(np.append(true, codes))
    np.testing.assert_array_equal(features.values[:, 0], np.append(true, [np.nan] * len(codes)))
    note = features.notes[0]
    assert (note.code, note.column) == ("missing_code", "x")
    assert all(f"{code:.7g}" in note.message for code in codes)
    loaded = Encoder.model_validate_json(encoder.model_dump_json())
    values = loaded.encode(as_table(np.array([[codes[0], 1], [true[0], 1]])))[0]
    np.testing.assert_array_equal(values[:, 0], [np.nan, true[0]])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", np.append(RANDOM.uniform(100, 700, 300), [999] * 20)),
        ("x", [99, 149, 199, 999] * 20),
        ("price", np.append(AGES, [999] * 20)),
        ("price", np.append(AGES, [99, -99] * 5)),
        ("x", np.append(AMOUNTS[AMOUNTS < 9999], 9999)),
        ("x", np.append(NORMAL, [995, 996, 997, 998, 999])),
        ("x", np.append(NORMAL, 1e20 * RANDOM.uniform(1, 2, 20))),
        ("x", np.append(NORMAL * 300, -999)),
        ("x", np.append(AGES + 5000, [0] * 20)),
        ("x", np.append(AGES, 777)),
        ("x", [0, 999] * 20),
        ("x", 10 ** RANDOM.uniform(0, 30, 300)),
        ("x", [1, 2, 3, 999]),
    ],
)
def test_true_values_are_kept(name, values):
    features = clustered(np.array(values, float), name)[1]
    assert (features.values[:, 0].tolist(), features.notes) == (list(values), [])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("order", "CF")
def test_a_long_array_loses_its_codes_in_a_copy(dtype, order):
    array = np.array(RANDOM.normal(size=(200_001, 3)), dtype, order=order)
    array[-1, 0], array[7, 2] = -999.9, 9.96921e36
    values = prepare(as_table(array), Spec())[1].values
    assert np.argwhere(np.isnan(values)).tolist() == [[7, 2], [200_000, 0]]
    assert not np.isnan(array).any()


def test_codes_make_no_clusters_and_the_model_holds_no_fill_value():
    rows = RANDOM.normal(size=(300, 3)) + 10 * (np.arange(300) // 100)[:, None]
    rows[::15, 1], rows[4] = -999, 4.111222333e20
    fitted = AutoCluster(method="kmeans").fit(rows)
    assert sorted(np.bincount(fitted.labels_[fitted.labels_ >= 0])) == [99, 100, 100]
    assert fitted.predict(rows).tolist() == fitted.labels_.tolist()
    assert "4.111222" not in fitted.model_.model_dump_json()


def test_a_weight_and_a_column_read_literally_keep_their_values():
    column = np.append(AGES, 9999)
    assert clustered(column, weight="x")[1].weights[-1] == 9999
    assert clustered(column, missing_codes=False)[1].values[-1, 0] == 9999


def test_the_preview_counts_codes_and_infinity_is_still_refused():
    content = "x\n" + "".join(f"{value}\n" for value in [*AGES, -999, 1e20])
    column = preview(table := read_table(content.encode())).columns[0]
    assert (column.missing, "-999 and 1e+20" in column.reason) == (2, True)
    with pytest.raises(InputError, match="infinity"):
        prepare(table, Spec())[0].encode(as_table([[np.inf]]))
