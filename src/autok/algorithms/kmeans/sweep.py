"""K-means for every K, each started from its neighbours' solutions."""

from collections.abc import Callable

import numpy as np

from autok.algorithms.kmeans.lloyd import KMeansFit, as_float32, lloyd, row_weights
from autok.algorithms.kmeans.resize import merge, split
from autok.numeric.arrays import Floats

_QUICK_DESCENT = 6, 2e-3  # steps and tolerance; a start from a neighbouring K is nearly settled already


def sweep(
    points: Floats,
    k_max: int,
    rng: np.random.Generator,
    weights: Floats | None = None,
    effort: int = 1,
    k_min: int = 1,
    should_stop: Callable[[float], bool] = lambda fraction: False,
) -> list[KMeansFit]:
    """One fit for each K from `k_min` to `k_max`, or to as many clusters as the distinct rows allow.

    A round splits its way up past `k_max` and merges its way down, keeping the best fit at each K.
    `effort` is the number of rounds, and also lengthens each descent; 0 is half a round, up only.
    `should_stop` is told the share done after each fit; if it returns true, the fits so far are returned.
    """
    points, weights = as_float32(points), row_weights(points, weights)
    max_steps, tolerance, tries = (*_QUICK_DESCENT, 1) if effort <= 1 else (15 * effort, 2e-4 / effort, 2)
    top = k_max + (2 + k_max // 10 if effort else 0)
    fits = [grow(points, weights, k_min, rng)]
    k_min = len(fits[0].centres)
    up, down = list(range(1, top - k_min + 1)), list(range(top - k_min - 1, -1, -1))
    moves = [(place, place - 1) for place in up] + [(place, place + 1) for place in down if effort]
    moves *= max(1, effort)
    fresh = {(0, 1)}  # the sources that have changed since each move last used them
    for done, (place, source) in enumerate(moves, start=1):
        if source >= len(fits) or (source > place and (source, place) not in fresh):
            continue
        fresh.discard((source, place))
        if source < place:
            centres = split(points, weights, fits[source], 1, rng, tries)
        else:
            centres = merge(weights, fits[source], 1)
        if len(centres) != k_min + place:
            continue
        fit = lloyd(points, centres, weights, max_steps, tolerance)
        if place == len(fits) or fit.inertia < fits[place].inertia:
            fits[place : place + 1] = [fit]
            fresh.add((place, place - 1))
        if should_stop(done / len(moves)):
            break
    return fits[: k_max - k_min + 1]


def grow(points: Floats, weights: Floats, k: int, rng: np.random.Generator) -> KMeansFit:
    """A quick fit with `k` clusters, or as many as the distinct rows allow, made by repeated splitting."""
    fit = lloyd(points, points[:1], weights, max_steps=1)
    while (have := len(fit.centres)) < k:
        centres = split(points, weights, fit, min(k - have, 1 + have // 3), rng, tries=2)
        if len(centres) == have:
            break
        fit = lloyd(points, centres, weights, *_QUICK_DESCENT)
    return fit
