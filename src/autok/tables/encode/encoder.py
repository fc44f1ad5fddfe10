"""What fitting learned about a table's columns, as plain data that turns any later rows into a matrix."""

from collections.abc import Container, Mapping
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from autok.errors import InputError
from autok.limits import DEFAULT_LIMITS, Limits
from autok.monitor import Monitor
from autok.numeric.arrays import Floats, Mask
from autok.numeric.parallel import map_columns
from autok.preprocess.layout import Layout
from autok.read_options import DETECT, ReadOptions
from autok.tables.encode.base import ColumnEncoding, Encoding
from autok.tables.encode.category import CategoryEncoding
from autok.tables.encode.embeddings.sentences import SentenceEncoding
from autok.tables.encode.embeddings.sparse import SparseEncoding
from autok.tables.encode.embeddings.words import WordEncoding
from autok.tables.encode.matrix import column_stack, is_finite
from autok.tables.encode.number import NumberEncoding
from autok.tables.encode.ordered import OrderedEncoding
from autok.tables.encode.place import PlaceEncoding
from autok.tables.infer.numbers import Numbers, read_numbers
from autok.tables.lookup import suggestion
from autok.tables.read.files import read_table
from autok.tables.sparse import SparseTable
from autok.tables.table import Origin, Table, TrainingLayout, added_columns, exported_name, folded, quoted

# In fitting, each kind takes its columns from those that the kinds before it left.
AnyColumnEncoding = OrderedEncoding | PlaceEncoding | NumberEncoding | CategoryEncoding
AnyEmbedding = SentenceEncoding | WordEncoding | SparseEncoding
AnyEncoding = AnyColumnEncoding | AnyEmbedding


