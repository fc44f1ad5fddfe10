"""Data with one group, in the shapes that tempt a method to divide it."""

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

from autok.numeric.arrays import Floats
from training.generators import common
from training.generators.common import Labelled, log_integer, log_uniform


def _margin(rng: Generator, column: Floats, style: int) -> Floats:
    """A normal column turned into another distribution with one peak."""
    match style:
        case 1:
            return np.asarray(ndtr(column))
        case 2:
            return np.exp(column * rng.uniform(0.3, 1.6))
        case 3:
            return np.asarray(-np.log(ndtr(column)))
        case 4:
            return np.clip(np.round(column * rng.uniform(0.7, 2) + rng.uniform(1, 3)), 0, rng.integers(4, 10))
        case 5:
            return np.sinh(column * rng.uniform(0.5, 1.2))
        case 6:
            return np.maximum(column + rng.uniform(0, 1.2), 0) ** rng.uniform(1, 2)
        case _:
            return column


def evenly_spaced(rng: Generator) -> Labelled:
    """Readings at regular steps along a line, such as times or positions, with a few steps skipped."""
    n_rows = log_integer(rng, 40, 3000)
    breaks = rng.random(n_rows) < log_uniform(rng, 1, 40) / n_rows
    if rng.random() < 0.4:
        breaks = np.arange(n_rows) % max(8, n_rows // log_integer(rng, 6, 50)) == 0
    widest = max(1.0, min(8, n_rows / (1 + breaks.sum()) / 4))
    steps = 1 + breaks * rng.uniform(0.3, widest) + rng.normal(size=n_rows) * rng.choice([0, 0.02, 0.2])
    values = np.outer(steps.cumsum(), rng.normal(size=rng.choice([1, 1, 2, 3, 5])))
    return Labelled(
        values + rng.normal(size=values.shape) * rng.choice([0, 0, 0.1]), np.zeros(n_rows, np.int64)
    )


def structureless(rng: Generator) -> Labelled:
    n_rows = log_integer(rng, 5, 60) if rng.random() < 0.15 else log_integer(rng, 60, 3500)
    width = log_integer(rng, 1, 150 if rng.random() < 0.15 else 30) if rng.random() < 0.75 else 2
    values = rng.normal(size=(n_rows, width))
    if rng.random() < 0.45:
        factors = rng.choice([width, log_integer(rng, 1, width)])
        shared = rng.normal(size=(n_rows, factors)) @ rng.normal(size=(factors, width)) / np.sqrt(factors)
        values = common.standardised(shared + values * rng.choice([0.02, 0.3, 1]))
    styles = np.full(width, rng.choice(6, p=[0.42, 0.22, 0.2, 0.06, 0.06, 0.04]))
    if rng.random() < 0.25:
        styles = np.where(rng.random(width) < rng.random(), 0, rng.integers(7, size=width))
    values = np.column_stack([_margin(rng, c, style) for c, style in zip(values.T, styles, strict=True)])
    if not styles.any() and rng.random() < 0.4:
        freedom = rng.uniform(2, 6)
        values /= np.sqrt(rng.chisquare(freedom, (n_rows, 1)) / freedom)
    elif not styles.any() and width > 1 and rng.random() < 0.15:
        values *= rng.random((n_rows, 1)) ** (1 / width) / np.linalg.norm(values, axis=1, keepdims=True)
    if rng.random() < 0.15:
        values[: log_integer(rng, 1, 1 + n_rows // 60)] *= log_uniform(rng, 3, 50)
    if rng.random() < 0.15:
        values = common.rounded(values, log_uniform(rng, 2, 20))
    if rng.random() < 0.25:
        values = common.with_coded_columns(rng, values)
    elif rng.random() < 0.05:
        values = np.column_stack([common.coded_column(rng, n_rows) for _ in range(min(width, 12))])
    values = common.in_mixed_units(rng, values) if rng.random() < 0.4 else values
    return Labelled(values, np.zeros(n_rows, np.int64))
