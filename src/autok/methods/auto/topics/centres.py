"""Turn a level into the centres that label every row, within the spec's limits."""

import numpy as np
from scipy import sparse

from autok.core.assigners import Assigner, Prototypes
from autok.core.problem import Problem
from autok.methods.auto.topics.directions import Directions
from autok.methods.auto.topics.levels import FEWEST_ROWS, Level, Pieces
from autok.methods.common.repair import repair
from autok.methods.common.sizes import hold_size_by_centres
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_sizes, unit_length

_HOPS = 2  # over the graph; further ones change few labels
_SCATTER_ROWS = 4000  # enough for a covariance that is then shrunk by half
_ATTEMPTS = 5  # to replace a topic that comes out too small, where K may not fall


def within_size(problem: Problem, directions: Directions, levels: list[Level]) -> list[Level]:
    """`levels` without their topics that are under the stated `min_cluster_size`."""
    least = (problem.spec.min_cluster_size or 0) * len(directions) / problem.n_rows
    return [kept for level in levels if (kept := Level.of(level.pieces, level.topics, least)).k > 1]


def level_with(k: int, levels: list[Level], directions: Directions) -> Level:
    """`k` topics, merged from the next finer level, or divided from the finest."""
    if finer := [level for level in levels if level.k >= k]:
        return min(finer, key=lambda level: level.k).merged([k])[0]
    labels: Ints = np.zeros(len(directions), np.int32)
    if levels:
        labels = (directions.units @ max(levels, key=lambda level: level.k).centres.T).argmax(axis=1)
    return Level.of(Pieces.of(directions.units, _repaired(directions, labels, k, 0)), np.arange(k))


def fit_centres(
    problem: Problem, directions: Directions, graph: sparse.csr_array, level: Level
) -> tuple[Assigner, Ints, list[Note]]:
    """The assigner, the labels that it gives `directions`, and notes on what a stated size changed."""
    units, low, stated = directions.units, max(2, problem.k_range[0]), problem.spec.min_cluster_size or 0
    labels = _by_neighbourhood(units @ level.centres.T, graph)
    for _ in range(_ATTEMPTS):
        centres = _discriminants(units, labels)
        labels = (products := units @ centres.T).argmax(axis=1)
        large = _are_large(directions, labels, len(centres), low, stated)
        if large.sum() >= low:
            if not large.all():  # dropping a centre only adds to the others
                centres, labels = centres[large], products[:, large].argmax(axis=1)
            break
        labels = _repaired(directions, labels, max(low, len(centres)), stated)
    # Of centres that are equally long, the nearest is the one at the least angle.
    centres = directions.in_space(centres * np.mean(products.max(axis=1)).clip(1e-3))
    if not stated and large.sum() >= low:
        return Prototypes.of_centres(centres), labels, []
    assigner, notes = hold_size_by_centres(problem, centres, stated or 1)
    return assigner, problem.assign(problem.space, assigner, directions.sample.rows)[1], notes


def _by_neighbourhood(products: Floats, graph: sparse.csr_array) -> Ints:
    """Each row's nearest centre once it is averaged with its neighbours, which takes out much of its noise.

    A topic that would lose most of its rows that way is smaller than a neighbourhood, and keeps them.
    """
    alone, k = products.argmax(axis=1), products.shape[1]
    step = sparse.diags_array(1 / graph.sum(axis=1).clip(1e-30)) @ graph
    for _ in range(_HOPS):
        products = step @ products
    labels = products.argmax(axis=1)
    shrinks = 2 * cluster_sizes(labels, k) < cluster_sizes(alone, k)
    return np.asarray(np.where(shrinks[alone], alone, labels))


def _discriminants(units: Floats, labels: Ints) -> Floats:
    """For each topic, a direction of length 1 that picks out its rows: Fisher's, with shrinkage.

    Unlike the topic's mean, it discounts the ways in which rows differ within every topic.
    """
    means = Pieces.of(units, labels).means
    residuals = units[:_SCATTER_ROWS] - means[labels[:_SCATTER_ROWS]]
    scatter = residuals.T @ residuals
    scatter[np.diag_indices_from(scatter)] += scatter.diagonal().mean() + 1e-6
    return unit_length(np.linalg.solve(scatter, means.T).T)


def _are_large(directions: Directions, labels: Ints, k: int, low: int, stated: int) -> Mask:
    sample = directions.sample
    has_rows = cluster_sizes(labels, k, sample.copies) > _fewest_with_room(directions, low) - 0.5
    return has_rows & (cluster_sizes(labels, k, sample.counts) >= stated)


def _repaired(directions: Directions, labels: Ints, k: int, stated: int) -> Ints:
    least = _fewest_with_room(directions, k) * (directions.sample.counts / directions.sample.copies).mean()
    return repair(directions.sample, labels, k, max(stated, least * (1 - 1e-9)))


def _fewest_with_room(directions: Directions, k: int) -> int:
    """`FEWEST_ROWS`, unless the spec asks for so many topics that some must be smaller."""
    return int(np.clip(len(directions) // (2 * k), 1, FEWEST_ROWS))
