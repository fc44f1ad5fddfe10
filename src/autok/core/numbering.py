"""From a cluster's index to the number that users see.

Inside the library, clusters are indexed from 0 to k-1: in assigners, means and every array. A run that
follows a previous model keeps its clusters' numbers, and never uses the number of a cluster that is gone
again. So the numbers are 0, 1, 2, … without those that are gone, and they rise with the indices.
"""

from collections.abc import Sequence

import numpy as np

from autok.numeric.arrays import Ints


def cluster_numbers(k: int, gone: Sequence[int]) -> list[int]:
    """The number of each of `k` clusters."""
    return sorted(set(range(k + len(gone))).difference(gone))[:k]


def numbered(indices: Ints, numbers: Sequence[int]) -> Ints:
    """Rows' labels from their clusters' indices. -1 stays."""
    if numbers[-1] == len(numbers) - 1:
        return indices
    return np.array([*numbers, -1], np.int32)[indices]
