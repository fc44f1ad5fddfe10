import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris, load_wine
from threadpoolctl import threadpool_info, threadpool_limits

from autok import AutoCluster, InputError, compare, cs_score
from autok.comparison import Comparison, ComparisonSpec, Run, run_once, summarize
from autok.tables import as_table

IRIS = load_iris().data
PAPER = {"scale": "none", "refine": False, "min_cluster_size": 2}


def summary_of(**scores):
    runs = [
        Run(method=name, seed=seed, k=3, cs=cs, seconds=1, fe_count=9, stopped_by="budget")
        for name, figures in scores.items()
        for seed, cs in enumerate(figures)
    ]
    comparison = summarize(ComparisonSpec(methods=list(scores)), runs[::-1])
    assert Comparison.model_validate_json(comparison.model_dump_json()) == comparison
    return comparison


def test_each_field_goes_to_the_methods_that_use_it():
    fields = {"methods": "de,gcuk, average_link,hdbscan", "runs": 2, "seed": 2**32 - 1, "objective": "cs"}
    spec = ComparisonSpec.parse(fields | {"mutation_rate": 0, "target_k": 3, "scale": "none"})
    specs = [spec.run_spec(index) for index in range(spec.total_runs)]
    de, gcuk, link, density = specs[:4]
    assert [spec.seed for spec in specs] == [2**32 - 1] * 4 + [0] * 4
    assert (de.mutation_rate, gcuk.mutation_rate) == (None, 0)
    assert (de.k, de.target_k, de.stop_at_target) == (None, 3, False)
    assert (link.k, link.target_k, link.objective, density.objective) == (3, None, "cs", None)
    assert {spec.scale for spec in specs} == {"none"}


@pytest.mark.parametrize(
    ("fields", "at_fault"),
    [
        ({"methods": []}, "methods"),
        ({"methods": ["tlbo", "tlbo"]}, "methods"),
        ({"methods": ["tblo"]}, "methods"),
        ({"method": "tlbo"}, "method"),
        ({"runs": 0}, "runs"),
        ({"runs": 200}, "runs"),
        ({"methods": ["tlbo"], "p_ini": 0.5}, "p_ini"),
        ({"methods": ["tlbo"], "objective": "bic"}, "objective"),
        ({"k_min": 5, "k_max": 3}, "k_min"),
        ({"methods": ["ward"], "k": 151}, "k"),
    ],
)
def test_what_cannot_run_is_refused(fields, at_fault):
    with pytest.raises(InputError) as refusal:
        compare(IRIS, **fields)
    assert refusal.value.field == at_fault


def test_the_t_test_matches_scipy():
    rng = np.random.default_rng(0)
    low, high = rng.normal(1, 0.1, 12), rng.normal(1.1, 0.2, 12)
    comparison = summary_of(tlbo=high + 1, de=high, acde=low)
    test, expected = comparison.t_test, stats.ttest_ind(high, low)
    assert [method.method for method in comparison.methods] == ["acde", "de", "tlbo"]
    assert (test.best, test.second, test.degrees_of_freedom) == ("acde", "de", expected.df)
    assert (test.t, test.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert test.interval == pytest.approx(tuple(expected.confidence_interval()))
    assert test.standard_error == pytest.approx(test.difference / expected.statistic)
    assert comparison.methods[0].cs.std == pytest.approx(low.std(ddof=1))


def test_methods_without_variance_tie_or_differ_for_certain():
    tie = summary_of(tlbo=[0.1 + 0.2, 0.3, 0.3], de=[0.3] * 3)
    assert (tie.t_test.t, tie.t_test.p, tie.t_test.interval) == (0, 1, (0, 0))
    assert "tie" in tie.explanation
    apart = summary_of(tlbo=[0.75] * 3, de=[0.5] * 3).t_test
    assert (apart.best, apart.t, apart.p, apart.interval) == ("de", None, 0, (0.25, 0.25))


def test_there_is_no_test_without_two_samples():
    assert summary_of(tlbo=[0.5], de=[0.6]).t_test is None
    assert summary_of(tlbo=[0.5, 0.6]).t_test is None
    assert summary_of(auto=[None, None]).best is None
    undefined = summary_of(auto=[None, None], de=[0.5, 0.6])
    assert (undefined.best, undefined.t_test, undefined.notes[0].code) == ("de", None, "cs_undefined")


def test_runs_equal_single_jobs_and_targets_do_not_stop_them():
    fields = {"max_evaluations": 4000, "target_cs": 0.7, "target_k": 3, **PAPER}
    comparison = compare(IRIS, ["tlbo", "acde", "average_link"], 3, **fields)
    assert len(comparison.runs) == 9
    for run in comparison.runs[:6]:
        job = AutoCluster(method=run.method, random_state=run.seed, stop_at_target=False, **fields).fit(IRIS)
        assert (run.k, run.cs, run.fe_count) == (job.n_clusters_, pytest.approx(job.cs_), 4000)
        assert run.fe_to_target == job.result_.fe_to_target
    by_name = {method.method: method for method in comparison.methods}
    reached = [run.fe_to_target for run in comparison.runs[:3] if run.fe_to_target]
    assert by_name["tlbo"].fe_to_target.mean == pytest.approx(np.mean(reached))
    assert by_name["tlbo"].target_share == pytest.approx(len(reached) / 3)
    link = by_name["average_link"]
    assert (link.k.mean, link.fe_to_target, link.target_share) == (3, None, 0)


def test_every_method_is_measured_in_the_same_space():
    X, seen = load_wine().data, []
    compare(X, ["auto", "kmeans"], 1, on_run=lambda run, labelling: seen.append((run.cs, labelling.labels)))
    assert len(seen) == 2
    for cs, labels in seen:
        assert cs == pytest.approx(cs_score(X / X.std(axis=0), labels))


def test_native_thread_pools_are_left_as_they_were():
    with threadpool_limits(limits=2, user_api="blas"):
        before = threadpool_info()
        compare(IRIS, ["tlbo"], 8, max_evaluations=3000)
        assert threadpool_info() == before


def test_one_run_can_be_stopped():
    spec = ComparisonSpec(methods=["tlbo"], max_evaluations=10**12)
    assert run_once(as_table(IRIS), spec, 4, lambda now: now.fe_count > 100).stopped_by == "callback"


def test_importing_comparisons_loads_no_numerics():
    code = "import sys, autok.comparison; sys.exit(bool({'numba', 'scipy', 'sklearn'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
