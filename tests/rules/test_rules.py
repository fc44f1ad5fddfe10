"""A rule's figures are those that a user gets by applying its text to their own table."""

import json
import re

import numpy as np
import polars as pl
import pytest

from autok import Spec
from autok.pipeline import cluster
from autok.tables import as_table
from tests.support import blobs

ANSWERS = ["Never", "Rarely", "Sometimes", "Often", "Always"]
CONDITION = re.compile(r"`?(.*?)`? (>=|<|is at least|is at most|is not|is)(?: one of)? ([-\d\"].*)")


def result_of(frame, **spec):
    return cluster(as_table(frame), Spec(**spec)).result


def texts_of(frame, **spec):
    return {each.rule.text for each in result_of(frame, **spec).clusters}


def meeting(text, frame):
    """Read as a person would, with no knowledge of the model."""
    tests = []
    for condition in text.split(" and "):
        name, operator, operand = CONDITION.fullmatch(condition).groups()
        column, values = pl.col(name), json.loads(f"[{operand}]")
        if operator in (">=", "<"):
            tests.append(column >= values[0] if operator == ">=" else column < values[0])
            continue
        if operator.startswith("is at"):
            at = ANSWERS.index(values[0])
            values = ANSWERS[at:] if operator == "is at least" else ANSWERS[: at + 1]
        tests.append(column.is_in(values) != (operator == "is not"))
    assert 1 <= len(tests) <= 4
    return frame.select(pl.all_horizontal(tests).fill_null(False)).to_series().to_numpy()


def assert_reproduced(result, frame, weights=None):
    assert result.k > 1
    for each in result.clusters:
        met, own = meeting(each.rule.text, frame), np.array(result.labels) == each.cluster
        counts = np.ones(len(met)) if weights is None else weights
        assert each.rule.precision == pytest.approx(counts[met & own].sum() / counts[met].sum())
        assert each.rule.recall == pytest.approx(counts[met & own].sum() / counts[own].sum())


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    group = rng.integers(4, size=rows)
    columns = {
        "yearly income": rng.lognormal(10 + group / 2, 0.3),
        "age": np.where(rng.random(rows) < 0.1, -999, rng.normal(60 - 10 * group, 5).astype(int)),
        "plan": np.array(["basic", "gold", 'the "best"', "trial", "none"])[
            group + rng.integers(2, size=rows)
        ],
        "visits": np.array(ANSWERS)[group % 2 * 2 + rng.integers(3, size=rows)],
        "lat": rng.normal(10 * (group // 2), 3),
        "lon": rng.normal(-10 * (group % 2), 3),
    }
    return pl.DataFrame(
        pl.Series(name, values).scatter(np.flatnonzero(rng.random(rows) < 0.08), None)
        for name, values in columns.items()
    )


@pytest.mark.parametrize("columns", [None, ["age"], ["lat", "lon"], ["plan", "visits"]])
@pytest.mark.parametrize("seed", range(3))
def test_the_figures_hold_with_gaps_codes_places_and_words(columns, seed):
    frame = customers(600, seed)
    assert_reproduced(result_of(frame, method="kmeans", k=4, columns=columns or frame.columns), frame)


def test_the_figures_are_of_every_row_though_the_search_sees_a_sample():
    frame = customers(12_000, 0)
    assert_reproduced(result_of(frame, method="kmeans", k=4), frame)


def test_the_figures_go_by_weight():
    weights = np.random.default_rng(0).integers(5, size=600) ** 3
    frame = customers(600, 0).with_columns(count=weights)
    assert_reproduced(result_of(frame, method="kmeans", k=4, weight="count"), frame, weights)


def test_noise_counts_against_precision():
    scattered = np.random.default_rng(0).uniform(-20, 40, (60, 2))
    frame = pl.DataFrame(np.vstack([blobs(600, 2)[0], scattered]), ["x", "y"], orient="row")
    result = result_of(frame, method="hdbscan")
    assert -1 in result.labels
    assert_reproduced(result, frame)


@pytest.mark.parametrize(("unit", "figure"), [(1e4, "50000"), (1e-3, "0.005"), (-1, "-5")])
def test_a_clear_gap_gets_one_round_bound(unit, figure):
    amounts = np.append(np.linspace(1.03, 4.17, 50), np.linspace(6.21, 8.93, 50)) * unit
    frame = pl.DataFrame({"amount": amounts, "other": np.resize([0.1, 0.4, 0.2], 100) * unit})
    expected = {f"amount < {figure}", f"amount >= {figure}"}
    assert texts_of(frame, method="kmeans", k=2, scale="none") == expected


def test_answers_go_by_their_words_and_an_awkward_name_is_quoted():
    frame = pl.DataFrame({"eats and drinks": ["Never", "Rarely", "Often", "Always"] * 20})
    expected = {'`eats and drinks` is at most "Rarely"', '`eats and drinks` is at least "Often"'}
    assert texts_of(frame, method="kmeans", k=2) == expected


def test_rare_levels_are_reached_by_naming_the_others():
    frame = pl.DataFrame({"town": ["Leeds"] * 60 + [f"village {at // 2}" for at in range(60)]})
    spec = {"method": "kmeans", "k": 2, "roles": {"town": "category"}}
    assert texts_of(frame, **spec) == {'town is "Leeds"', 'town is not "Leeds"'}


def test_every_cell_of_a_grid_is_found_among_many_columns():
    rng = np.random.default_rng(0)
    cells = np.column_stack([np.arange(1600) % 4, np.arange(1600) // 4 % 4])
    values = np.column_stack([rng.normal(size=(1600, 40)), 100 * cells + rng.normal(size=cells.shape)])
    result = result_of(values, method="kmeans", k=16, scale="none")
    assert {(each.rule.precision, each.rule.recall) for each in result.clusters} == {(1, 1)}
    assert sum(each.rule.text.count(" and ") + 1 for each in result.clusters) == 48  # the fewest possible


def test_the_order_of_the_rows_changes_no_rule():
    frame = customers(600, 1)
    assert texts_of(frame, method="kmeans", k=4) == texts_of(frame.reverse(), method="kmeans", k=4)


def test_one_cluster_and_embeddings_have_no_rule():
    assert result_of(customers(100, 0), method="kmeans", k=1).clusters[0].rule is None
    vectors = pl.DataFrame({"embedding": blobs(150, 128)[0]})
    assert [each.rule for each in result_of(vectors, method="kmeans", k=3).clusters] == [None] * 3


def test_digits_that_all_values_share_do_not_blunt_a_bound():
    frame = pl.DataFrame({"level": 1.7e12 + np.append(np.linspace(-3, 0.6, 50), np.linspace(2.2, 5, 50))})
    assert texts_of(frame, method="kmeans", k=2) == {"level < 1700000000001", "level >= 1700000000001"}
