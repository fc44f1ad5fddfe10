"""The Leiden algorithm and the neighbour search, beside plain versions."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

from autok.algorithms.leiden import ladder, leiden
from autok.methods.auto.topics.neighbours import neighbours_by_angle
from benchmarks.generated_topics import generate_topics


def planted(seed, groups=6, size=25, outside=0.02):
    rng, truth = np.random.default_rng(seed), np.arange(groups * size) // size
    chances = np.where(truth == truth[:, None], 0.5, outside)
    upper = np.triu((rng.random(chances.shape) < chances) * rng.uniform(0.5, 1, chances.shape), 1)
    return upper + upper.T, truth


@pytest.mark.parametrize("seed", range(5))
def test_finds_planted_communities(seed):
    weights, truth = planted(seed)
    assert adjusted_rand_score(truth, leiden(sparse.csr_array(weights), 1, seed)) == 1


@pytest.mark.parametrize("resolution", [0.5, 1, 3, 10])
@pytest.mark.parametrize("seed", range(3))
def test_communities_are_connected_and_no_merge_raises_modularity(seed, resolution):
    weights, _ = planted(seed, outside=0.2)
    labels = leiden(sparse.csr_array(weights), resolution, seed)
    assert connected_components(weights * (labels == labels[:, None]))[0] == labels.max() + 1
    members, degrees = np.eye(labels.max() + 1)[labels], weights.sum(axis=1)
    gains = members.T @ (weights - resolution * np.outer(degrees, degrees) / degrees.sum()) @ members
    assert np.triu(gains, 1).max() < 1e-9


def test_a_graph_without_edges_keeps_its_nodes_apart():
    assert leiden(sparse.csr_array((4, 4)), 1, 0).tolist() == [0, 1, 2, 3]


def test_the_ladder_falls_and_passes_through_the_planted_communities():
    weights, truth = planted(0, groups=12, outside=0.005)
    pieces, levels = ladder(sparse.csr_array(weights), 0)
    counts = [level.max() + 1 for level in levels]
    assert counts == sorted(set(counts), reverse=True)
    assert max(adjusted_rand_score(truth, level[pieces]) for level in levels) == 1


@pytest.mark.parametrize(("rows", "recall"), [(900, 0.999), (2001, 0.999), (6000, 0.9)])
def test_neighbours_by_angle_are_the_nearest_or_nearly(rows, recall):
    units = generate_topics(rows, 40, 0, columns=64)[0]
    found = neighbours_by_angle(units, 10)
    exact = np.argsort(-units[:300] @ units.T, axis=1)[:, 1:11]
    assert (found.indices[:300, :, None] == exact[:, None]).any(axis=2).mean() > recall
    assert found.distances == pytest.approx(
        np.linalg.norm(units[found.indices] - units[:, None], axis=2), 1e-3
    )
