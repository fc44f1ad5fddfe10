"""The matrix that a table becomes."""

from dataclasses import dataclass, field

import numpy as np

from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Features:
    """The usable rows of a table as finite numbers in the user's units."""

    values: Floats  # C-contiguous float64, one row for each usable row; never written to
    names: list[str]
    # For each column: -1 for a number; for a category's 0/1 indicator, an id that its levels share.
    groups: Ints
    usable: Mask  # one for each input row
    weights: Floats | None = None  # one for each usable row
    imputed: Mask | None = None  # for each usable row, whether any of its cells was filled in
    fills: Floats | None = None  # for each column, what was filled in
    notes: list[Note] = field(default_factory=list)

    def gaps(self, rows: Ints) -> Mask:
        """Which cells of `rows` were filled in."""
        if self.imputed is None:
            return np.zeros((len(rows), len(self.names)), np.bool_)
        return np.asarray(self.imputed[rows, None] & (self.values[rows] == self.fills))
