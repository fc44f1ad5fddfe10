"""Wild values: a few cells that lie so far from the rest of their column that they would set its scale."""

from typing import NamedTuple

import numpy as np

from autok.notes import Note
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks

# In ranges of the rest of the column. Even a long tail leaves no empty stretch of ten ranges, so clean data
# has no wild value. One that is nearer than a hundred may still belong to a small, real group.
_WILD, _EXTREME = 10, 100
_SHARE = 50  # one value in this many, at each end, may be wild
_FEW, _FEW_SHARE = 5, 10  # or in a short column this many, up to a tenth
_LINE_CELLS = 256  # short rows are compared several at a time, so that the loop is vectorised


class WildCells(NamedTuple):
    """Each field has an entry for each cell."""

    rows: Ints
    columns: Ints
    values: Floats
    is_extreme: Mask

    def extreme_rows(self, most: int) -> Ints:
        """The rows with an extreme value. More than `most` in one column are a group, and are not listed."""
        rows, columns = self.rows[self.is_extreme], self.columns[self.is_extreme]
        return rows[np.bincount(columns)[columns] <= max(_FEW, most)]

    def notes(self, names: list[str]) -> list[Note]:
        notes = []
        for column in np.unique(self.columns):
            values = np.sort(self.values[self.columns == column])
            example = f"{values[np.abs(values).argmax()]:,.10g}"
            found = (
                f"1 value, {example}," if len(values) == 1 else f"{len(values):,} values, such as {example},"
            )
            message = f'"{names[column]}" has {found} far from all its others, which alone set its scale.'
            notes.append(Note(code="wild_values", message=message, column=names[column]))
        return notes


class Bulk(NamedTuple):
    """For each column, the least and the greatest of its values that are not wild."""

    low: Floats
    high: Floats

    def _bounds(self, ranges: float) -> tuple[Floats, Floats]:
        """So many ranges beyond each end. A column that is all but constant has no range to judge by."""
        with np.errstate(over="ignore"):
            margin = np.where(self.high > self.low, ranges * (self.high - self.low), np.inf)
            return self.low - margin, self.high + margin

    def wild_cells(self, values: Floats) -> WildCells:
        width = values.shape[1]
        low, high = np.tile(self._bounds(_WILD), 1 + _LINE_CELLS // width)

        def find(rows: slice) -> Ints:
            return _outside(read_only(values[rows].ravel()), low, high) + int(rows.start * width)

        rows, columns = np.divmod(np.concatenate(map_blocks(find, *values.shape)), width)
        found, (least, most) = values[rows, columns], self._bounds(_EXTREME)
        return WildCells(rows, columns, found, (found < least[columns]) | (found > most[columns]))


@kernel
def _outside(cells: Floats, low: Floats, high: Floats) -> Ints:
    """The positions of the cells beyond their bounds, which repeat. Nearly always there are none."""
    found = []
    for start in range(0, len(cells), len(low)):
        line, count = cells[start : start + len(low)], 0
        for place in range(len(line)):
            count += (line[place] < low[place]) | (line[place] > high[place])
        for place in range(len(line) if count else 0):
            if line[place] < low[place] or line[place] > high[place]:
                found.append(start + place)
    return np.array(found, np.intp)


def find_bulk(values: Floats) -> Bulk:
    """From a sample of rows with NaN for gaps. Each tail is followed outwards up to its first wide gap."""
    ordered = values.T.copy()
    ordered.sort(axis=1)
    counts = np.count_nonzero(~np.isnan(ordered), axis=1)[:, None]
    tails = np.maximum(counts // _SHARE, np.minimum(_FEW, counts // _FEW_SHARE))
    from_end = (tails - np.arange(tails.max() + 1)).clip(0)
    lower = np.take_along_axis(ordered, from_end, axis=1)
    upper = np.take_along_axis(ordered, (counts - 1 - from_end).clip(0), axis=1)
    return Bulk(-_edge(-lower, -upper[:, :1]), _edge(upper, lower[:, :1]))


def _edge(rising: Floats, other_end: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        is_gap = np.diff(rising, axis=1) > _WILD * (rising[:, :-1] - other_end)
    last = np.column_stack([is_gap, np.ones(len(rising), np.bool_)]).argmax(axis=1)
    return np.asarray(rising[np.arange(len(rising)), last])
