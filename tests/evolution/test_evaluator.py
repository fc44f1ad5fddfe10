"""The compiled evaluator beside plain NumPy, on random genes."""

import numba
import numpy as np
import pytest
from scipy.spatial.distance import cdist

from autok.core.problem import Problem
from autok.methods.evolution.kernel.evaluator import UNFIT, evaluate
from autok.methods.evolution.kernel.objectives import OBJECTIVES, score_of
from autok.methods.evolution.search import Search
from autok.spec import Spec
from autok.tables import as_table, prepare
from tests.indices.plain import AWKWARD, PLAIN, awkward_rows


@numba.njit(_nrt=False)
def compiled(evaluator, genes, bar):
    return evaluate(evaluator, genes, bar)


def new_search(X, **fields):
    spec = Spec(**{"method": "tlbo", "scale": "none", "refine": False, "min_cluster_size": 2} | fields)
    return Search(Problem(prepare(as_table(np.asarray(X, float)), spec)[1], spec))


def labels_of(search, genes):
    return cdist(search.layout.points, search.evaluator.encoding.active_centres(genes)).argmin(axis=1)


def genes_for(search, centres):
    placed = (np.array(centres) - search.problem.space.shift - search.layout.origin) / search.layout.unit
    return np.float32([*np.ones(len(centres)), *placed.ravel()])


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("kind", AWKWARD)
def test_the_loss_is_the_plain_index_of_the_repaired_genes(kind, objective):
    for seed, least in enumerate([1, 2, 5]):
        search = new_search(awkward_rows(kind, seed), objective=objective, min_cluster_size=least, k_max=8)
        for genes in search.populate(10).genes:
            loss = compiled(search.evaluator, genes, np.inf)
            labels = labels_of(search, genes)
            assert np.bincount(labels).min() >= least
            expected = PLAIN[objective](search.layout.points.astype(float), labels)
            assert score_of(objective, loss) == pytest.approx(expected, rel=1e-4, abs=1e-5)
            assert compiled(search.evaluator, genes, np.inf) == loss
        assert search.evaluator.tally["count"] == 20


@pytest.mark.parametrize("kind", AWKWARD)
def test_a_bound_rejects_only_what_the_exact_cs_would(kind):
    X = awkward_rows(kind, 7)
    exact, bounded, cut_short = new_search(X), new_search(X), 0
    for genes in exact.populate(100).genes:
        loss = compiled(exact.evaluator, genes, np.inf)
        for share in (0.3, 0.9, 0.9999):
            figure = compiled(bounded.evaluator, genes, loss * share)
            assert loss * share < figure <= loss
            cut_short += figure < loss
        assert compiled(bounded.evaluator, genes, loss) == loss
    assert cut_short > 50


def test_losses_stay_right_once_the_cache_has_overflowed():
    search = new_search(np.random.default_rng(0).normal(size=(200, 3)))
    population = search.populate(4000).genes
    first = [compiled(search.evaluator, genes, np.inf) for genes in population]
    assert [compiled(search.evaluator, genes, np.inf) for genes in population] == first


def test_the_smallest_cluster_is_switched_off_first_and_its_rows_move():
    search = new_search([[0], [1], [2], [10], [11], [13], [30], [31], [32]], k_max=4, min_cluster_size=2)
    genes = genes_for(search, [[1], [10.4], [13], [31]])
    compiled(search.evaluator, genes, np.inf)
    assert (genes[:4] > 0.5).tolist() == [True, True, False, True]
    assert np.bincount(labels_of(search, genes)).tolist() == [3, 3, 3]


def test_a_tie_goes_to_the_lowest_slot():
    search = new_search([[0], [1], [2], [10], [11], [12]], k_max=3)
    genes = genes_for(search, [[1], [11], [11]])
    compiled(search.evaluator, genes, np.inf)
    assert (genes[:3] > 0.5).tolist() == [True, True, False]


def test_a_centre_that_k_min_needs_is_moved_to_a_row():
    search = new_search(np.arange(40)[:, None], k=2)
    genes = genes_for(search, [[0], [0.1]])
    assert compiled(search.evaluator, genes, np.inf) < UNFIT
    assert np.bincount(labels_of(search, genes)).min() >= 2


def test_refining_moves_centres_to_their_clusters_means():
    search = new_search([[0], [1], [2], [10], [11], [15]], k=2, refine=True)
    genes = genes_for(search, [[0], [3]])
    compiled(search.evaluator, genes, np.inf)
    np.testing.assert_allclose(genes, genes_for(search, [[1], [12]]), atol=1e-6)
