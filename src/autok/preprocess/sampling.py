"""Samples chosen by the rows' content, so that row order never changes a result."""

import numpy as np
from numpy.typing import NDArray

from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks

Keys = NDArray[np.uint64]

_FIRST_LOOK = 256  # rows; nearly every column that varies does so within them
_DRAWS_A_ROW = 4  # several draws a row keep small differences in weight from being rounded away


def varying_columns(values: Floats) -> Mask:
    """The columns that have two different stated values."""
    first = values[:_FIRST_LOOK]
    varying = np.asarray(np.fmax.reduce(first) > np.fmin.reduce(first))
    if len(values) > len(first) and len(rest := np.flatnonzero(~varying)):

        def extremes(rows: slice) -> Floats:
            return np.array([np.fmin.reduce(block := values[rows, rest]), np.fmax.reduce(block)])

        found = np.vstack(map_blocks(extremes, len(values), len(rest)))
        varying[rest] = np.fmax.reduce(found) > np.fmin.reduce(found)
    return varying


def row_keys(values: Floats, seed: int, columns: Mask | None = None) -> Keys:
    """A pseudo-random number for each row, equal for rows that are equal in `columns`, or in all."""
    bits, salts = values.view(np.uint64), np.zeros(values.shape[1], np.uint64)
    hashed = np.arange(len(salts)) if columns is None else np.flatnonzero(columns)
    drawn = np.random.default_rng(seed).integers(0, 2**63, len(hashed), np.uint64)
    salts[hashed] = drawn * np.uint64(2) + np.uint64(1)  # a salt of 0 leaves its column out
    return np.concatenate(map_blocks(lambda rows: _hash_rows(read_only(bits[rows]), salts), *bits.shape))


@kernel
def _hash_rows(bits: Keys, salts: Keys) -> Keys:
    keys = np.empty(len(bits), np.uint64)
    negative_zero, half = np.uint64(1 << 63), np.uint64(32)
    for row in range(len(bits)):
        key = np.uint64(0)
        for column in range(len(salts)):
            cell = bits[row, column] if bits[row, column] != negative_zero else np.uint64(0)
            cell = (cell ^ (cell >> half)) * salts[column] + salts[column]
            key += cell ^ (cell >> half)
        key *= np.uint64(0x9E3779B97F4A7C15)
        keys[row] = key ^ (key >> half)
    return keys


def distinct_rows(keys: Keys, size: int) -> Ints:
    """Up to `size` rows that all differ, in random order. A smaller sample is a prefix of a larger one."""
    share = 1.2 * (size + 100) / len(keys)  # a little over, so that one pass nearly always finds enough
    while True:
        near = np.flatnonzero(keys < np.uint64(share * 2.0**64)) if share < 1 else np.arange(len(keys))
        first = np.unique(keys[near], return_index=True)[1]
        if len(first) >= size or share >= 1:
            return near[first[:size]]
        share *= 8


def proportional_rows(keys: Keys, weights: Floats | None, size: int) -> Ints:
    """Up to `size` rows in random order, each drawn in proportion to its copies and its weight."""
    if weights is None:
        return spaced_rows(np.argsort(keys), size)
    order = np.lexsort((weights, keys))
    cumulative = np.cumsum(weights[order])
    size = min(size, _DRAWS_A_ROW * len(keys))
    return spaced_rows(
        order[np.searchsorted(cumulative, (np.arange(size) + 0.5) * cumulative[-1] / size)], size
    )


def spaced_rows(order: Ints, size: int) -> Ints:
    """Up to `size` of the rows in `order`, evenly spaced along it and then shuffled."""
    picked = order[np.arange(size) * len(order) // size] if size < len(order) else order
    return np.random.default_rng(0).permutation(picked)


def pick(importance: Floats, size: int) -> tuple[Ints, Floats]:
    """`size` positions, or all if they fit, spaced evenly by importance; and the chance that each had."""
    if len(importance) <= size:
        return np.arange(len(importance)), np.ones(len(importance))
    chances = importance * (size / importance.sum())
    while chances.max() > 1 + 1e-6:  # a chance over 1 is cut to 1, and the excess shared out
        certain = chances >= 1
        chances = np.where(certain, 1, chances * (size - certain.sum()) / chances[~certain].sum())
    chosen = np.unique(np.searchsorted(np.cumsum(chances), np.arange(size) + 0.5))
    return chosen, np.minimum(chances[chosen], 1)


def stratified_rows(labels: Ints, keys: Keys, rows: Ints, each: int) -> Ints:
    """`rows` less its noise, topped up so that every cluster has `each` rows, or all that it has."""
    rows = rows[labels[rows] >= 0]
    short = np.bincount(labels[rows], minlength=labels.max() + 1) < each
    if not short.any():
        return rows
    extra = np.flatnonzero(np.append(short, False)[labels])
    extra = extra[np.lexsort((keys[extra], labels[extra]))]
    place_in_cluster = np.arange(len(extra)) - np.searchsorted(labels[extra], labels[extra])
    return np.concatenate([rows[~short[labels[rows]]], extra[place_in_cluster < each]])
