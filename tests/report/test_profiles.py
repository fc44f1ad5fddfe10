"""Sizes, centres, spreads, traits, categories and typical rows, against plain arithmetic."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autok.profile.chart_data import make_chart_data
from tests.report.labellings import around, labelled, profiled


def as_json(profiles):
    """Strict JSON, which has no NaN or infinity."""
    parts = [*profiles.clusters, *profiles.separating_columns, profiles.outliers]
    return json.dumps([part.model_dump() for part in parts], allow_nan=False)


def test_centres_and_spreads_are_in_the_users_units():
    values, labels = around([[0, 0], [9, 0], [0, 9]])
    values = values * [1000, 0.001] + [1e9, 0]
    for cluster in profiled(values, labels).clusters:
        rows = values[labels == cluster.cluster]
        assert (cluster.size, cluster.share) == (40, pytest.approx(1 / 3))
        assert list(cluster.center.values()) == pytest.approx(rows.mean(axis=0))
        assert list(cluster.spread.values()) == pytest.approx(rows.std(axis=0))


def test_columns_are_ranked_by_the_variance_between_clusters():
    values, labels = around([[0, 0, 0], [0, 10, 2]], each=200)
    ranked = profiled(values, labels).separating_columns
    assert [column.column for column in ranked] == ["x1", "x2", "x0"]
    within = np.mean([values[labels == cluster, 2].var() for cluster in (0, 1)])
    assert ranked[1].separation == pytest.approx(1 - within / values[:, 2].var(), abs=1e-4)
    assert (ranked[1].mean, ranked[1].spread) == pytest.approx((values[:, 2].mean(), values[:, 2].std()))


def test_traits_compare_a_cluster_with_the_others():
    values, labels = around([[0, 0, 0], [0, 10, 0], [0, 0, 10]], each=300)
    traits = profiled(values, labels).clusters[1].traits
    assert [trait.column for trait in traits] == ["x1", "x2"]
    mean, others = values[labels == 1, 1].mean(), values[labels != 1, 1].mean()
    assert (traits[0].mean, traits[0].others_mean) == pytest.approx((mean, others))
    assert traits[0].difference == pytest.approx((mean - others) / values[:, 1].std(), abs=1e-4)


def test_a_weight_counts_as_copies_of_the_row():
    values, labels = around([[0, 0], [6, 3]])
    weights = np.random.default_rng(1).integers(0, 4, len(labels))
    kinds = np.where(weights > 1, "heavy", "light")
    weighted = profiled(values, labels, {"kind": pl.Series(kinds)}, weights=weights)
    copies = {"kind": pl.Series(kinds.repeat(weights))}
    copied = profiled(values.repeat(weights, axis=0), labels.repeat(weights), copies)
    for one, other in zip(weighted.clusters, copied.clusters, strict=True):
        assert one.center == pytest.approx(other.center)
        assert one.spread == pytest.approx(other.spread)
        assert (one.share, one.categories) == (pytest.approx(other.share), other.categories)
        assert weights[one.typical_row.row - 1] > 0


def test_leading_categories_put_the_over_represented_first():
    values, labels = around([[0], [9]], each=10)
    categories = {
        "country": pl.Series(["uk"] * 20),
        "plan": pl.Series(["gold"] * 7 + ["free", None, None] + ["free"] * 10),
        "blank": pl.Series([None] * 20, dtype=pl.String),
    }
    leaders = profiled(values, labels, categories).clusters[0].categories
    assert [(c.column, c.value, c.share, c.overall_share) for c in leaders] == [
        ("plan", "gold", 0.7, 0.35),
        ("country", "uk", 1, 1),
    ]


def test_rows_are_numbered_as_in_the_users_table_and_noise_is_left_out():
    usable = np.array([False, True, True, False, True, True, True])
    kinds = {"kind": pl.Series(["skip", "a", "a", "skip", "b", "noise", "a"])}
    (cluster,) = profiled([1, 9, 5, 7, 5.5], [0, 0, 0, -1, 0], kinds, usable=usable).clusters
    assert (cluster.size, cluster.center) == (4, {"x0": 5.125})
    assert (cluster.typical_row.row, cluster.typical_row.values) == (5, {"x0": 5})
    assert (cluster.categories[0].value, cluster.categories[0].overall_share) == ("a", 0.75)


def test_an_outlier_does_not_choose_the_typical_row():
    values = np.append(np.linspace(-1, 1, 41), 1e6)
    assert profiled(values, np.zeros(42)).clusters[0].typical_row.values["x0"] == pytest.approx(0)


def test_a_row_with_gaps_is_not_the_typical_row():
    values = [[1, 1], [4, 4], [np.nan, 4.7], [9, 9]]
    assert profiled(values, np.zeros(4)).clusters[0].typical_row.row == 2


def test_a_constant_column_sets_nothing_apart():
    values, labels = around([[0, 0], [9, 0]], each=333)
    values[:, 1] = 0.1
    profiles = profiled(values, labels)
    assert (profiles.separating_columns[1].separation, profiles.separating_columns[1].spread) == (0, 0)
    assert [cluster.description for cluster in profiles.clusters] == ["low x0", "high x0"]


def test_silhouette_analysis_matches_scikit_learn():
    from sklearn.metrics import silhouette_samples

    labelling = labelled(*around([[0, 0], [2, 0]]))
    expected = silhouette_samples(labelling.points, labelling.labels)[:40]
    cluster = profiled(*around([[0, 0], [2, 0]])).clusters[0]
    assert cluster.silhouette == pytest.approx(expected.mean(), abs=1e-4)
    figures = [*np.quantile(expected, [0, 0.25, 0.5, 0.75, 1]), (expected < 0).mean()]
    assert list(cluster.silhouette_analysis.model_dump().values()) == pytest.approx(figures, abs=1e-3)


@pytest.mark.parametrize(
    ("k", "each", "width", "most_bytes"), [(4, 30, 4096, 40_000), (1000, 3, 40, 2_000_000)]
)
def test_the_answer_stays_small(k, each, width, most_bytes):
    values, labels = around(np.random.default_rng(0).normal(size=(k, width)) * 9, each)
    assert len(as_json(profiled(values, labels))) < most_bytes
    assert len(make_chart_data(labelled(values, labels)).model_dump_json()) < 150_000


@st.composite
def awkward_clusterings(draw):
    """Few rows with ties, copies, constant columns, noise, weights and extreme magnitudes."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    k, extra, width = draw(st.integers(1, 5)), draw(st.integers(0, 60)), draw(st.integers(1, 4))
    labels = np.append(np.arange(k), rng.integers(-1, k, extra))
    values = rng.integers(0, draw(st.sampled_from([1, 2, 5, 1000])), (len(labels), width)).astype(float)
    values = values * draw(st.sampled_from([1, 0.1, 1e-200, 1e200])) + draw(st.sampled_from([0, 1e9]))
    return values, labels, rng.integers(1, 4, len(labels)) if draw(st.booleans()) else None


@settings(derandomize=True, deadline=None, max_examples=150)
@given(awkward_clusterings())
@pytest.mark.filterwarnings("error")
def test_profiles_are_finite_distinct_and_independent_of_row_order(clustering):
    values, labels, weights = clustering
    order = np.random.default_rng(0).permutation(len(labels))
    first = profiled(values, labels, weights=weights)
    second = profiled(values[order], labels[order], weights=None if weights is None else weights[order])
    as_json(first)
    json.dumps(make_chart_data(labelled(values, labels, weights=weights)).model_dump(), allow_nan=False)
    assert len({cluster.description for cluster in first.clusters}) == len(first.clusters)
    assert first.outliers.count == second.outliers.count
    for one, other in zip(first.clusters, second.clusters, strict=True):
        assert one.typical_row.values == other.typical_row.values
        assert [trait.column for trait in one.traits] == [trait.column for trait in other.traits]
