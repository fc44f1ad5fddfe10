"""Tell topics from what one cloud of rows would give."""

from typing import NamedTuple

import numpy as np
from scipy.fft import dct

from autok.methods.auto.topics.directions import unit_length
from autok.methods.auto.topics.levels import Level
from autok.numeric.arrays import Floats

_ROWS = 1500
_SURE = 4.0  # standard errors; some thirty levels are tested
_MATTERS = 0.05  # of what the cloud gives; directions are not exactly Gaussian, which many rows would show


class Gap(NamedTuple):
    k: int
    excess: float  # in variance explained


def gaps(levels: list[Level], others: Floats, seed: int) -> list[Gap]:
    """The `levels` that explain `others`, rows that they were not fitted to, better than they do a cloud.

    The cloud is a random rotation of those rows into each other. It has exactly their covariance, and cannot
    be told from them if they are one Gaussian (the rotation test of Langsrud 2005).
    """
    others, rng = others[:_ROWS], np.random.default_rng(seed)
    middle, signs = others.mean(axis=0), rng.choice(np.array([-1, 1], np.float32), (len(others), 1))
    cloud = unit_length(dct(signs * (others - middle), axis=0, norm="ortho") + middle)
    found = []
    for level in levels:
        real, chance = _explained(level, others), _explained(level, cloud)
        excess, error = real.mean() - chance.mean(), np.sqrt((real.var() + chance.var()) / len(others))
        if excess > max(_SURE * error, _MATTERS * abs(chance.mean())):
            found.append(Gap(level.k, float(excess)))
    return found


def _explained(level: Level, units: Floats) -> Floats:
    """How much less each row's squared distance is to its nearest mean than to the origin."""
    squares = np.einsum("ij,ij->i", level.means, level.means)
    return np.asarray((2 * level.means @ units.T - squares[:, None]).max(axis=0))
