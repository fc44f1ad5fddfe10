"""Tables from studies, whose classes were named by people and need not have gaps between them."""

import numpy as np
from numpy.random import Generator

from autok.numeric.arrays import Floats
from training.generators import common, tables
from training.generators.common import Labelled, log_integer, log_uniform

_ONE_CLASS = 0.08  # the chance of it, so that the judge cannot know classes by the look of the table alone


def _lopsided(rng: Generator, n_rows: int, width: int, skew: float) -> Floats:
    """A cloud of about unit spread, with a long tail along some of its axes."""
    cloud, bends = rng.normal(size=(n_rows, width)), skew * rng.normal(size=width) + 1e-3
    cloud = np.expm1(cloud * bends) / bends / np.exp(0.6 * bends**2)
    return np.asarray(cloud - cloud.mean(axis=0))


def _recorded(rng: Generator, values: Floats, odds: list[float]) -> Floats:
    """`odds` favour each of `tables.as_recorded`'s styles."""
    styles = rng.choice(len(odds), values.shape[1], p=rng.dirichlet(odds))
    pairs = zip(common.standardised(values).T, styles, strict=True)
    return np.column_stack([tables.as_recorded(rng, column, style) for column, style in pairs])


def screening(rng: Generator) -> Labelled:
    """Many usual cases, and one or two rare kinds whose cases run from mild to extreme."""
    n_rows, hidden, width = log_integer(rng, 200, 2500), log_integer(rng, 2, 6), log_integer(rng, 4, 20)
    shares = [log_uniform(rng, 0.05, 0.35) / count for count in range(1, rng.choice([2, 2, 3]))]
    shares = [] if rng.random() < 2 * _ONE_CLASS else shares
    classes = rng.choice(1 + len(shares), n_rows, p=[1 - sum(shares), *shares])
    latent = _lopsided(rng, n_rows, hidden, rng.uniform(0, 0.7))
    for kind in range(1, 1 + len(shares)):
        rows, direction = classes == kind, common.rotation(rng, hidden)[0]
        severity = log_uniform(rng, 3.5, 9) * rng.lognormal(0, rng.uniform(0.15, 0.5), rows.sum())
        latent[rows] = latent[rows] * log_uniform(rng, 0.8, 2) + np.outer(severity, direction)
    loadings = rng.normal(size=(hidden, width)) * rng.lognormal(0, 1, (hidden, width))
    values = common.standardised(latent @ loadings)
    values += rng.normal(size=values.shape) * log_uniform(rng, 0.05, 0.5)
    values = _recorded(rng, values, [2, 1.2, 0.3, 0.1, 0.05, 0.2])
    return Labelled(common.in_mixed_units(rng, values), classes)


def patients(rng: Generator) -> Labelled:
    """Two or three outcomes, and findings that each say a little of them. Flags and grades are numbers."""
    k = 1 if rng.random() < _ONE_CLASS else rng.choice([2, 2, 2, 3])
    classes = np.repeat(np.arange(k), common.class_sizes(rng, log_integer(rng, 150, 1200), k, 25))
    n_rows, width = len(classes), log_integer(rng, 6, 30)
    stage = classes + rng.normal(size=n_rows) * rng.uniform(0, 0.3) if k > 1 else rng.normal(size=n_rows) / 2
    effects = rng.normal(size=width) * (rng.random(width) < rng.uniform(0.6, 1.2))
    effects *= log_uniform(rng, 2.6, 5.5) / (np.linalg.norm(effects) + 1e-9)
    values = np.outer(stage, effects) + rng.normal(size=(n_rows, width))
    for _ in range(log_integer(rng, 1, 4)):  # age, build and the like, which a few findings follow
        followers = rng.choice(width, rng.integers(2, 5), replace=False)
        values[:, followers] += np.outer(rng.normal(size=n_rows), rng.normal(size=len(followers)))
    values = _recorded(rng, values, [2, 0.8, 0.1, 1.5, 1.5, 0.6])
    return Labelled(common.in_mixed_units(rng, values), classes)


def varieties(rng: Generator) -> Labelled:
    """Lopsided classes in families. Kin may touch, and all vary most in a way that tells none apart."""
    k = 1 if rng.random() < _ONE_CLASS else log_integer(rng, 2, 40 if rng.random() < 0.25 else 10)
    width = log_integer(rng, 5 + k // 2, 40 + 2 * k)
    hidden = min(width, log_integer(rng, 3 + k // 3, 8 + k))
    spreads = np.arange(1, hidden + 1) ** -rng.uniform(0.2, 0.9)
    near, far, means = log_uniform(rng, 2.6, 5), log_uniform(rng, 5, 14), np.zeros((k, hidden))
    for new in range(1, k):
        step = rng.normal(size=hidden)
        length = (near if rng.random() < 0.6 else far) * rng.lognormal(0, 0.2)
        means[new] = means[rng.integers(new)] + step / np.linalg.norm(step) * length
    n_rows = max(log_integer(rng, 100, 2500), 10 * k)
    skew, unevenness, parts = rng.uniform(0.1, 0.6), rng.uniform(0.05, 0.35), []
    for mean, size in zip(means, common.class_sizes(rng, n_rows, k, 6), strict=True):
        cloud = _lopsided(rng, size, hidden, skew) * rng.lognormal(0, unevenness, hidden)
        parts.append(mean + cloud @ common.rotation(rng, hidden) * rng.lognormal(0, unevenness))
    latent, classes, _ = common.stack(parts)
    latent[:, 0] += _lopsided(rng, len(latent), 1, skew)[:, 0] * rng.uniform(0, 2)
    values = common.standardised((latent * spreads) @ rng.normal(size=(hidden, width)))
    values += rng.normal(size=values.shape) * log_uniform(rng, 0.03, 0.35) * rng.lognormal(0, 0.5, width)
    values = _recorded(rng, values, [3, 0.6, 0.4, 0.15, 0.03, 0.15])
    return Labelled(common.in_mixed_units(rng, values) if rng.random() < 0.5 else values, classes)
