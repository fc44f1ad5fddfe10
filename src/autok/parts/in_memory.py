"""A table in memory, whose parts are labelled by threads."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autok.fitting.search import one_native_thread
from autok.parts.sizes import batch_size, sample_size
from autok.parts.tasks import Output, Task, in_order, reporting, total
from autok.tables import Table


class TableInParts:
    def __init__(self, table: Table) -> None:
        self._table = table
        self.n_rows, self.sample_size = table.n_rows, sample_size(len(table.names))
        self.labels, self.distances = np.empty(self.n_rows, np.int32), np.empty(self.n_rows)

    def run(self, task: Task[Output], on_share: Callable[[float], object]) -> Output:
        batches = list(self._table.batches(batch_size(len(self._table.names))))
        outputs = in_order(lambda batch: task.run([batch], self._keep), batches)
        with one_native_thread():
            return total(reporting(outputs, len(batches), on_share))

    def _keep(self, batch: Table, columns: list[NDArray[Any]]) -> None:
        self.labels[batch.span], self.distances[batch.span] = columns
