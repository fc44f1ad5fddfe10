"""The matrix that a table becomes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autok.core.positions import Positions, positions_at
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask
from autok.preprocess.layout import Layout


@dataclass(frozen=True)
class Features:
    """The usable rows of a table in the user's units: numbers, codes for categories, and NaN for gaps.

    An encoder sets `marked_as_vectors` when the columns together are one vector that it made, such as a
    text's. They are then never scaled one by one, and none has wild values. `auto` and `leiden` compare such
    rows by angle, whatever their width. An embedding that the user brings is recognised without it.
    """

    values: Floats  # C-contiguous float64, one row for each usable row; never written to
    layout: Layout
    names: list[str]  # of `layout.features`: a category has one for each level
    usable: Mask  # one for each input row
    weights: Floats | None = None  # one for each usable row
    incomplete: Mask | None = None  # for each usable row, whether it has a gap; none if no row has
    notes: list[Note] = field(default_factory=list)
    column_names: list[str] = field(default_factory=list)  # one for each column of `values`
    scales: dict[int, list[str]] = field(default_factory=dict)  # ordered features: value v is word v - 1
    about_columns: list[Note] = field(default_factory=list)  # one column each; `notes` has them in brief
    marked_as_vectors: bool = False
    terms: Callable[[Ints], Any] | None = None  # for some usable rows, a CSR array of what was embedded
    positions: Positions = 0  # of the input rows
    sampled_share: float = 1  # of the whole table, if the input rows are a sample

    def input_rows(self, rows: Ints) -> Ints:
        """Where some usable rows are among the input rows."""
        return rows if len(self.values) == len(self.usable) else np.flatnonzero(self.usable)[rows]

    def positions_of(self, rows: Ints) -> Ints:
        """Where some usable rows are in the whole table."""
        return positions_at(self.positions, self.input_rows(rows))
