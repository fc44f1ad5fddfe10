"""The one-line descriptions, and how numbers are written."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from autok.preprocess.layout import Layout
from autok.profile.wording import common_decimals, number, percent, tick_labels
from tests.report.labellings import around, labelled, profiled, profiles_of


def descriptions(values, labels, **features):
    return [cluster.description for cluster in profiled(values, labels, **features).clusters]


def test_segments_read_as_people_say_them():
    values, labels = around([[55, 50], [88, 17], [86, 82], [26, 21], [25, 79]], each=401, spread=6)
    for cluster, center in enumerate([[55, 50], [88, 17], [86, 82], [26, 21], [25, 79]]):
        values[labels == cluster] += center - np.median(values[labels == cluster], axis=0)
    assert descriptions(values * [1000, 1], labels, names=["income", "basket_kg"]) == [
        "income about 55,000 (medium), basket (kg) about 50 (medium)",
        "income about 88,000 (high), basket (kg) about 17 (low)",
        "income about 86,000 (high), basket (kg) about 82 (high)",
        "income about 26,000 (low), basket (kg) about 21 (low)",
        "income about 25,000 (low), basket (kg) about 79 (high)",
    ]


def test_flags_and_codes_are_described_by_their_value():
    labels = np.repeat([0, 1, 2], 50)
    values = np.column_stack([np.array([2, 1, 3])[labels], (labels == 0) & (np.arange(150) >= 4)])
    lines = descriptions(values, labels, names=["Region", "member"])
    assert lines == ["Region 2, member 1 (92%)", "Region 1, member 0", "Region 3, member 0"]


def test_a_category_is_described_by_its_levels():
    codes = np.repeat([1, 0, np.nan, 0, 2, 0, 3, 4], [46, 4, 10, 60, 28, 4, 28, 0])
    names = [f"a=b={level}" for level in ("free", "gold", "team", ">=9")]
    profiles = profiled(
        codes, np.repeat([0, 1, 2], 60), {"a=b": pl.Series(["?"] * 180)}, names=names, layout=Layout((4,))
    )
    assert [c.description for c in profiles.clusters] == [
        "a=b gold (92%)",
        "a=b free",
        "a=b team or >=9 (93%)",
    ]


def test_an_ordered_answer_is_described_by_its_words():
    scales = {0: ["never", "seldom", "often", "always"]}
    answers = np.repeat([1, 2, 3, 4], [45, 5, 25, 25])
    lines = descriptions(answers, np.repeat([0, 1], 50), names=["walks"], scales=scales)
    assert lines == ["walks never (90%)", "walks often or always"]


@pytest.mark.parametrize("each", [101, 20_001])
def test_a_long_tail_or_a_wild_value_does_not_set_the_figure(each):
    spend = np.outer([30, 4000], np.exp(np.linspace(-3, 3, each))).ravel()
    spend[each - 1] = 1e20
    lines = descriptions(spend, np.repeat([0, 1], each), names=["spend"])
    assert lines == ["spend about 30 (low)", "spend about 4000 (high)"]


def test_large_clusters_are_described_alike():
    assert descriptions(*around([[20], [60]], each=20_000, spread=3)) == [
        "x0 about 20 (low)",
        "x0 about 60 (high)",
    ]


def test_a_column_of_mostly_zeros_is_described_by_a_share():
    claims = np.concatenate([np.zeros(160), np.arange(1, 41)])
    lines = descriptions(claims, np.repeat([0, 1], 100), names=["claims"])
    assert lines == ["claims 0", "claims over 0 (40% vs 0% elsewhere)"]


def test_a_column_that_had_no_weight_is_not_named():
    labelling = labelled(*around([[0, 0], [3, 30]]))
    space = labelling.partition.space.with_scaling(np.zeros(2), np.array([1.0, 0]))
    labelling = replace(labelling, partition=replace(labelling.partition, space=space))
    assert all("x1" not in cluster.description for cluster in profiles_of(labelling).clusters)


def test_rings_are_told_apart_by_their_reach():
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    lines = descriptions(np.vstack([circle, 2 * circle, 9 * circle]), np.repeat([0, 1, 2], 100))
    assert lines[2] == "x0 mostly -9 to 9, x1 mostly -9 to 9"
    assert len(set(lines)) == 3
    assert not any("like row" in line for line in lines)


def test_clusters_that_no_column_tells_apart_name_a_row():
    assert descriptions([7, 7], [0, 1]) == ["x0 7, like row 1", "x0 7, like row 2"]


@pytest.mark.parametrize(
    ("values", "decimals"),
    [([3.0, 12.0], 0), ([0.5, 0.9], 3), ([0.002, 35.0], 4), ([1.5, 1.5 + 1e-12, 1e-17], 2), ([], 0)],
)
def test_a_column_of_figures_gets_the_decimals_that_it_needs(values, decimals):
    assert common_decimals(values) == decimals


@pytest.mark.parametrize(
    ("value", "spread", "text"),
    [
        (5076.02, 800, "5076"),
        (0.99675, 0.0019, "0.9968"),
        (-3.14159, 0, "-3.14"),
        (1.5e-9, 0, "1.5e-09"),
        (100, 9, "100"),
    ],
)
def test_numbers_keep_the_digits_that_matter(value, spread, text):
    assert number(value, spread) == text


def test_shares_and_ticks():
    assert [percent(share) for share in (0, 0.005, 0.5, 0.995, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert tick_labels([0, 20_000, 40_000]) == ["0", "20k", "40k"]
    assert tick_labels([2007, 2008, 2009]) == ["2007", "2008", "2009"]
