"""A round that does a task on every part of a source, and writes what the task delivers."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Annotated, Any, Generic, Literal

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from autok.errors import InputError
from autok.fitting.search import one_native_thread
from autok.numeric.packing import Packed
from autok.parts.labelling import Count, Label, Labelled
from autok.parts.sampling import Draw, Drawn
from autok.parts.sizes import batch_size
from autok.parts.tasks import Output
from autok.prediction.predictor import Observations
from autok.storage.destination import Destination
from autok.streaming.indexing import differing
from autok.streaming.pieces import Piece, Reading, SourceError, read_piece
from autok.streaming.schema import Schema
from autok.streaming.tasks import Copy, Score
from autok.streaming.writing import PartWriter
from autok.tables import Table

# By the task's kind.
_OUTPUTS = {"draw": Drawn, "count": Packed, "label": Labelled, "score": Observations, "copy": int}


class Part(BaseModel, frozen=True):
    """What one worker reads at a time, and one file of the destination holds."""

    number: int
    first_row: int
    pieces: list[Piece]


@dataclass(frozen=True)
class Passed(Generic[Output]):
    output: Output
    n_bytes: int  # that were written
    columns: list[Packed]  # what was delivered, if it is to be kept


class Pass(BaseModel, frozen=True):
    kind: Literal["pass"] = "pass"
    task: Annotated[Draw | Count | Label | Score | Copy, Field(discriminator="kind")]
    reading: Reading
    columns: Schema
    destination: Destination | None = None
    keeps: bool = False

    def run(self, part: bytes, alive: Callable[[], None]) -> bytes:
        own, kept = Part.model_validate_json(part), []
        with PartWriter(self.destination, own.number, self.columns) as writer:

            def deliver(batch: Table, columns: list[Any]) -> None:
                alive()
                writer.write(batch, columns)
                kept.extend([columns] * self.keeps)

            with one_native_thread(), naming_the_file([own]):
                output = self.task.run(read_part(own, self.columns, self.reading, alive), deliver)
        passed = Passed(output, writer.n_bytes, list(map(np.concatenate, zip(*kept, strict=True))))
        return _adapter(self.task.kind).dump_json(passed)

    def read_output(self, stored: bytes) -> Passed[Any]:
        return _adapter(self.task.kind).validate_json(stored)


@cache
def _adapter(kind: str) -> TypeAdapter[Passed[Any]]:
    return TypeAdapter(Passed[_OUTPUTS[kind]])  # type: ignore[valid-type]


def read_part(part: Part, schema: Schema, reading: Reading, alive: Callable[[], object]) -> Iterator[Table]:
    first_row, width = part.first_row, len(schema.names)
    for piece in part.pieces:
        for table in read_piece(piece, schema.names, reading):
            alive()
            with differing(piece.file.stored.location, "the other rows"):
                conformed = schema.conform(table, piece.file.constants, first_row)
            yield from conformed.batches(batch_size(width))
            first_row += table.n_rows


@contextmanager
def naming_the_file(parts: Sequence[Part]) -> Iterator[None]:
    """Rows are counted through all files, so an error about one says where it lies."""
    try:
        yield
    except InputError as error:
        pieces = [piece for part in parts for piece in part.pieces]
        starts = list(accumulate((piece.n_rows for piece in pieces), initial=parts[0].first_row))
        if isinstance(error, SourceError) or not starts[0] < (error.row or 0) <= starts[-1]:
            raise
        row = error.row or 0
        at = bisect_right(starts, row - 1) - 1
        where = f"row {row - starts[at] + pieces[at].rows_above} of {pieces[at].file.stored.location}"
        message = f"{error} (that is {where})"
        raise SourceError(message, field=error.field, row=row, column=error.column) from None
