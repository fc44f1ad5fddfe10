"""Search for the least inertia at one K."""

from collections.abc import Callable

import numpy as np

from autok.algorithms.kmeans.lloyd import KMeansFit, lloyd
from autok.algorithms.kmeans.resize import merge, split
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_sizes
from autok.numeric.jit import kernel

_DEEPEST_BREATH = 5  # centres added and removed at once, as in breathing k-means (Fritzke 2020)
_TOLERANCE = 1e-5  # the share of the inertia that a step must save
_TRANSFER_PASSES = 30  # a bound on the time; passes end sooner once no row moves
_ROUGH_DESCENT = 20, 30 * _TOLERANCE  # steps and tolerance for centres that are about to be merged
_NEAR_BORDER = 1.3  # a row whose move would cost more than this times its saving is not looked at again


def improve(
    points: Floats,
    weights: Floats,
    fit: KMeansFit,
    rng: np.random.Generator,
    restarts: int,
    should_stop: Callable[[float], bool],
) -> list[KMeansFit]:
    """The local optima reached from `fit` and from `restarts` random starts, best first."""
    optima: list[KMeansFit] = []
    k, chances = len(fit.centres), weights.astype(np.float64) / weights.sum(dtype=np.float64)
    for attempt in range(restarts + 1):
        if attempt:
            starts = rng.choice(len(points), k, replace=False, p=chances)
            fit = lloyd(points, points[starts], weights, tolerance=_TOLERANCE)
        done = attempt / (restarts + 1)
        for depth in _breaths(k, attempt):
            if should_stop(done):
                return sorted([*optima, fit], key=lambda optimum: optimum.inertia)
            fit = _breathe(points, weights, fit, depth, rng)
        optima.append(_settle(points, weights, fit))
    return sorted(optima, key=lambda optimum: optimum.inertia)


def _breaths(k: int, attempt: int) -> list[int]:
    """How many centres to add and remove in each round. Restarts only add variety, so get fewer rounds."""
    deepest = min(k, max(_DEEPEST_BREATH, k // 10))
    depths = [deepest, (deepest + 1) // 2, 1]
    return depths * 3 if attempt == 0 else depths[: attempt % 3]


def _breathe(
    points: Floats, weights: Floats, fit: KMeansFit, depth: int, rng: np.random.Generator
) -> KMeansFit:
    """Add `depth` centres and take as many away, which moves them to where they serve most (Fritzke 2020)."""
    wider = lloyd(points, split(points, weights, fit, depth, rng, tries=2), weights, *_ROUGH_DESCENT)
    centres = merge(weights, wider, len(wider.centres) - len(fit.centres))
    return min(fit, lloyd(points, centres, weights, tolerance=_TOLERANCE), key=lambda each: each.inertia)


def _settle(points: Floats, weights: Floats, fit: KMeansFit) -> KMeansFit:
    fit = lloyd(points, fit.centres, weights, tolerance=_TOLERANCE / 100)
    centres, sizes = fit.centres.copy(), cluster_sizes(fit.labels, len(fit.centres), weights)
    _transfer_rows(points, weights, centres, sizes, fit.labels.copy())
    return min(fit, lloyd(points, centres, weights, max_steps=5), key=lambda each: each.inertia)


@kernel
def _transfer_rows(points: Floats, weights: Floats, centres: Floats, sizes: Floats, labels: Ints) -> None:
    """Hartigan's rule: move single rows, counting the shift of both means, which Lloyd's steps ignore."""
    k, width = centres.shape
    doubtful = np.ones(len(points), np.bool_)
    for _ in range(_TRANSFER_PASSES):
        moved = False
        for row in range(len(points)):
            own, weight = labels[row], weights[row]
            if not doubtful[row] or sizes[own] <= 1.001 * weight:
                continue
            saving, least, other = 0.0, np.inf, 0
            for cluster in range(k):
                distance = np.float32(0)
                for column in range(width):
                    gap = points[row, column] - centres[cluster, column]
                    distance += gap * gap
                if cluster == own:
                    saving = distance * sizes[own] / (sizes[own] - weight)
                elif distance * sizes[cluster] < least * (sizes[cluster] + weight):
                    least, other = distance * sizes[cluster] / (sizes[cluster] + weight), cluster
            doubtful[row] = least < _NEAR_BORDER * saving
            if least < saving * (1 - 1e-6):
                sizes[own] -= weight
                sizes[other] += weight
                for column in range(width):
                    cell = points[row, column]
                    centres[own, column] -= (cell - centres[own, column]) * weight / sizes[own]
                    centres[other, column] += (cell - centres[other, column]) * weight / sizes[other]
                labels[row], moved = other, True
        if not moved:
            break
