"""The fewest rows that a cluster may have: the defaults, and holding to a size on every row."""

import numpy as np

from autok.core.assigners import Assigner, Prototypes
from autok.core.problem import Problem
from autok.methods.common.assigning import attach
from autok.methods.common.repair import move_borders
from autok.methods.common.sample import Sample
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_means, cluster_sizes, distances_to_means
from autok.preprocess.outliers import SMALLEST_GROUP
from autok.preprocess.scaling import Space

_MOVES_A_CENTRE = 4  # an empty centre is moved to the worst-fitted row; this bounds the tries


def default_floor(problem: Problem) -> int:
    """Fewer rows than this are outliers rather than a cluster. It grows slowly, to spare small real ones."""
    low, high = problem.k_range
    grown = min(round(np.log2(problem.n_rows) / 2), SMALLEST_GROUP)
    return 1 if low == high else max(1, min(problem.min_cluster_size, grown))


def evolutionary_floor(problem: Problem) -> int:
    """The spec's, or √n: higher than other methods need, because CS rewards peeling off a few outliers."""
    roomy = min(round(problem.n_rows**0.5), problem.n_rows // (2 * max(2, problem.k_range[0])))
    return problem.spec.min_cluster_size or max(problem.min_cluster_size, roomy)


def absorb(points: Floats, labels: Ints, kept: Mask) -> Ints:
    """`labels` of the `kept` clusters alone, renumbered. The other points join their nearest neighbour."""
    return attach(points, np.where(kept, np.cumsum(kept) - 1, -1)[labels])


def hold_size(
    problem: Problem, sample: Sample, labels: Ints, k: int, assigner: Assigner
) -> tuple[Assigner, list[Note]]:
    """An assigner that keeps the stated size. If `assigner` fails, the sample's points serve."""
    least = problem.min_cluster_size
    if cluster_sizes(problem.assign(problem.space, assigner)[1], k).min() >= least:
        return assigner, []
    while k > 1 and (sizes := cluster_sizes(labels, k, sample.counts)).min() < least:
        labels, k = absorb(sample.points, labels, np.arange(k) != sizes.argmin()), k - 1
    by_rows = Prototypes(points=sample.points, clusters=labels)
    # A row with gaps may not go where its filled point went.
    exact = problem.features.incomplete is None
    if exact or cluster_sizes(problem.assign(problem.space, by_rows)[1], k).min() >= least:
        return by_rows, []
    return hold_size_by_centres(problem, cluster_means(sample.points, labels, k, sample.weights), least)


def hold_size_by_centres(
    problem: Problem, centres: Floats, least: int, space: Space | None = None
) -> tuple[Assigner, list[Note]]:
    """Drop under-filled centres while `k_min` allows, and after that move the borders between clusters."""
    moves, weights = _MOVES_A_CENTRE * len(centres), problem.features.weights
    # A stated size is counted in rows. By default, a heavy row counts as several.
    support = (
        None if weights is None or problem.spec.min_cluster_size else np.maximum(1, weights / weights.mean())
    )
    while True:
        nearest = Prototypes.of_centres(centres)
        points, labels = problem.assign(space or problem.space, nearest)
        sizes = cluster_sizes(labels, len(centres), support)
        if sizes.min() >= least:
            return nearest, []
        if len(centres) <= max(2, problem.k_range[0]):
            if moves and not sizes.all() and (gaps := distances_to_means(points, labels, centres)).any():
                centres[sizes.argmin()], moves = points[gaps.argmax()], moves - 1
                continue
            if _has_room(problem, len(centres), least) and (moved := move_borders(points, centres, least)):
                message = f"Borders between clusters were moved so that none has under {least} rows."
                return moved, [Note(code="borders_moved", message=message)]
            if problem.spec.min_cluster_size is None:  # a default gives way to the number of clusters
                return nearest, []
        centres = np.delete(centres, sizes.argmin(), axis=0)


def _has_room(problem: Problem, k: int, least: int) -> bool:
    """Equal rows cannot be parted, so more than `least` copies of a row still fill only one cluster."""
    copies = np.unique(problem.keys, return_counts=True)[1]
    return bool(np.minimum(copies, least).sum() >= k * least)
