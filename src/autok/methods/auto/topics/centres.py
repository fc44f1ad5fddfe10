"""Turn a level into the centres that label every row, within the spec's limits."""

import numpy as np
from scipy import sparse

from autok.algorithms.kmeans.lloyd import lloyd
from autok.core.assigners import Assigner, Prototypes
from autok.core.problem import Problem
from autok.methods.auto.topics.directions import Directions
from autok.methods.auto.topics.levels import FEWEST_ROWS, Level, Pieces
from autok.methods.common.repair import repair
from autok.methods.common.sizes import hold_size_by_centres
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import closeness_to, cluster_sizes, unit_length
from autok.numeric.parallel import map_blocks

_HOPS = 2  # over the graph; further ones change few labels
_STEPS = 10  # of k-means, which settles the border of a topic that angles cannot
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
        labels = max(levels, key=lambda level: level.k).label(directions.units)
    return Level.of(Pieces.of(directions.units, _repaired(directions, labels, k, 0)), np.arange(k))


def fit_centres(
    problem: Problem, directions: Directions, graph: sparse.csr_array, level: Level
) -> tuple[Assigner, Ints, list[Note]]:
    """The assigner, the labels that it gives `directions`, and notes on what a stated size changed."""
    points, low, stated = directions.points, max(2, problem.k_range[0]), problem.spec.min_cluster_size or 0
    labels = _by_neighbourhood(directions.units @ level.centres.T, graph)
    if level.is_lopsided:
        labels = lloyd(points, Pieces.of(points, labels).means, max_steps=_STEPS).labels
    for _ in range(_ATTEMPTS):
        centres = _discriminants(points, labels)
        labels = (closeness := closeness_to(centres, points)).argmax(axis=1)
        large = _are_large(directions, labels, len(centres), low, stated)
        if large.sum() >= low:
            if not large.all():  # dropping a centre only adds to the others
                centres, labels = centres[large], closeness[:, large].argmax(axis=1)
            break
        labels = _repaired(directions, labels, max(low, len(centres)), stated)
    centres = directions.in_space(centres)
    if not stated and large.sum() >= low:
        return Prototypes.of_centres(centres), labels, []
    assigner, notes = hold_size_by_centres(problem, centres, stated or 1)
    return assigner, problem.assign(problem.space, assigner, directions.sample.rows)[1], notes


def _by_neighbourhood(closeness: Floats, graph: sparse.csr_array) -> Ints:
    """Each row's nearest centre once it is averaged with its neighbours, which takes out much of its noise.

    A topic that would lose most of its rows that way is smaller than a neighbourhood, and keeps them.
    """
    alone, k = closeness.argmax(axis=1), closeness.shape[1]
    step = sparse.diags_array(1 / graph.sum(axis=1).clip(1e-30)) @ graph
    for _ in range(_HOPS):
        closeness = step @ closeness
    labels = closeness.argmax(axis=1)
    shrinks = 2 * cluster_sizes(labels, k) < cluster_sizes(alone, k)
    return np.asarray(np.where(shrinks[alone], alone, labels))


def _discriminants(points: Floats, labels: Ints) -> Floats:
    """Centres along the directions that pick out each topic: Fisher's, with shrinkage.

    Those discount the ways in which rows differ within every topic. Centres that are equally long label by
    angle, so that a loose topic near the middle does not take in the edges of all the others. Where one topic
    is most of the rows it is the middle, and each centre must lie as far out as its topic does.
    """
    means = Pieces.of(points, labels).means
    points, labels = points[:_SCATTER_ROWS], labels[:_SCATTER_ROWS]

    def scatter_of(rows: slice) -> Floats:
        residuals = points[rows] - means[labels[rows]]
        return residuals.T @ residuals

    scatter = np.sum(map_blocks(scatter_of, *points.shape), axis=0)
    scatter[np.diag_indices_from(scatter)] += scatter.diagonal().mean() + 1e-12
    axes = unit_length(np.linalg.solve(scatter / scatter.max(), means.T).T)
    lengths, along = np.sum(axes * means, axis=1), points @ axes.T
    choices = np.full_like(lengths, lengths.mean()), lengths
    best = max(choices, key=lambda each: np.mean((along * each - each**2 / 2).argmax(axis=1) == labels))
    return np.asarray(axes * best[:, None])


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
