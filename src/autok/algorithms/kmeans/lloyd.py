"""Lloyd's k-means steps on float32 points, skipping the rows whose centre cannot have changed."""

from typing import NamedTuple

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
from autok.numeric.nearest.scan import INDEX, NEAREST, SECOND, nearest_two
from autok.numeric.parallel import parallel_map

_BLOCK_CELLS = 2**20  # fixed, so that sums are added in one order whatever the threads
_CHUNK_ROWS = 2048  # rows relabelled together, few enough to stay in the cache
_MOST_BLOCKS = 16  # each block has sums of its own, which every step must add up


class KMeansFit(NamedTuple):
    """Each row's label is its nearest centre; `inertia` is the weighted sum of squared distances to it."""

    centres: Floats  # float32
    labels: Ints  # int32
    inertia: float


def as_float32(values: Floats) -> Floats:
    """The one array type that the k-means kernels are compiled for."""
    values = np.ascontiguousarray(values, np.float32)
    return values if values.flags.writeable else values.copy()


def row_weights(points: Floats, weights: Floats | None) -> Floats:
    return np.ones(len(points), np.float32) if weights is None else as_float32(weights)


def lloyd(
    points: Floats,
    centres: Floats,
    weights: Floats | None = None,
    max_steps: int = 100,
    tolerance: float = 0.0,
) -> KMeansFit:
    """Move `centres` to their rows' means, up to `max_steps` times; with 0 steps, only label the rows.

    Stops once a step lowers the inertia by no more than the share `tolerance`. A centre that wins no row
    restarts at the worst-fitted row. Each step takes at most rows x centres x columns time.
    """
    points, weights = as_float32(points), row_weights(points, weights)
    centres = np.array(centres, np.float32, order="C")
    if centres.shape[1] != points.shape[1] or len(weights) != len(points) or not len(centres):
        raise ValueError("points, centres and weights do not match in shape")
    labels, errors = np.empty(len(points), np.int32), np.empty(len(points), np.float32)
    descend = _descend if points.size < 2 * _BLOCK_CELLS else _descend_in_blocks
    for restarts_left in range(len(centres), -1, -1):
        inertia, sums = descend(points, weights, centres, labels, errors, max_steps, float(tolerance))
        if sums[:, -1].all() or not (max_steps and inertia and restarts_left):
            break
        centres[sums[:, -1].argmin()] = points[errors.argmax()]  # the last sum counts rows
    return KMeansFit(centres, labels, inertia)


@kernel
def _descend(
    points: Floats,
    weights: Floats,
    centres: Floats,
    labels: Ints,
    slack: Floats,
    max_steps: int,
    tolerance: float,
) -> tuple[float, Floats]:
    """Returns the inertia and `_relabel`'s sums. `slack` ends as each row's part of the inertia."""
    sums, drift = np.zeros((len(centres), points.shape[1] + 2)), np.zeros(len(centres), np.float32)
    inertia = _relabel(points, weights, centres, drift, labels, slack, sums, np.intp(0))
    for step in range(1, max_steps + 1):
        gain = _move(centres, sums, drift)
        _relabel(points, weights, centres, drift, labels, slack, sums, step)
        inertia -= gain
        if gain <= tolerance * max(inertia, 0.0):
            break
    return _measure(points, weights, centres, labels, slack), sums


def _descend_in_blocks(
    points: Floats,
    weights: Floats,
    centres: Floats,
    labels: Ints,
    slack: Floats,
    max_steps: int,
    tolerance: float,
) -> tuple[float, Floats]:
    """`_descend`, with each step shared between threads."""
    count = min(_MOST_BLOCKS, points.size // _BLOCK_CELLS // 2 * 2)
    blocks = [slice(len(points) * i // count, len(points) * (i + 1) // count) for i in range(count)]
    sums, drift = np.zeros((count, len(centres), points.shape[1] + 2)), np.zeros(len(centres), np.float32)

    def relabel(block: int) -> float:
        rows, own = blocks[block], sums[block]
        return _relabel(points[rows], weights[rows], centres, drift, labels[rows], slack[rows], own, step)

    def measure(rows: slice) -> float:
        return _measure(points[rows], weights[rows], centres, labels[rows], slack[rows])

    step = 0
    inertia = sum(parallel_map(relabel, range(count)))
    while step < max_steps:
        step += 1
        gain = _move(centres, sums.sum(axis=0), drift)
        parallel_map(relabel, range(count))
        inertia -= gain
        if gain <= tolerance * max(inertia, 0.0):
            break
    return sum(parallel_map(measure, blocks)), sums.sum(axis=0)


@kernel
def _relabel(
    points: Floats,
    weights: Floats,
    centres: Floats,
    drift: Floats,
    labels: Ints,
    slack: Floats,
    sums: Floats,
    step: int | np.intp,
) -> float:
    """Bring `labels` and `sums` (of rows, then weight, then count) up to date. Step 0 returns the inertia.

    A row's slack is a lower bound on how much nearer its centre is than any other (Hamerly's bounds).
    """
    width, inertia = points.shape[1], 0.0
    doubtful = np.empty(_CHUNK_ROWS, np.int32)
    for start in range(0, len(points), _CHUNK_ROWS):
        count = 0
        for offset in range(min(_CHUNK_ROWS, len(points) - start)):
            row = np.uintp(start + offset)
            left = slack[row] - drift[np.uintp(labels[row])] if step else np.float32(-1)
            slack[row] = left
            doubtful[np.uintp(count)] = row
            count += int(left < 0)
        found = nearest_two(points, doubtful[:count], centres)
        for position in range(count):
            row, new = np.uintp(doubtful[position]), np.int32(found[INDEX, position])
            slack[row] = np.sqrt(found[SECOND, position]) - np.sqrt(found[NEAREST, position])
            if step and new == labels[row]:
                continue
            weight = np.float64(weights[row])
            inertia += weight * found[NEAREST, position]
            for side in range(2 if step else 1):
                cluster, sign = np.uintp(labels[row] if side else new), 1.0 - 2 * side
                for column in range(width):
                    sums[cluster, column] += sign * weight * points[row, column]
                sums[cluster, width] += sign * weight
                sums[cluster, width + 1] += sign * (weight > 0)
            labels[row] = new
    return inertia


@kernel
def _move(centres: Floats, sums: Floats, drift: Floats) -> float:
    """Move centres to their means, set how much slack each one's rows lose, and return the inertia saved."""
    width = centres.shape[1]
    gain = farthest = runner_up = 0.0
    for cluster in range(len(centres)):
        weight, moved = sums[cluster, width], 0.0
        if sums[cluster, width + 1] > 0 and weight > 0:
            for column in range(width):
                mean = np.float32(sums[cluster, column] / weight)
                moved += (np.float64(mean) - centres[cluster, column]) ** 2
                centres[cluster, column] = mean
        gain += weight * moved
        drift[cluster] = np.sqrt(moved)
        runner_up = max(runner_up, min(farthest, drift[cluster]))
        farthest = max(farthest, drift[cluster])
    for cluster in range(len(centres)):
        drift[cluster] += runner_up if drift[cluster] == farthest else farthest
    return gain


@kernel
def _measure(points: Floats, weights: Floats, centres: Floats, labels: Ints, errors: Floats) -> float:
    inertia = 0.0
    for row in range(len(points)):
        cluster, total = np.uintp(labels[row]), np.float32(0)
        for column in range(points.shape[1]):
            gap = points[row, column] - centres[cluster, column]
            total += gap * gap
        errors[row] = total * weights[row]
        inertia += errors[row]
    return inertia
