"""Samples chosen by the rows' content, so that row order never changes a result."""

import numpy as np
from numpy.typing import NDArray

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks

Keys = NDArray[np.uint64]

_DRAWS_A_ROW = 4  # several draws a row keep small differences in weight from being rounded away


def row_keys(values: Floats, seed: int) -> Keys:
    """A pseudo-random number for each row, equal for equal rows."""
    bits = values.view(np.uint64)
    salts: Keys = np.random.default_rng(seed).integers(0, 2**63, bits.shape[1:], np.uint64) * np.uint64(2)
    salts += np.uint64(1)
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
        order = np.argsort(keys)
        picked = order[np.arange(size) * len(keys) // size] if size < len(keys) else order
    else:
        order = np.lexsort((weights, keys))
        cumulative = np.cumsum(weights[order])
        size = min(size, _DRAWS_A_ROW * len(keys))
        picked = order[np.searchsorted(cumulative, (np.arange(size) + 0.5) * cumulative[-1] / size)]
    return np.random.default_rng(0).permutation(picked)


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
