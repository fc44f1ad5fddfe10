"""What fitting learned about a table's columns, as plain data that turns any later rows into a matrix."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from autok.arrays import Floats, Mask
from autok.errors import InputError
from autok.limits import DEFAULT_LIMITS, Limits
from autok.parallel import map_blocks
from autok.read_options import DETECT, DecimalMark, ReadOptions
from autok.tables.choice import suggestion
from autok.tables.files import read_table
from autok.tables.numbers import Numbers, read_numbers
from autok.tables.table import Origin, Table, quoted

_TRANSPOSED_CELLS = 2**15  # a block that stays in the processor's cache


class Encoder(BaseModel, frozen=True):
    """Keys and positions refer to `names`."""

    names: list[str]  # every column of the training table
    origin: Origin
    positions: list[int]  # of the clustered columns
    fills: list[float]  # for each clustered column, what stands in for a missing number
    levels: dict[int, list[str]] = {}  # of the clustered categories
    decimal_commas: list[int] = []
    categories: list[int] = []  # the columns that describe clusters, clustered or not

    @property
    def feature_names(self) -> list[str]:
        """One for each column of the matrix."""
        return [
            self.names[position] + suffix
            for position in self.positions
            for suffix in (
                [f"={level}" for level in self.levels[position]] if position in self.levels else [""]
            )
        ]

    @property
    def groups(self) -> list[int]:
        """For each column of the matrix: -1 for a number, else its category's position."""
        return [
            group
            for position in self.positions
            for group in ([position] * len(self.levels[position]) if position in self.levels else [-1])
        ]

    def read(
        self, source: bytes | Path, options: ReadOptions = DETECT, limits: Limits = DEFAULT_LIMITS
    ) -> Table:
        """Read a file of new rows. What a short file cannot show is taken from the training file."""
        return read_table(source, options, limits, like=(self.names, self.origin))

    def encode(self, table: Table) -> tuple[Floats, Mask]:
        """The matrix of the usable rows of `table`, and which rows those are."""
        sources = self._locate(table)
        if isinstance(table.cells, np.ndarray) and not self.levels:
            return self.assemble(table, sources, {})
        alike = table.origin.options.delimiter in (None, self.origin.options.delimiter)
        usual: dict[int, DecimalMark] = {
            source: "," if position in self._decimal_commas else "."
            for position, source in zip(self.positions, sources, strict=True)
            if position not in self.levels
        }
        decimal = self.origin.options.decimal if alike else None
        return self.assemble(
            table, sources, read_numbers(table, list(usual), decimal, usual if alike else None)
        )

    def assemble(
        self, table: Table, sources: list[int], numbers: Mapping[int, Numbers]
    ) -> tuple[Floats, Mask]:
        """`encode`, given where the clustered columns are in `table` and their numbers."""
        if isinstance(table.cells, np.ndarray) and not self.levels:
            whole = sources == list(range(len(table.names)))
            values = np.ascontiguousarray(
                table.cells if whole else table.cells.take(sources, axis=1), np.float64
            )
        else:
            pairs = zip(self.positions, sources, strict=True)
            values = _side_by_side([part for pair in pairs for part in self._parts(table, *pair, numbers)])
        if all_finite(values):
            return values, np.ones(len(values), np.bool_)
        widths = [len(self.levels.get(position, "1")) for position in self.positions]
        if (infinite := np.isinf(values)).any():
            row, column = divmod(int(infinite.argmax()), values.shape[1])
            raise table.refusal(row, np.repeat(sources, widths)[column], "infinity cannot be clustered")
        gaps = np.isnan(values)
        usable = np.asarray(~gaps.all(axis=1))
        values = np.where(gaps, np.repeat(self.fills, widths), values)
        return (values if usable.all() else values[usable]), usable

    @cached_property
    def _decimal_commas(self) -> frozenset[int]:
        return frozenset(self.decimal_commas)

    def _parts(
        self, table: Table, position: int, source: int, numbers: Mapping[int, Numbers]
    ) -> list[Floats]:
        if position not in self.levels:
            refuse_doubt(table, source, numbers[source])
            return [numbers[source].values]
        from autok.tables.categories import level_codes

        codes = level_codes(table.column(source), self.levels[position])
        absent = np.where(codes < 0, np.float32("nan"), np.float32(0))
        return [absent + (codes == level) for level in range(len(self.levels[position]))]

    def _locate(self, table: Table) -> list[int]:
        if table.names == self.names:
            return self.positions
        if table.origin.named:
            found = {name: position for position, name in enumerate(table.names)}
            absent = [
                self.names[position] for position in self.positions if self.names[position] not in found
            ]
            if not absent:
                return [found[self.names[position]] for position in self.positions]
            if self.origin.named:
                others = sorted(found.keys() - self.names) or table.names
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


def refuse_doubt(table: Table, position: int, numbers: Numbers) -> None:
    if (row := numbers.doubtful_row) is not None:
        cell = quoted(table.column(position)[row])
        reason = f"{cell} could have a decimal mark or a thousands separator; set decimal to '.' or ','"
        error = table.refusal(row, position, reason)
        error.field = "decimal"
        raise error


def all_finite(values: Floats) -> bool:
    return all(map_blocks(lambda rows: np.isfinite(values[rows]).all(), *values.shape))


def _side_by_side(columns: Sequence[Floats]) -> Floats:
    values = np.empty((len(columns[0]), len(columns)))
    step = max(512, _TRANSPOSED_CELLS // len(columns))
    for start in range(0, len(values), step):
        values[start : start + step] = np.array([column[start : start + step] for column in columns]).T
    return values
