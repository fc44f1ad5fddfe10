"""The rows and the plane that the scatter shows."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from tests.report.labellings import PLACE, across_the_date_line, around, chart_data_of, labelled


def test_two_columns_are_shown_as_they_are():
    values, labels = around([[0, 100], [9, 300]])
    chart_data = chart_data_of(labelled(values, labels, names=["a", "b"], usable=np.arange(81) > 0))
    rows = np.array(chart_data.rows) - 2
    assert (chart_data.x.columns, chart_data.y.columns, sorted(rows)) == (["a"], ["b"], list(range(80)))
    assert np.array_equal(np.column_stack([chart_data.x.values, chart_data.y.values]), values[rows])
    assert chart_data.labels == labels[rows].tolist()


def test_a_row_is_not_drawn_at_a_value_that_it_lacks():
    values, labels = around([[0, 0], [9, 9]])
    values[:5, 1] = np.nan
    assert sorted(chart_data_of(labelled(values, labels)).rows) == list(range(6, 81))


def test_places_make_a_map_that_is_not_cut_at_the_date_line():
    chart_data = chart_data_of(labelled(*across_the_date_line(), layout=PLACE, names=["lat", "lon"]))
    assert (chart_data.x.columns, chart_data.y.columns) == (["lon"], ["lat"])
    assert np.ptp(chart_data.x.values) < 40


def test_a_projection_keeps_the_clusters_apart_among_useless_columns():
    centers = np.zeros((3, 60))
    centers[1, :2], centers[2, 2:4] = 12, 12
    labelling = labelled(*around(centers, each=200))
    chart_data = chart_data_of(labelling)
    flat, labels = np.column_stack([chart_data.x.values, chart_data.y.values]), np.array(chart_data.labels)
    means = [flat[labels == cluster].mean(axis=0) for cluster in range(3)]
    assert pdist(means) == pytest.approx(pdist(labelling.means), rel=0.05)
    assert {*chart_data.x.columns, *chart_data.y.columns} <= {"x0", "x1", "x2", "x3"}


@pytest.mark.parametrize("seed", range(5))
def test_a_column_said_to_rise_along_an_axis_does(seed):
    values, labels = around(9 * np.random.default_rng(seed).normal(size=(4, 5)))
    chart_data = chart_data_of(labelled(values, labels))
    assert chart_data.x.trends
    for axis in (chart_data.x, chart_data.y):
        for name, trend in axis.trends.items():
            column = values[np.array(chart_data.rows) - 1, int(name[1:])]
            assert np.corrcoef(axis.values, column)[0, 1] * {"rises": 1, "falls": -1}[trend] > 0.49


def test_a_sample_keeps_small_clusters_and_some_noise():
    labels = np.repeat([0, 1, -1], [50_000, 3, 1000])
    chart_data = chart_data_of(labelled(np.random.default_rng(0).normal(size=(len(labels), 3)), labels))
    assert len(chart_data.rows) < 2000
    assert (set(chart_data.labels), chart_data.n_noise) == ({-1, 0, 1}, 1000)
    assert chart_data.labels == labels[np.array(chart_data.rows) - 1].tolist()
