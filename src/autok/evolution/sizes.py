"""Hold the best centres to `min_cluster_size` on every row, since the search saw only a float32 sample."""

import numpy as np
from scipy.spatial.distance import cdist

from autok.arrays import Floats
from autok.assigners import Assigner, Gaussians, Prototypes
from autok.notes import Note
from autok.problem import Problem

_BALANCING_CELLS = 10**9
_BALANCING_ROUNDS = (20, 2000)


def assigner_for(problem: Problem, centres: Floats) -> tuple[Assigner, list[Note]]:
    """Drop under-filled centres while `k_min` allows, and after that move the borders between clusters."""
    points, least = problem.space.transform(problem.features.values), problem.min_cluster_size
    while True:
        nearest = Prototypes(points=centres, clusters=np.arange(len(centres)))
        sizes = np.bincount(nearest.assign(points), minlength=len(centres))
        if sizes.min() >= least:
            return nearest, []
        if len(centres) <= max(2, problem.k_range[0]):
            if balanced := _balance(points, centres, least):
                message = f"Borders between clusters were moved so that each has at least {least} rows."
                return balanced, [Note(code="borders_moved", message=message)]
            if problem.spec.min_cluster_size is None:  # a default gives way to the number of clusters
                return nearest, []
        centres = np.delete(centres, sizes.argmin(), axis=0)


def _balance(points: Floats, centres: Floats, least: int) -> Gaussians | None:
    """Give short clusters a head start in squared distance until none is short. Equal rows can prevent it."""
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
