"""Tell topics from what one cloud of rows would give."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.fft import dct

from autok.methods.auto.topics.evidence import Evidence
from autok.methods.auto.topics.levels import Level
from autok.numeric.arrays import Floats
from autok.numeric.geometry import unit_length
from autok.numeric.pca import principal_axes

_ROWS = 1024  # of a half; and the fewest of its cloud, so that chance is known well even for a small one
_SURE = 4.0  # standard errors; some fifty levels are tested
# A cloud is matched only roughly, and the more roughly the more a few axes explain of it. Both are shares of
# what it explains, and cover the largest misfit seen in generated clouds.
_MISFIT, _MISFIT_OF_FEW_AXES = 0.05, 0.7
_ROTATIONS = 16  # enough to know their spread
_WIDE_AXES, _STRETCHES = 8, 20


class Gap(NamedTuple):
    k: int
    excess: float  # in variance explained


def gaps(evidence: Evidence, seed: int) -> Iterator[Gap]:
    """The levels of each half that explain the other half's rows better than they do a cloud."""
    rng = np.random.default_rng(seed)
    for levels, held_out in zip(evidence.halves, evidence.held_out, strict=True):
        rows = held_out[:_ROWS]
        cloud = _cloud(rows, rng)
        for level in reversed(levels):  # the broad ones are quickest
            real, chance = _explained(level, rows), _explained(level, cloud)
            excess, error = real.mean() - chance.mean(), _standard_error(chance, len(rows))
            share = min(abs(chance.mean()), 1 - chance.mean())
            if excess > max(_SURE * error, share * (_MISFIT + _MISFIT_OF_FEW_AXES * share)):
                yield Gap(level.k, float(excess))


def _standard_error(chance: Floats, count: int) -> float:
    """Of the mean over `count` rows. Whole rotations vary less than their rows suggest."""
    means = chance.reshape(-1, count).mean(axis=1)
    spread = means.std(ddof=1) if len(means) >= _ROTATIONS else chance.std() / count**0.5
    return float(spread * (1 + 1 / len(means)) ** 0.5)


def _cloud(units: Floats, rng: np.random.Generator) -> Floats:
    """The directions of one Gaussian, with the covariance of `units`.

    Mixing the rows by a random orthogonal matrix keeps their covariance and nothing else (the rotation test
    of Langsrud 2005). Scaling the result to length 1 narrows its widest axes, which are stretched back.
    """
    middle, signs = units.mean(axis=0), np.array([-1, 1], np.float32)
    flipped = rng.choice(signs, (_ROWS // len(units), len(units), 1)) * (units - middle)
    cloud = np.vstack(dct(flipped, axis=1, norm="ortho")) + middle
    axes = principal_axes(units, _WIDE_AXES)[0].astype(np.float32)
    wanted, before = np.mean((units @ axes) ** 2, axis=0), cloud @ axes
    along, across = before, (np.einsum("ij,ij->i", cloud, cloud) - np.sum(before**2, axis=1)).clip(1e-9)
    for _ in range(_STRETCHES):
        shares = along**2 / (across + np.sum(along**2, axis=1))[:, None]
        along = along * np.sqrt(wanted / shares.mean(axis=0).clip(1e-20))
    return unit_length(cloud + (along - before) @ axes.T)


def _explained(level: Level, units: Floats) -> Floats:
    """How much less each row's squared distance is to its nearest mean than to the origin."""
    squares = np.einsum("ij,ij->i", level.means, level.means)
    return np.asarray((2 * level.means @ units.T - squares[:, None]).max(axis=0))
