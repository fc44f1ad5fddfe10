"""Disjoint sets (union-find). Each item points to its parent, and a set's root to itself."""

import numpy as np

from autok.numeric.arrays import Ints
from autok.numeric.jit import kernel


@kernel
def find(parents: Ints, item: int | np.int64) -> int | np.int64:
    """The root of `item`'s set. The path to it is halved on the way."""
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return item


@kernel
def set_labels(parents: Ints) -> Ints:
    """Each item's set, numbered in order of first appearance."""
    numbers, labels, count = np.zeros(len(parents), np.int32), np.empty(len(parents), np.int32), 0
    for item in range(len(parents)):
        root = find(parents, item)
        if not numbers[root]:
            count += 1
            numbers[root] = count
        labels[item] = numbers[root] - 1
    return labels
