"""Ordered answers are known by their words or their type, and become positions on their scale."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from autok import Spec
from autok.tables import (
    Encoder,
    as_table,
    category_columns,
    prepare,
    preview,
    read_table,
    table_from_bytes,
    table_to_bytes,
)

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
SCALES = [
    AGREEMENT,
    ["DISAGREE_STRONGLY", "DISAGREE_A_LITTLE", "AGREE_A_LITTLE", "AGREE_STRONGLY"],
    ["Never", "Rarely", "Sometimes", "Often", "Always"],
    ["never", "monthly", "weekly", "daily"],
    ["Very dissatisfied", "Somewhat dissatisfied", "Neutral", "Somewhat satisfied", "Very satisfied"],
    ["Not at all likely", "Not very likely", "Somewhat likely", "Very likely", "Extremely likely"],
    ["Not important", "Slightly important", "Moderately important", "Important", "Very important"],
    ["Poor", "Fair", "Good", "Very good", "Excellent"],
    ["low", "medium", "high"],
    ["None", "Mild", "Moderate", "Severe"],
    ["Too Little", "About Right", "Too Much"],
    ["1 - Poor", "2 - So-so", "3 - Fine", "4 - Superb"],
    ["1 (Cold)", *map(str, range(2, 10)), "10 (Hot)"],
]


@pytest.mark.parametrize("copies", [1, 400])
@pytest.mark.parametrize("words", SCALES, ids=lambda words: words[0])
def test_answers_become_their_positions_in_any_row_order(words, copies):
    drawn = np.random.default_rng(0).permutation(len(words) * copies) % len(words)
    content = pl.DataFrame({"q": [words[at] for at in drawn]}).write_csv().encode()
    features = prepare(read_table(content, Spec(header=True, delimiter=",")), Spec())[1]
    assert (features.names, features.scales, features.layout.levels) == (["q"], {0: words}, (0,))
    assert features.values.ravel().tolist() == (drawn + 1).tolist()


@pytest.mark.parametrize(
    "words",
    [
        ["1 - Sales", "2 - Marketing", "3 - Legal"],
        ["yes", "no", "don't know"],
        ["positive", "negative"],
        ["low", "medium", "high", "purple"],
        ["S", "M", "D"],
    ],
)
def test_other_words_stay_categories(words):
    assert preview(as_table({"q": words * 10})).columns[0].role == "category"


def test_spellings_are_one_answer_and_not_knowing_is_missing():
    answers = ["Low", "Low", " LOW", "Medium", "High", "Don\u2019t know", "Prefer not to say", None]
    table = as_table({"q": answers})
    features = prepare(table, Spec())[1]
    assert features.scales == {0: ["Low", "Medium", "High"]}
    assert features.values.ravel().tolist() == [1, 1, 1, 2, 3]
    assert preview(table).columns[0].missing == 3


def test_new_rows_may_give_answers_that_training_lacked():
    trained = prepare(as_table({"q": AGREEMENT[:2] + AGREEMENT[3:]}), Spec())[0]
    encoder = Encoder.model_validate_json(trained.model_dump_json())
    values, usable, _ = encoder.encode(as_table({"q": ["agree", "Neutral", "Totally agree", "blue"]}))
    assert (values.ravel().tolist(), usable.tolist()) == ([3, 2.5, 4], [True, True, True, False])


def test_they_are_chosen_when_a_category_would_be_and_always_describe():
    table = as_table({"kind": list("ababa"), "x": [1.5, 2, 3, 4, 5], "q": AGREEMENT})
    encoder, features = prepare(table, Spec(method="kmeans"))
    assert features.names == ["x"]
    assert category_columns(table, encoder)["q"].to_list() == AGREEMENT
    encoder, features = prepare(table, Spec(method="kmeans", exclude=["x"]))
    assert (features.names, features.scales) == (["kind=a", "kind=b", "q"], {2: AGREEMENT})
    assert encoder.categories == [0, 2]


GRADES = ["tin", "bronze", "silver", "gold"]
HELD = ["gold", "tin", None, "silver", "gold"]
PANDAS = pd.DataFrame({"q": pd.Categorical(HELD, GRADES, ordered=True)})
POLARS = pl.DataFrame({"q": pl.Series(HELD, dtype=pl.Enum(GRADES))})


def uploaded(write, **options):
    write(stream := io.BytesIO(), **options)
    return read_table(stream.getvalue())


TYPED = {
    "pandas": lambda: as_table(PANDAS),
    "polars": lambda: as_table(POLARS),
    "arrow": lambda: as_table(pa.table(PANDAS)),
    "parquet": lambda: uploaded(PANDAS.to_parquet, row_group_size=2),
    "feather": lambda: uploaded(PANDAS.to_feather),
    "parquet by polars": lambda: uploaded(POLARS.write_parquet),
    "arrow by polars": lambda: uploaded(POLARS.write_ipc),
}


@pytest.mark.parametrize("source", TYPED)
def test_an_ordered_type_keeps_its_order_through_files_and_storage(source):
    table = TYPED[source]()
    for same in (table, table_from_bytes(table_to_bytes(table))):
        features = prepare(same, Spec())[1]
        assert (features.scales, features.values.ravel().tolist()) == ({0: GRADES}, [4, 1, 3, 4])


def test_an_unordered_type_stays_a_category():
    frame = pd.DataFrame({"q": pd.Categorical(HELD, GRADES)})
    for table in (as_table(frame), uploaded(frame.to_parquet)):
        assert preview(table_from_bytes(table_to_bytes(table))).columns[0].role == "category"
