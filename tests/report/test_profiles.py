"""Sizes, centres, spreads, traits, categories and typical rows, against plain arithmetic."""

import json
import re
import tracemalloc

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import circmean

from autok.preprocess.layout import Layout
from tests.report.labellings import (
    PLACE,
    across_the_date_line,
    around,
    chart_data_of,
    labelled,
    profiled,
    profiles_of,
)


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


@pytest.mark.parametrize("weighted", [False, True])
def test_figures_are_those_of_a_group_by_that_skips_gaps(weighted):
    rng = np.random.default_rng(0)
    numbers, labels = around([[0, 5], [4, 0], [9, 2]], each=100)
    values = np.column_stack([numbers, (labels + (rng.random(300) < 0.3)) % 4])  # code 3 has no feature
    values[:, 1:][rng.random((300, 2)) < 0.1 + 0.2 * labels[:, None]] = np.nan
    weights = rng.integers(0, 4, 300) if weighted else np.ones(300)
    layout, names = Layout((0, 0, 3)), ["x", "y", "plan=a", "plan=b", "plan=c"]
    profiles = profiled(values, labels, layout=layout, names=names, weights=weights if weighted else None)
    cells = dict(zip(names, layout.features(values).T, strict=True))

    def moments(name, rows):
        rows = rows & ~np.isnan(cells[name])
        mean = np.average(cells[name][rows], weights=weights[rows])
        return mean, np.average((cells[name][rows] - mean) ** 2, weights=weights[rows]), weights[rows].sum()

    assert len(profiles.separating_columns) == 5
    for column in profiles.separating_columns:
        name = column.column
        mean, variance, _ = moments(name, labels >= 0)
        means, variances, sizes = np.array([moments(name, labels == c) for c in range(3)]).T
        assert (column.mean, column.spread**2) == pytest.approx((mean, variance))
        assert column.separation == pytest.approx(
            1 - np.average(variances, weights=sizes) / variance, abs=1e-4
        )
        assert [c.center[name] for c in profiles.clusters] == pytest.approx(means)
        assert [center[names.index(name)] for center in profiles.centers] == pytest.approx(means)
        assert [c.spread[name] ** 2 for c in profiles.clusters] == pytest.approx(variances)
    for cluster in profiles.clusters:
        assert [trait.category for trait in cluster.traits].count("plan") == 1
        for trait in cluster.traits:
            assert trait.others_mean == pytest.approx(moments(trait.column, labels != cluster.cluster)[0])


@pytest.mark.parametrize("others", [0.0, 1.0, np.nan])
@pytest.mark.filterwarnings("error")
def test_a_value_that_the_sample_misses_still_counts(others):
    values, labels = around([[0, 0]], each=20_000)
    values[:, 1] = others
    values[[10, 11], 1] = 1e200, 3e200
    assert not {10, 11} & set(labelled(values, labels).sample)
    (cluster,) = profiled(values, labels).clusters
    figures = np.nanmean(values[:, 1]), np.nanstd(values[:, 1] / 1e200) * 1e200
    assert (cluster.center["x1"], cluster.spread["x1"]) == pytest.approx(figures)


def test_a_column_that_a_cluster_never_states_is_null():
    values, labels = around([[0, 0], [9, 9]])
    values[labels == 1, 1] = np.nan
    profiles = profiled(values, labels)
    lacking = profiles.clusters[1]
    figures = [
        profiles.centers[1][1],
        lacking.center["x1"],
        lacking.spread["x1"],
        lacking.typical_row.values["x1"],
    ]
    assert figures == [None] * 4
    assert [trait.column for cluster in profiles.clusters for trait in cluster.traits] == ["x0", "x0"]
    assert "x1" not in lacking.description


def test_the_typical_row_has_the_clusters_usual_level():
    values = np.column_stack([np.linspace(-1, 1, 41), np.arange(41) % 5 == 0])
    (cluster,) = profiled(values, np.zeros(41), layout=Layout((0, 2)), names=["x", "a=no", "a=yes"]).clusters
    assert cluster.typical_row.row in (20, 22)


def test_memory_does_not_grow_with_levels():
    def peak(levels):
        codes = np.random.default_rng(0).integers(levels, size=(60_000, 4))
        labelling = labelled(codes, codes[:, 0] % 2, layout=Layout((levels,) * 4))
        assert labelling.silhouettes  # of a sample, so of a fixed size
        tracemalloc.start()
        profiles_of(labelling)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(50) < 1.2 * peak(2)


