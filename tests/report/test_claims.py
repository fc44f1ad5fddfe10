"""What a result says of K is true, whatever the method."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autok.core.assigners import Prototypes
from autok.core.labelling import label_rows
from autok.core.problem import Partition
from autok.pipeline import cluster
from autok.registry import METHODS
from autok.spec import Spec
from autok.tables import as_table
from tests.report.labellings import around, labelled

NAMED_K = re.compile(r"K = (\d+)|(\d+) (?:\w+ )?(?:cluster|segment|group|class)|the (\d+) that")


def named(explanation):
    return {int("".join(groups)) for groups in NAMED_K.findall(explanation)}


def result_of(values, method, **fields):
    budget = {"max_evaluations": 200} if "max_evaluations" in METHODS[method].fields else {}
    return cluster(as_table(values), Spec(method=method, **budget, **fields)).result


@pytest.mark.parametrize("method", METHODS)
@settings(derandomize=True, deadline=None, max_examples=10)
@given(
    seed=st.integers(0, 99),
    fields=st.sampled_from([{}, {"k": 1}, {"k": 7}, {"k_max": 2}, {"k_min": 5}, {"min_cluster_size": 25}]),
)
def test_an_explanation_names_no_other_k(method, seed, fields):
    rng = np.random.default_rng(seed)
    values = around(rng.normal(size=(4, 2)) * 15, each=20, seed=seed)[0].round()
    values[: seed % 3] += 500
    values[rng.random(len(values)) < seed % 2 / 3, 0] = np.nan
    result = result_of(values, method, **fields)
    assert named(result.explanation) <= {result.k}


def test_an_explanation_follows_when_a_cluster_wins_no_row():
    problem = labelled(*around([[0], [9]])).problem
    centres = Prototypes.of_centres(np.array([[-1.0], [50], [1]]))
    labelling = label_rows(problem, Partition(problem.space, centres, "It found 3 clusters.", fe_count=1))
    assert named(labelling.partition.explanation) == {labelling.k} == {2}


@pytest.mark.parametrize("method", ["kmeans", "gmm", "ward", "hdbscan"])
def test_a_k_at_its_upper_bound_is_not_strong(method):
    values = around([[0, 0], [40, 0], [0, 40]])[0]
    results = [result_of(values, method, **fields) for fields in ({"k_max": 3}, {"k_max": 6}, {"k": 3})]
    assert [(each.k, each.structure) for each in results] == [(3, "moderate"), (3, "strong"), (3, "strong")]
