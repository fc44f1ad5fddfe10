"""The one-line descriptions, and how numbers are written."""

import numpy as np
import pytest

from autok.preprocess.layout import Layout
from autok.profile.wording import number, percent, short_names, tick_labels
from tests.report.labellings import around, profiled


def descriptions(values, labels, **features):
    return [cluster.description for cluster in profiled(values, labels, **features).clusters]


def test_segments_read_as_people_say_them():
    values, labels = around([[55, 50], [88, 17], [86, 82], [26, 21], [25, 79]], spread=6)
    assert descriptions(values, labels, names=["income (k$)", "spending [1-100]"]) == [
        "average income, average spending",
        "high income, low spending",
        "high income, high spending",
        "low income, low spending",
        "low income, high spending",
    ]


def test_clusters_that_would_read_alike_get_figures():
    values, labels = around([[10], [20], [80], [90]], spread=0)
    assert descriptions(values, labels, names=["age"]) == [
        "low age (about 10)",
        "low age (about 20)",
        "high age (about 80)",
        "high age (about 90)",
    ]


def test_rings_are_told_apart_by_their_spread():
    angles = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    inner, outer = descriptions(np.vstack([circle, 5 * circle]), np.repeat([0, 1], 100))
    assert "spread 0.7" in inner
    assert "spread 3.5" in outer


def test_a_clustered_category_is_described_by_its_level():
    labels = np.repeat([0, 1, 2], 5)
    names = ["plan=free", "plan=gold", "plan=team"]
    assert descriptions(labels, labels, names=names, layout=Layout((3,))) == [f"mostly {n}" for n in names]


def test_units_stay_when_they_are_all_that_tells_names_apart():
    assert short_names(["bill_length_mm", "Mass (g)", "(%)", "two\nlines"]) == [
        "bill length",
        "Mass",
        "(%)",
        "two lines",
    ]
    assert short_names(["mass (g)", "mass (kg)"]) == ["mass (g)", "mass (kg)"]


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
    assert [percent(share) for share in (0, 0.001, 0.5, 0.999, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert tick_labels([0, 20_000, 40_000]) == ["0", "20k", "40k"]
    assert tick_labels([2007, 2008, 2009]) == ["2007", "2008", "2009"]
