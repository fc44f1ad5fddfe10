"""Work that is done a batch of rows at a time, and the tables that it is done on."""

import io
import operator
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import Annotated, Any, ClassVar, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from autok.numeric.packing import as_bytes
from autok.numeric.parallel import machine_cores, parallel_map
from autok.tables import Table, table_from_bytes, table_to_bytes

_ITEMS_A_CORE = 8  # cores idle while the last of them end

Item = TypeVar("Item")
Output = TypeVar("Output")
Deliver = Callable[[Table, list[NDArray[Any]]], None]
"""Takes a batch with its labels, its distances and perhaps its confidence."""


class Task(BaseModel, Generic[Output], frozen=True):
    """Plain data, so that any worker can do it. The outputs of batches are added up, in their order."""

    stage: ClassVar[str]
    delivers: ClassVar[bool] = True

    @property
    def rows_at_once(self) -> int | None:
        """Set where a row takes more memory to work on than its cells do."""
        return None

    @abstractmethod
    def visit(self, batch: Table, deliver: Deliver) -> Output: ...

    def run(self, batches: Iterable[Table], deliver: Deliver) -> Output:
        shorter = (each for batch in batches for each in batch.batches(self.rows_at_once or batch.n_rows))
        return total(self.visit(batch, deliver) for batch in shorter)


class Parts(Protocol):
    """A table that tasks are run on. It keeps what the latest of them has delivered."""

    @property
    def n_rows(self) -> int: ...

    @property
    def sample_size(self) -> int: ...

    def run(self, task: Task[Output], on_share: Callable[[float], object]) -> Output:
        """`on_share` hears how much is done."""


def in_order(work: Callable[[Item], Output], items: Sequence[Item]) -> Iterator[Output]:
    """`parallel_map`, a few items at a time, so that the caller can report progress and add up outputs."""
    step = _ITEMS_A_CORE * machine_cores()
    for start in range(0, len(items), step):
        yield from parallel_map(work, items[start : start + step])


def reporting(outputs: Iterable[Output], count: int, on_share: Callable[[float], object]) -> Iterator[Output]:
    for done, output in enumerate(outputs, 1):
        on_share(done / count)
        yield output


def total(outputs: Iterable[Output]) -> Output:
    return reduce(operator.add, outputs)


def _write_rows(rows: Table) -> bytes:
    np.save(stream := io.BytesIO(), rows.positions)
    return stream.getvalue() + table_to_bytes(rows)


def _read_rows(stored: bytes) -> Table:
    positions = np.load(stream := io.BytesIO(stored))
    return replace(table_from_bytes(stream.read()), positions=positions)


PickedRows = Annotated[Table, as_bytes(_write_rows, _read_rows)]
"""Rows that were taken by their indices, as a field of an output."""
