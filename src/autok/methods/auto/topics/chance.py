"""Tell topics from what one cloud of rows would give."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.fft import dct

from autok.methods.auto.topics.directions import Directions
from autok.methods.auto.topics.levels import Level, Pieces
from autok.numeric.arrays import Floats
from autok.numeric.geometry import closeness_to

_FITTED_ROWS, _TESTED_ROWS = 4000, 512  # of a half; more would show only gaps too small to matter
_ROTATIONS = 20
_SURE = 4.0  # standard deviations; some fifty levels are tested, each on few rotations
# At length 1 a cloud is not quite Gaussian, and the less so the more a few axes explain of it. Both are
# shares of what is explained, and cover the misfit of generated clouds.
_MISFIT, _MISFIT_OF_FEW_AXES = 0.05, 0.7


class Gap(NamedTuple):
    k: int
    excess: float  # in the share of variance explained


def gaps(directions: Directions, halves: list[list[Level]], seed: int) -> Iterator[Gap]:
    """The levels of each half of the rows that explain the other half better than they would a cloud."""
    rng, middle = np.random.default_rng(seed), len(directions) // 2
    parts = slice(middle), slice(middle, None)
    for levels, own, other in zip(halves, parts, parts[::-1], strict=True):
        units, points = directions.units[own][:_FITTED_ROWS], directions.points[own][:_FITTED_ROWS]
        tested = directions.points[other][:_TESTED_ROWS]
        variance = max(float(np.vdot(tested, tested)) / len(tested), 1e-30)
        for level in reversed(levels):  # the broad ones are quickest
            closeness = 2 * closeness_to(Pieces.of(points, level.label(units)).means, tested).T / variance
            chance = _rotations(closeness, rng).max(axis=1).mean(axis=1)
            excess, share = (
                closeness.max(axis=0).mean() - chance.mean(),
                min(chance.mean(), 1 - chance.mean()),
            )
            if excess > _SURE * chance.std() + abs(share) * (_MISFIT + _MISFIT_OF_FEW_AXES * abs(share)):
                yield Gap(level.k, float(excess))


def _rotations(measures: Floats, rng: np.random.Generator) -> Floats:
    """Linear `measures`, one row to a column, as they are once random orthogonal matrices mix the rows.

    That keeps the rows' covariance and nothing else, so rows from one Gaussian cannot be told from the
    result (the rotation test of Langsrud 2005).
    """
    middle = measures.mean(axis=1, keepdims=True)
    signs = rng.choice(np.array([-1, 1], np.float32), (_ROTATIONS, 1, measures.shape[1]))
    return np.asarray(dct(signs * (measures - middle), norm="ortho") + middle)
