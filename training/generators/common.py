"""Draws and distortions that the generators share."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.random import Generator

from autok.numeric.arrays import Floats, Ints


class Labelled(NamedTuple):
    """Rows, and their classes from 0; -1 is noise."""

    values: Floats
    classes: Ints
    categories: tuple[int, ...] = ()  # the columns whose values are codes for words

    def table(self) -> Floats | pl.DataFrame:
        """The rows as a user would send them."""
        if not self.categories:
            return self.values
        frame = pl.DataFrame(self.values, orient="row", nan_to_null=True)
        return frame.with_columns(
            pl.format("kind {}", pl.nth(at).cast(pl.Int32)).alias(frame.columns[at]) for at in self.categories
        )


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def log_integer(rng: Generator, low: int, high: int) -> int:
    return int(log_uniform(rng, low, high + 1))


def rotation(rng: Generator, width: int) -> Floats:
    q, r = np.linalg.qr(rng.normal(size=(width, width)))
    return np.asarray(q * np.sign(np.diag(r)))


def class_sizes(rng: Generator, n_rows: int, k: int, fewest: int = 8) -> Ints:
    shares = np.exp(rng.normal(size=k) * rng.choice([0, 0.25, 0.6, 1.1], p=[0.35, 0.25, 0.25, 0.15]))
    return np.maximum(fewest, np.round(n_rows * shares / shares.sum())).astype(np.int64)


def stack(parts: list[Floats]) -> Labelled:
    return Labelled(np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts]))


def standardised(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12))


def with_noise_rows(rng: Generator, data: Labelled, share: float, margin: float) -> Labelled:
    low, high = data.values.min(axis=0), data.values.max(axis=0)
    pad = margin * (high - low)
    noise = rng.uniform(low - pad, high + pad, size=(max(1, int(share * len(data.values))), len(low)))
    return Labelled(np.vstack([data.values, noise]), np.append(data.classes, np.full(len(noise), -1)))


def useless_columns(rng: Generator, n_rows: int, count: int) -> Floats:
    """Columns of unit variance that say nothing of the classes."""
    draws = [rng.normal, rng.uniform, rng.exponential]
    odds = [1, 0, 0] if rng.random() < 0.5 else [0.4, 0.4, 0.2]
    return standardised(np.column_stack([draws[i](size=n_rows) for i in rng.choice(3, count, p=odds)]))


def coded_column(rng: Generator, n_rows: int) -> Floats:
    """A flag, a year or a rating that says nothing of the classes."""
    levels = rng.choice([2, 2, 2, 3, 3, 4, 5, 5, 7, 10])
    return rng.choice(levels, n_rows, p=rng.dirichlet(np.full(levels, rng.choice([1.5, 30])))).astype(float)


def with_coded_columns(rng: Generator, values: Floats) -> Floats:
    return np.column_stack([values, *(coded_column(rng, len(values)) for _ in range(log_integer(rng, 1, 3)))])


def skewed(rng: Generator, values: Floats, share: float, strength: float) -> Floats:
    """Turn a share of the columns into amounts, whose logarithms hold the structure."""
    amounts = np.exp(np.clip(standardised(values), -8, 8) * strength * rng.uniform(0.7, 1.3, values.shape[1]))
    return np.where(rng.random(values.shape[1]) < share, amounts, values)


def in_mixed_units(rng: Generator, values: Floats) -> Floats:
    return np.asarray(values * np.exp(rng.normal(size=values.shape[1]) * rng.choice([0.6, 1.5, 3])))


def with_gaps(rng: Generator, values: Floats) -> Floats:
    """Cells missing at random, in every column or in a few. Each row keeps its first cell."""
    rates = log_uniform(rng, 0.02, 0.25) * (rng.random(values.shape[1]) < rng.choice([0.3, 1]))
    gaps = rng.random(values.shape) < rates
    gaps[gaps.all(axis=1), 0] = False
    return np.where(gaps, np.nan, values)


def with_copies(rng: Generator, data: Labelled) -> Labelled:
    """A block of identical rows: apart, where it is a class as dormant accounts are, or among the others."""
    count, row = max(8, int(log_uniform(rng, 0.05, 2) * len(data.values))), rng.integers(len(data.values))
    point, label = data.values[row], data.classes[row]
    if rng.random() < 0.7:
        low, spread = np.quantile(data.values, 0.002, axis=0), data.values.std(axis=0)
        point, label = low - spread * log_uniform(rng, 0.7, 4), data.classes.max() + 1
    values = np.vstack([data.values, np.tile(point, (count, 1))])
    return Labelled(values, np.append(data.classes, np.full(count, label)))


def rounded(values: Floats, steps_in_a_deviation: float) -> Floats:
    step = (values.std(axis=0) + 1e-12) / steps_in_a_deviation
    return np.asarray(np.round(values / step) * step)
