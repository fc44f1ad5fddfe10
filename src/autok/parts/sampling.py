"""The first pass: rows drawn by their positions, and any that would change how a column is read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np

from autok.core.positions import positions_at
from autok.errors import InputError
from autok.model import Model
from autok.numeric.arrays import Floats, Ints
from autok.numeric.packing import Packed
from autok.parts.tasks import Deliver, Parts, PickedRows, Task
from autok.spec import Spec
from autok.tables import Table, prepare
from autok.tables.infer.extremes import extremes, stated_extremes
from autok.tables.infer.missing_codes import is_suspect
from autok.tables.infer.numbers import Numbers
from autok.tables.lazy import pl
from autok.tables.table import stacked

_MOST_TEXTS = 2**15  # the search for topics reads no more than about that
_PROBED_CELLS = 100  # of a column of text; with no number among them, it holds words


@dataclass(frozen=True)
class Drawn:
    rows: PickedRows | None
    ends: Packed  # each column's lowest number negated, and its highest; NaN if it has none
    holders: Packed  # of each end that is suspect, the first row's position; or else -1

    def __add__(self, later: Self) -> Self:
        is_beyond = (later.ends > self.ends) | np.isnan(self.ends)
        ends, holders = np.fmax(self.ends, later.ends), np.where(is_beyond, later.holders, self.holders)
        return type(self)(joined(self.rows, later.rows), ends, holders)


class Draw(Task[Drawn], frozen=True):
    """One row from each of `size` even stretches of the table, so that its order and its parts do not matter.

    A code for "missing", such as -999, is known by being a column's extreme, so its row is taken too.
    """

    stage: ClassVar[str] = "sampling"
    delivers: ClassVar[bool] = False

    kind: Literal["draw"] = "draw"
    n_rows: int
    size: int
    seed: int

    @cached_property
    def positions(self) -> Ints:
        bounds = np.arange(self.size + 1) * self.n_rows // self.size
        return np.random.default_rng(self.seed).integers(bounds[:-1], bounds[1:])

    def visit(self, batch: Table, deliver: Deliver) -> Drawn:
        first, numbers = batch.position(0), _plain_numbers(batch)
        ends, holders = np.full((2, len(batch.names)), np.nan), np.full((2, len(batch.names)), -1)
        for column, found in extremes(batch, numbers).items():
            low, high = stated_extremes(numbers[column].values) if np.isnan(found[0]) else found
            ends[:, column] = -low, high
            for side, end in enumerate((low, high)):
                if is_suspect(end):
                    holders[side, column] = first + np.argmax(numbers[column].values == end)
        drawn = self.positions[slice(*self.positions.searchsorted([first, first + batch.n_rows]))]
        rows = np.append(drawn, holders[holders >= 0]) - first
        return Drawn(batch.take(rows) if len(rows) else None, ends, holders)


def draw_sample(parts: Parts, seed: int, on_share: Callable[[float], object]) -> Table:
    task = Draw(n_rows=parts.n_rows, size=min(parts.sample_size, parts.n_rows), seed=seed)
    drawn = parts.run(task, on_share)
    assert drawn.rows is not None
    return sample_at(drawn.rows, np.append(task.positions, drawn.holders[drawn.holders >= 0]), parts.n_rows)


def thinned_for_text(sample: Table, spec: Spec, previous: Model | None) -> Table:
    """Every text of a sample has to be embedded, and then takes as much room as hundreds of numbers."""
    if isinstance(sample.cells, np.ndarray) or all(column.dtype != pl.String for column in sample.cells):
        return sample
    positions = positions_at(sample.positions, np.arange(0, sample.n_rows, -(-sample.n_rows // _MOST_TEXTS)))
    thinned = sample_at(sample, positions, round(sample.n_rows / sample.sampled_share))
    try:
        encoder = previous.encoder if previous else prepare(thinned, spec)[0]
    except InputError:  # the search will say so, if it holds for the whole sample
        return sample
    return thinned if encoder.embedding else sample


def sample_at(rows: Table, positions: Ints, n_rows: int) -> Table:
    """Those of `rows` that have these `positions`, once each and in order, as a sample of `n_rows`."""
    own = positions_at(rows.positions, np.arange(rows.n_rows))
    order, wanted = np.argsort(own, kind="stable"), np.sort(positions, kind="stable")  # both nearly sorted
    wanted = wanted[np.diff(wanted, prepend=-1) > 0]
    return replace(rows.take(order[own[order].searchsorted(wanted)]), sampled_share=len(wanted) / n_rows)


def joined(first: Table | None, second: Table | None) -> Table | None:
    return stacked([first, second]) if first and second else first or second


def _plain_numbers(batch: Table) -> dict[int, Numbers]:
    """Far quicker than `read_numbers`, and enough to see a code by."""
    if isinstance(batch.cells, np.ndarray):
        return {column: Numbers(values) for column, values in enumerate(batch.cells.T)}
    return {column: Numbers(_cast(cells)) for column, cells in enumerate(batch.cells) if _has_numbers(cells)}


def _has_numbers(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric()
    return not np.isnan(_cast(cells.drop_nulls().head(_PROBED_CELLS))).all()


def _cast(cells: pl.Series) -> Floats:
    return cells.cast(pl.Float64, strict=False).to_numpy()