def test_longitudes_meet_at_the_date_line():
    values, labels = across_the_date_line()
    profiles = profiled(values, labels, layout=PLACE, names=["lat", "lon"])
    eastward, fiji, column = values[:, 1] % 360, profiles.clusters[0], profiles.separating_columns[0]
    assert fiji.center["lon"] == pytest.approx(circmean(values[labels == 0, 1], 180, -180))
    assert fiji.spread["lon"] == pytest.approx(eastward[labels == 0].std(), rel=1e-4)
    assert (column.column, column.mean) == ("lon", pytest.approx(eastward.mean(), abs=0.01))
    assert column.spread == pytest.approx(eastward.std(), rel=1e-4)
    assert column.separation > 0.99
    assert fiji.traits[0].difference == pytest.approx(2, abs=0.02)
    assert profiles.outliers.count == 0
    assert re.fullmatch(r"lat about -1[78](\.\d)?, lon about -?(180|179\.\d)", fiji.description)


def test_leading_categories_put_the_over_represented_first():
    values, labels = around([[0], [9]], each=10)
    categories = {
        "country": pl.Series(["uk"] * 20),
        "plan": pl.Series(["gold"] * 7 + ["free", None, None] + ["free"] * 10),
        "blank": pl.Series([None] * 20, dtype=pl.String),
    }
    leaders = profiled(values, labels, categories).clusters[0].categories
    assert [(c.column, c.value, c.share, c.overall_share) for c in leaders] == [
        ("plan", "gold", 0.875, 0.388889),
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
    assert [cluster.description for cluster in profiles.clusters] == [
        "x0 about -0.1 (low)",
        "x0 about 8.9 (high)",
    ]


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
    assert len(chart_data_of(labelled(values, labels)).model_dump_json()) < 150_000


@st.composite
def awkward_clusterings(draw):
    """Few rows with ties, copies, constant columns, noise, weights, gaps, levels and extreme magnitudes."""
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    k, extra, width = draw(st.integers(1, 5)), draw(st.integers(0, 60)), draw(st.integers(1, 4))
    labels = np.append(np.arange(k), rng.integers(-1, k, extra))
    values = rng.integers(0, draw(st.sampled_from([1, 2, 5, 1000])), (len(labels), width)).astype(float)
    values = values * draw(st.sampled_from([1, 0.1, 1e-200, 1e200])) + draw(st.sampled_from([0, 1e9]))
    levels = draw(st.sampled_from([0, 0, 1, 3]))
    if levels:
        values = np.column_stack([values, rng.integers(0, levels + 1, len(labels))])
    gaps = rng.random(values.shape) < draw(st.sampled_from([0, 0.2, 0.8]))
    values[gaps & ~gaps.all(axis=1, keepdims=True)] = np.nan
    layout = Layout((0,) * width + (levels,) * bool(levels))
    names = [f"x{column}" for column in range(width)] + [f"kind={level}" for level in range(levels)]
    weights = rng.integers(1, 4, len(labels)) if draw(st.booleans()) else None
    return values, labels, weights, {"layout": layout, "names": names}


@settings(derandomize=True, deadline=None, max_examples=150)
@given(awkward_clusterings())
@pytest.mark.filterwarnings("error")
def test_profiles_are_finite_distinct_and_independent_of_row_order(clustering):
    values, labels, weights, columns = clustering
    order = np.random.default_rng(0).permutation(len(labels))
    first = profiled(values, labels, weights=weights, **columns)
    second = profiled(
        values[order], labels[order], weights=None if weights is None else weights[order], **columns
    )
    as_json(first)
    json.dumps(
        chart_data_of(labelled(values, labels, weights=weights, **columns)).model_dump(), allow_nan=False
    )
    assert len({cluster.description for cluster in first.clusters}) == len(first.clusters)
    assert first.outliers.count == second.outliers.count
    for one, other in zip(first.clusters, second.clusters, strict=True):
        own = columns["layout"].features(values)[one.typical_row.row - 1]
        for name, value in one.typical_row.values.items():
            np.testing.assert_equal(np.nan if value is None else value, own[columns["names"].index(name)])
        assert one.typical_row.values == other.typical_row.values
        assert [trait.column for trait in one.traits] == [trait.column for trait in other.traits]
