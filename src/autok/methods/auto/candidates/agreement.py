"""How much candidate partitions agree, from the pairs of rows that they keep together."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel
from autok.numeric.simd import count_bits

_PAIRS = 2**14


class Agreement(NamedTuple):
    """The share of sampled pairs that both of two candidates keep together."""

    together: Floats

    @property
    def rand(self) -> Floats:
        """The adjusted Rand index between every two candidates."""
        own = self.together.diagonal()
        chance = own[:, None] * own
        return np.asarray((self.together - chance) / ((own[:, None] + own) / 2 - chance + 1e-9))

    @property
    def nesting(self) -> Floats:
        """At [i, j], 1 if every cluster of j lies inside a cluster of i, and 0 for chance."""
        own = self.together.diagonal()
        return np.asarray((self.together / (own + 1e-9) - own[:, None]) / (1 - own[:, None] + 1e-9))

    def among(self, kept: Ints) -> "Agreement":
        return Agreement(self.together[np.ix_(kept, kept)])


def measure_agreement(labelings: Ints) -> Agreement:
    """`labelings` is candidates by rows, and the rows are in random order."""
    n_rows = labelings.shape[1]
    shifts = 1 + np.arange(-(-_PAIRS // n_rows)) % (n_rows - 1)
    labelings = labelings.astype(np.int16)
    same = np.hstack([labelings == np.roll(labelings, shift, axis=1) for shift in shifts])[:, :_PAIRS]
    return Agreement((_common_bits(np.packbits(same, axis=1).view(np.int64)) / _PAIRS).astype(np.float32))


@kernel
def _common_bits(bits: NDArray[np.int64]) -> Floats:
    counts = np.empty((len(bits), len(bits)))
    for i in range(len(bits)):
        for j in range(i + 1):
            total = 0
            for word in range(bits.shape[1]):
                total += count_bits(bits[i, word] & bits[j, word])
            counts[i, j] = counts[j, i] = total
    return counts
