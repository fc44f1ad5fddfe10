"""A table that is too large to search whole: what is said of it holds for all its rows."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from autok.errors import InputError
from autok.profile.moments import measure_moments
from tests.streaming.sources import customers, in_memory

pytestmark = pytest.mark.usefixtures("small_parts")


def notes(result):
    return {note.code: note.message for note in result.notes}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 2**32 - 1), st.integers(0, 60), st.sampled_from([1e-200, 1, 1e200]))
def test_the_moments_of_two_parts_add_up_to_those_of_the_whole(seed, cut, unit):
    rng = np.random.default_rng(seed)
    values = np.where(
        rng.random((60, 3)) < 0.3, np.nan, rng.normal(5, size=(60, 3)) * [unit, 1, 0] + 0.1 * unit
    )
    rows = values, rng.integers(-1, 4, 60), rng.integers(0, 3, 60).astype(float)
    first, second = (
        measure_moments(*(each[part] for each in rows), 5) for part in (np.s_[:cut], np.s_[cut:])
    )
    for name, whole in vars(measure_moments(*rows, 5)).items():
        np.testing.assert_allclose(getattr(first + second, name), whole, rtol=1e-9)


@pytest.mark.parametrize("weight", [None, "w"])
def test_sizes_centres_and_profiles_are_exact(weight):
    frame, truth = customers()
    rng = np.random.default_rng(1)
    frame = frame.with_columns(w=rng.uniform(0, 2, len(frame)))
    frame = frame.with_columns(b=pl.when(pl.Series(rng.random(len(frame)) > 0.1)).then("b"))
    run = in_memory(frame, weight=weight, exclude=None if weight else ["w"])
    result, rows = run.result, frame.with_columns(cluster=run.labels, w=pl.col("w") if weight else 1.0)
    assert "sample of 2,500 of the 12,000" in notes(result)["fitted_on_sample"]
    assert f"{frame['b'].null_count():,} rows have no value" in notes(result)["missing_imputed"]
    assert adjusted_rand_score(truth, run.labels) > 0.99
    assert result.sizes == np.bincount(run.labels).tolist()
    assert np.array_equal(run.model.predict(frame).labels, run.labels)
    assert np.allclose(run.model.predict(frame).distances, run.distances)
    for cluster in result.clusters:
        own = rows.filter(cluster=cluster.cluster)
        assert cluster.share == pytest.approx(own["w"].sum() / rows["w"].sum())
        for name in "abcd":
            stated = own.drop_nulls(name)
            mean = np.average(stated[name], weights=stated["w"])
            assert result.centers[cluster.cluster][result.columns.index(name)] == pytest.approx(
                mean, abs=1e-9
            )
            spread = np.average((stated[name] - mean) ** 2, weights=stated["w"]) ** 0.5
            assert cluster.spread[name] == pytest.approx(spread)
        (plan,) = cluster.categories
        assert plan.share == pytest.approx(own.filter(plan=plan.value)["w"].sum() / own["w"].sum(), abs=1e-6)
        condition = cluster.rule.text.replace(" is ", " = ").replace('"', "'")
        met = rows.sql(f"select * from self where {condition}")
        hits = met.filter(cluster=cluster.cluster)["w"].sum()
        assert cluster.rule.precision == pytest.approx(hits / met["w"].sum())
        assert cluster.rule.recall == pytest.approx(hits / own["w"].sum())
        assert frame["a"][cluster.typical_row.row - 1] == cluster.typical_row.values["a"]
    chart = run.chart_data()
    assert chart.n_rows == len(frame)
    assert run.labels[np.array(chart.rows) - 1].tolist() == chart.labels


def test_longitudes_are_averaged_over_all_rows_across_the_date_line():
    rng = np.random.default_rng(0)
    east = rng.normal(size=9000) + np.where(np.arange(9000) % 3, 180, 120)
    frame = pl.DataFrame({"latitude": rng.normal(size=9000), "longitude": (east + 180) % 360 - 180})
    run = in_memory(frame)
    own = east[run.labels == 0]
    assert run.result.k == 2
    assert run.result.clusters[0].center["longitude"] % 360 == pytest.approx(own.mean(), abs=1e-3)
    assert run.result.clusters[0].spread["longitude"] == pytest.approx(own.std(), abs=1e-6)


def test_clusters_of_nearly_equal_size_are_numbered_by_all_their_rows():
    for seed in range(3):
        run = in_memory(customers(seed=seed, shares=[1 / 3] * 3)[0])
        assert run.result.sizes == sorted(np.bincount(run.labels), reverse=True)


@pytest.mark.parametrize("method", ["auto", "kmeans"])
def test_a_group_that_the_sample_barely_holds_is_found(method):
    frame, _ = customers(60_000)
    rare = pl.DataFrame(np.random.default_rng(1).normal(-30, size=(100, 4)), schema=list("abcd"))
    run = in_memory(pl.concat([frame[:31_000], rare, frame[31_000:]], how="diagonal"), method=method)
    assert run.result.sizes[-1] == 100
    assert set(run.labels[31_000:31_100]) == {run.result.k - 1}


def test_lone_outliers_codes_and_stray_words_outside_the_sample_are_known():
    frame, _ = customers()
    frame[7001, "a"], frame[9002, "b"], frame[11_003, "d"] = 60.0, -999.0, 1e20
    frame = frame.with_columns(pl.col("c").cast(pl.String))
    frame[8004, "c"] = "broken"
    result = in_memory(frame).result
    assert result.k == 3
    assert [(row.row, row.column) for row in result.outliers.rows[:1]] == [(7002, "a")]
    assert {note.column for note in result.notes if note.code == "missing_code"} == {"b", "d"}
    assert "'broken' in row 8005" in notes(result)["stray_text"]
    assert np.abs(np.array(result.centers)).max() < 10


def test_a_column_that_counts_the_rows_is_known_from_the_sample():
    frame, _ = customers()
    assert "n" not in in_memory(frame.rename({"customer_id": "n"})).result.source_columns


def test_long_runs_of_empty_rows_have_no_cluster():
    frame = customers()[0].select("a", "b")
    run = in_memory(pl.concat([frame.clear(7000), frame]))
    assert set(run.labels[:7000]) == {-1}
    assert sum(run.result.sizes) == len(frame)
    assert "7,000 rows have no value" in notes(run.result)["rows_unusable"]


def test_a_stated_least_size_holds_for_all_rows():
    frame, truth = customers()
    smallest = int(np.bincount(truth).min())
    assert min(in_memory(frame, min_cluster_size=smallest + 1).result.sizes) > smallest
    with pytest.raises(InputError, match="12000 rows cannot form 3 clusters of 5000"):
        in_memory(frame, k=3, min_cluster_size=5000)


def test_a_bad_cell_is_named_by_its_row_in_the_whole_table():
    frame = customers()[0].with_columns(w=1.0)
    frame[10_000, "w"] = -1.0
    with pytest.raises(InputError, match="row 10001, column 'w'") as refused:
        in_memory(frame, weight="w")
    assert refused.value.row == 10_001


@pytest.mark.filterwarnings("ignore::autok.PredictionWarning")
def test_moves_from_a_previous_model_are_counted_over_all_rows():
    model, later = in_memory(customers()[0]).model, customers(seed=1, shares=(0.2, 0.3, 0.5))[0]
    run = in_memory(later, previous=model)
    assert run.result.changes.kept_share == np.mean(model.predict(later).labels == run.labels) > 0.99
    assert sum(move.rows for move in run.result.changes.moves) == len(later)
    assert run.result.sizes == sorted(run.result.sizes)
