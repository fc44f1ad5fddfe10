"""The fewest rows that a cluster may have, held to on every row: a search sees only a float32 sample."""

import numpy as np
from scipy.spatial.distance import cdist

from autok.core.assigners import Assigner, Gaussians, Prototypes
from autok.core.problem import Problem
from autok.notes import Note
from autok.numeric.arrays import Floats
from autok.numeric.geometry import distances_to_means

_BALANCING_CELLS = 3 * 10**8
_BALANCING_ROUNDS = (20, 2000)


def min_cluster_size(problem: Problem) -> int:
    """The spec's, or √n: higher than other methods need, because CS rewards peeling off a few outliers."""
    roomy = min(round(problem.n_rows**0.5), problem.n_rows // (2 * max(2, problem.k_range[0])))
    return problem.spec.min_cluster_size or max(problem.min_cluster_size, roomy)


def assigner_for(problem: Problem, centres: Floats) -> tuple[Assigner, list[Note]]:
    """Drop under-filled centres while `k_min` allows, and after that move the borders between clusters."""
    points, least = problem.space.transform(problem.features.values), min_cluster_size(problem)
    moves = 4 * len(centres)
    while True:
        nearest = Prototypes(points=centres, clusters=np.arange(len(centres)))
        labels = nearest.assign(points)
        sizes = np.bincount(labels, minlength=len(centres))
        if sizes.min() >= least:
            return nearest, []
        if len(centres) <= max(2, problem.k_range[0]):
            if moves and not sizes.all() and (gaps := distances_to_means(points, labels, centres)).any():
                centres[sizes.argmin()], moves = points[gaps.argmax()], moves - 1
                continue
            if _has_room(problem, len(centres), least) and (balanced := _balance(points, centres, least)):
                message = f"Borders between clusters were moved so that none has under {least} rows."
                return balanced, [Note(code="borders_moved", message=message)]
            if problem.spec.min_cluster_size is None:  # a default gives way to the number of clusters
                return nearest, []
        centres = np.delete(centres, sizes.argmin(), axis=0)


def _has_room(problem: Problem, k: int, least: int) -> bool:
    """Equal rows cannot be parted, so more than `least` copies of a row still fill only one cluster."""
    copies = np.unique(problem.keys, return_counts=True)[1]
    return bool(np.minimum(copies, least).sum() >= k * least)


def _balance(points: Floats, centres: Floats, least: int) -> Gaussians | None:
    """Give short clusters a head start in squared distance until none is short, if that can be done."""
    squares, starts = cdist(centres, points, "sqeuclidean"), np.zeros(len(centres))
    for _ in range(np.clip(_BALANCING_CELLS // squares.size, *_BALANCING_ROUNDS)):
        costs = squares - starts[:, None]
        sizes = np.bincount(costs.argmin(axis=0), minlength=len(centres))
        short = sizes.argmin()
        if sizes[short] >= least:
            balanced = _with_head_starts(centres, starts)
            return balanced if np.array_equal(np.bincount(balanced.assign(points)), sizes) else None
        costs[short] = np.inf
        needed = squares[short] - costs.min(axis=0)  # the head start that would win each row
        enough = np.partition(needed, least - 1)[least - 1]
        if not (needed > enough).any():
            break
        starts[short] = (enough + needed[needed > enough].min()) / 2
    return None


def _with_head_starts(centres: Floats, starts: Floats) -> Gaussians:
    # Only directions in which the centres differ can change which one wins, and wide data has far more.
    span = np.linalg.qr(centres.T)[0]
    whiteners = np.broadcast_to(span, (len(centres), *span.shape))
    return Gaussians(means=centres, whiteners=whiteners, offsets=starts / 2, clusters=np.arange(len(centres)))
