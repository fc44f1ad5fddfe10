"""What fitting learned about a table's columns, as plain data that turns any later rows into a matrix."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, model_validator

from autok.errors import InputError
from autok.limits import DEFAULT_LIMITS, Limits
from autok.numeric.arrays import Floats, Mask
from autok.read_options import DETECT, DecimalMark, ReadOptions
from autok.tables.choice import suggestion
from autok.tables.encode.matrix import Filled, fill_gaps, side_by_side
from autok.tables.infer.numbers import Numbers, read_numbers, refuse_doubt
from autok.tables.read.files import read_table
from autok.tables.table import Origin, Table, TrainingLayout, folded, quoted
from autok.tables.write.export import ADDED_COLUMNS, out_of_the_way


class Encoder(BaseModel, frozen=True):
    """Positions, as values or as keys, are those of the training table."""

    names: list[str]  # of every column of the training table
    origin: Origin
    positions: list[int]  # of the clustered columns
    levels: dict[int, list[str]] = {}  # of the clustered categories
    decimal_commas: list[int] = []
    categories: list[int] = []  # the columns that describe clusters, clustered or not
    fills: list[float] = []  # for each column of the matrix, what stands in for a missing value

    @model_validator(mode="after")
    def _refuse_unknown_positions(self) -> Self:
        if not self.positions or min(self.positions) < 0 or max(self.positions) >= len(self.names):
            raise ValueError("positions must lie within names")
        return self

    @property
    def feature_names(self) -> list[str]:
        """One for each column of the matrix."""
        names = []
        for position in self.positions:
            name, levels = self.names[position], self.levels.get(position)
            names += [name] if levels is None else [f"{name}={level}" for level in levels]
        return names

    @property
    def feature_positions(self) -> list[int]:
        """For each column of the matrix, the column that it comes from."""
        return [position for position in self.positions for _ in self.levels.get(position, [None])]

    def read(
        self, source: bytes | Path, options: ReadOptions = DETECT, limits: Limits = DEFAULT_LIMITS
    ) -> Table:
        """Read a file of new rows. What a short file cannot show is taken from the training file."""
        return read_table(source, options, limits, training_layout=TrainingLayout(self.names, self.origin))

    def encode(self, table: Table) -> tuple[Floats, Mask]:
        """The matrix of the usable rows of `table`, and which rows those are."""
        sources = self._locate(table)
        values = self.gather(table, sources, self._numbers(table, sources))
        if np.isfinite(values).all():
            return values, np.ones(len(values), np.bool_)
        return self.complete(table, sources, values)[:2]

    def gather(self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]) -> Floats:
        """The matrix, with NaN for what is missing. `sources` says where the clustered columns are."""
        if self._takes_as_it_is(table):
            cells = np.asarray(table.cells)
            whole = sources == list(range(len(table.names)))
            return np.ascontiguousarray(cells if whole else cells.take(sources, axis=1), np.float64)
        columns = []
        for position, source in zip(self.positions, sources, strict=True):
            if position in self.levels:
                from autok.tables.infer.categories import indicators

                columns += indicators(table.column(source), self.levels[position])
            else:
                refuse_doubt(table, source, numbers[source])
                columns.append(numbers[source].values)
        return side_by_side(columns)

    def complete(self, table: Table, sources: list[int], values: Floats) -> Filled:
        """Deal with the cells of `gather`'s matrix that are not finite."""
        if (infinite := np.isinf(values)).any():
            row, column = divmod(int(infinite.argmax()), values.shape[1])
            source = sources[self.positions.index(self.feature_positions[column])]
            raise table.refusal(row, source, "infinity cannot be clustered")
        return fill_gaps(values, self.fills)

    def _takes_as_it_is(self, table: Table) -> bool:
        return isinstance(table.cells, np.ndarray) and not self.levels

    def _numbers(self, table: Table, sources: list[int]) -> dict[int, Numbers]:
        if self._takes_as_it_is(table):
            return {}
        commas = set(self.decimal_commas)
        usual: dict[int, DecimalMark] = {
            source: "," if position in commas else "."
            for position, source in zip(self.positions, sources, strict=True)
            if position not in self.levels
        }
        # A file with another delimiter came from another program, and must show its own decimal mark.
        if table.origin.options.delimiter not in (None, self.origin.options.delimiter):
            return read_numbers(table, range(len(table.names)))
        return read_numbers(table, list(usual), self.origin.options.decimal, usual)

    def _locate(self, table: Table) -> list[int]:
        if table.names == self.names:
            return self.positions
        if table.origin.named:
            wanted = [self.names[position] for position in self.positions]
            found = {name: position for position, name in enumerate(table.names)}
            if table.names[-2:] == ADDED_COLUMNS:  # labelled rows, in which the user's own were renamed
                moved = {name: out_of_the_way(name, self.names) for name in ADDED_COLUMNS}
                found |= {name: found[other] for name, other in moved.items() if other in found}
            if not all(name in found for name in wanted):
                known = set(self.names)
                respelled = {folded(name): at for name, at in found.items() if name not in known}
                found |= {
                    name: respelled.pop(folded(name))
                    for name in wanted
                    if name not in found and folded(name) in respelled
                }
            if not (absent := [name for name in wanted if name not in found]):
                return [found[name] for name in wanted]
            if self.origin.named:
                others = sorted(set(table.names) - set(self.names)) or table.names
                message = f"the column {quoted(absent[0])} is missing. {suggestion(absent[0], others)}"
                raise InputError(message, column=absent[0])
        if len(table.names) == len(self.names):
            return self.positions
        if len(table.names) == len(self.positions):
            return list(range(len(self.positions)))
        widths = " or ".join(map(str, sorted({len(self.names), len(self.positions)})))
        raise InputError(
            f"the rows have {len(table.names)} columns, but the model takes {widths}", field="data"
        )