class Encoder(BaseModel, frozen=True):
    """Positions are those of the training table."""

    names: list[str]  # of every column of the training table
    origin: Origin
    columns: list[Annotated[AnyEncoding, Field(discriminator="kind")]]  # the clustered ones, in order
    order: list[int] = []  # their positions, if a place's two are not side by side with latitude first
    categories: list[int] = []  # the columns that describe clusters, clustered or not
    texts: list[int] = []  # the columns whose words name topics, clustered or not
    fills: list[float] = []  # what a model of format version 1 puts in each column's gaps

    @model_validator(mode="after")
    def _refuse_unknown_positions(self) -> Self:
        if not self.positions or min(self.positions) < 0 or max(self.positions) >= len(self.names):
            raise ValueError("positions must lie within names")
        if sorted(self.positions) != sorted(p for encoding in self.columns for p in encoding.positions):
            raise ValueError("order must have the positions of the columns")
        if len(self.columns) > 1 and not all(isinstance(each, ColumnEncoding) for each in self.columns):
            raise ValueError("an embedding must be the only encoding")
        if len(self.fills) not in (0, len(self.positions)):
            raise ValueError("fills must have a value for each column")
        return self

    @cached_property
    def positions(self) -> list[int]:
        return self.order or [position for encoding in self.columns for position in encoding.positions]

    @cached_property
    def encodings(self) -> dict[int, AnyEncoding]:
        """By position, in the order of the matrix."""
        found = {position: encoding for encoding in self.columns for position in encoding.positions}
        return {position: found[position] for position in self.positions}

    @property
    def embedding(self) -> AnyEmbedding | None:
        """The one encoding of text or a sparse matrix. Its width is then that of the values."""
        return None if isinstance(first := self.columns[0], ColumnEncoding) else first

    @cached_property
    def layout(self) -> Layout:
        if self.embedding:
            return Layout((0,) * self.embedding.width)
        places = [e.positions for e in self.columns if isinstance(e, PlaceEncoding)]
        sphere = tuple((self.positions.index(north), self.positions.index(east)) for north, east in places)
        return Layout(tuple(encoding.n_indicators for encoding in self.encodings.values()), sphere)

    @property
    def feature_names(self) -> list[str]:
        if self.embedding:
            return [f"{self.names[self.positions[0]]}[{place}]" for place in range(self.embedding.width)]
        return [name for p, e in self.encodings.items() for name in e.feature_names(self.names[p])]

    @property
    def scales(self) -> dict[int, list[str]]:
        """The words of each ordered answer, by the index of its feature."""
        starts = zip(self.layout.starts.tolist(), self.encodings.values(), strict=False)
        return {start: e.scale.words for start, e in starts if isinstance(e, OrderedEncoding)}

    def without(self, positions: Container[int]) -> Self:
        """The encoder of all the other columns."""
        columns = [encoding for encoding in self.columns if encoding.positions[0] not in positions]
        order = [position for position in self.order if position not in positions]
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**fields | {"columns": columns, "order": order})

    def read(
        self, source: bytes | Path, options: ReadOptions = DETECT, limits: Limits = DEFAULT_LIMITS
    ) -> Table:
        """Read a file of new rows. What a short file cannot show is taken from the training file."""
        return read_table(source, options, limits, training=TrainingLayout(self.names, self.origin))

    def encode(self, table: Table) -> tuple[Floats, Mask, Mask | None]:
        """The values of the usable rows of `table`, which rows those are, and which of them have gaps."""
        sources = dict(zip(self.positions, self.locate(table), strict=True))
        values, usable, incomplete = self.screen(table, sources, self.gather(table, sources))
        if self.fills and incomplete is not None:
            return np.where(np.isnan(values), self.fills, values), usable, None
        return values, usable, incomplete

    def gather(
        self,
        table: Table,
        sources: Mapping[int, int],
        numbers: Mapping[int, Numbers] | None = None,
        monitor: Monitor | None = None,
    ) -> Floats:
        """The matrix, with NaN for what is missing. `sources` maps `positions` to those in `table`."""
        if self.embedding:
            return self.embedding.embed(table, list(sources.values()), monitor or Monitor())
        if isinstance(cells := table.cells, np.ndarray) and all(e.is_identity for e in self.columns):
            whole = (taken := list(sources.values())) == list(range(len(table.names)))
            return np.ascontiguousarray(cells if whole else cells.take(taken, axis=1), np.float64)
        numbers = self._numbers(table, sources) if numbers is None else numbers

        def encode(encoding: Encoding) -> list[Floats]:
            assert isinstance(encoding, ColumnEncoding)
            return encoding.encode(table, [sources[p] for p in encoding.positions], numbers)

        parts = chain.from_iterable(map_columns(encode, self.columns, table.n_rows))
        encoded = dict(zip((p for encoding in self.columns for p in encoding.positions), parts, strict=True))
        return column_stack([encoded[position] for position in self.positions])

    def screen(
        self, table: Table, sources: Mapping[int, int], values: Floats
    ) -> tuple[Floats, Mask, Mask | None]:
        """The usable rows of `gather`'s matrix, which rows those are, and which of them have gaps."""
        if is_finite(values):
            return values, np.ones(len(values), np.bool_), None
        if (infinite := np.isinf(values)).any():
            row, column = divmod(int(infinite.argmax()), values.shape[1])
            raise table.cell_error(row, sources[self.positions[column]], "infinity cannot be clustered")
        gaps = np.isnan(values)
        counts = np.count_nonzero(gaps, axis=1)
        usable = counts < values.shape[1]
        incomplete = counts[usable] > 0
        # Every gap must have one bit pattern, since rows are told apart by their bits.
        if not usable.all() or (values[gaps].view(np.uint64) != np.float64(np.nan).view(np.uint64)).any():
            values = values[usable]
            values[gaps[usable]] = np.nan
        return values, usable, incomplete if incomplete.any() else None

    def _numbers(self, table: Table, sources: Mapping[int, int]) -> dict[int, Numbers]:
        # A file with another delimiter came from another program, and must show its own decimal mark.
        if table.origin.options.delimiter not in (None, self.origin.options.delimiter):
            return read_numbers(table, range(len(table.names)))
        usual = {sources[p]: mark for e in self.columns for p, mark in e.decimal_marks().items()}
        return read_numbers(table, list(usual), self.origin.options.decimal, usual)

    def locate(self, table: Table) -> list[int]:
        """Where each of `positions` is in `table`."""
        if isinstance(self.embedding, SparseEncoding):  # which takes the table whole
            return self.positions
        if isinstance(table, SparseTable):
            raise InputError(
                "the model was not fitted on a sparse matrix, and does not take one", field="data"
            )
        if table.names == self.names:
            return self.positions
        if table.origin.named:
            wanted = [self.names[position] for position in self.positions]
            found = {name: position for position, name in enumerate(table.names)}
            if added := added_columns(table.names):  # labelled rows, in which the user's own were renamed
                moved = {name: exported_name(name, self.names, added) for name in added}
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
        message = f"the rows have {len(table.names)} columns, but the model takes {widths}"
        raise InputError(message, field="data")
