"""Outliers are found where they were planted, and not in clean data."""

import numpy as np
import pytest

from autok.preprocess.layout import Layout
from tests.report.labellings import PLACE, across_the_date_line, around, profiled


def flagged(values, labels, **features):
    return sorted(outlier.row - 1 for outlier in profiled(values, labels, **features).outliers.rows)


@pytest.mark.parametrize("each", [6, 50, 5000])
@pytest.mark.parametrize("width", [1, 2, 30])
def test_normal_clusters_have_none(each, width):
    values, labels = around(np.arange(3)[:, None] * np.full(width, 20), each)
    values[labels == 1] = 20 + (values[labels == 1] - 20) * 3
    assert flagged(values, labels) == []


def test_flags_ratings_and_copies_have_none():
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.random(500) < 0.08, rng.integers(1, 6, 500), np.full(500, 0.1)])
    assert flagged(values, np.zeros(500)) == []
    assert flagged(np.repeat([0.1, 0.7], 50), np.repeat([0, 1], 50)) == []


@pytest.mark.parametrize("each", [15, 500])
@pytest.mark.parametrize("typo", [60, 1e9])
def test_one_bad_cell_is_found_and_named(each, typo):
    values, labels = around([[0] * 10, [8] * 10], each)
    values[3, 7] = typo
    outliers = profiled(values, labels).outliers
    (outlier,) = outliers.rows
    assert (outliers.count, outlier.row, outlier.cluster) == (1, 4, 0)
    assert (outlier.column, outlier.value) == ("x7", typo)
    assert abs(outlier.expected) < 3


def test_a_huge_outlier_does_not_hide_a_lesser_one():
    values, labels = around([[0, 0]], 200)
    values[[5, 6], 0] = 1e8, 15
    assert flagged(values, labels) == [5, 6]


def test_a_cluster_of_one_far_row_is_an_outlier():
    values, labels = around([[0, 0], [9, 9]])
    assert flagged(np.vstack([values, [90, -90]]), np.append(labels, 2)) == [80]


def test_noise_is_an_outlier_only_when_it_is_far():
    values, labels = around([[0, 0], [9, 9]])
    outliers = profiled(np.vstack([values, [2, 2], [60, 0]]), np.append(labels, [-1, -1])).outliers
    assert [(outlier.row, outlier.cluster) for outlier in outliers.rows] == [(82, -1)]


def test_the_list_is_bounded_and_starts_with_the_farthest():
    values, labels = around([[0, 0]], 5000)
    values[:150, 0] = 100 + np.arange(150)
    outliers = profiled(values, labels, usable=np.arange(5002) >= 2).outliers
    assert outliers.count == 150
    assert [outlier.row for outlier in outliers.rows] == list(range(152, 52, -1))


def test_a_rare_level_or_flag_makes_no_outlier():
    values, labels = around([[0, 0, 0], [9, 0, 0]], 1000)
    values[:, 1:] = 0
    values[5, 1] = values[6, 2] = 1
    values[7, 0] = -50
    assert flagged(values, labels, layout=Layout((0, 2, 0))) == [7]


def test_a_full_row_among_sparse_ones_is_no_outlier():
    values, labels = around([[0] * 40], 1000)
    values[20:, 1:][np.random.default_rng(0).random((980, 39)) < 0.95] = np.nan
    assert flagged(values, labels) == []


def test_an_outlier_is_compared_with_a_stated_value():
    values, labels = around([[0, 50, 0]], 200)
    values[::2, 0], values[1::2, 1] = np.nan, np.nan
    values[[0, 1], [1, 0]] = 90, -40
    outliers = profiled(values, labels).outliers.rows
    assert sorted((each.row, each.column, each.value) for each in outliers) == [(1, "x1", 90), (2, "x0", -40)]
    assert all(each.expected in values[:, int(each.column[1])] for each in outliers)


def test_a_far_place_is_named_by_the_way_it_lies():
    values, labels = across_the_date_line()
    values[0], values[1] = (30, 179), (-18, -130)
    outliers = profiled(values, labels, layout=PLACE).outliers.rows
    assert sorted((each.row, each.column, each.value) for each in outliers) == [
        (1, "x0", 30),
        (2, "x1", -130),
    ]


def test_a_gap_makes_no_outlier():
    values, labels = around([[0, 0], [100, 9]])
    values[[1, 2], 0] = np.nan
    values[2, 1] = -20
    outliers = profiled(values, labels).outliers
    assert [(outlier.row, outlier.column) for outlier in outliers.rows] == [(3, "x1")]
