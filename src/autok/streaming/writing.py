"""Write one part's rows, with their clusters, as a Parquet file."""

from contextlib import ExitStack
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from autok.storage.destination import Destination
from autok.streaming.schema import Schema
from autok.tables import Table
from autok.tables.write.export import with_clusters


def parquet_writer(sink: Any, schema: pa.Schema) -> pq.ParquetWriter:
    # Measured numbers seldom repeat, and trying a dictionary on them would double the time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    return pq.ParquetWriter(sink, schema, compression="snappy", use_dictionary=repeating)


class PartWriter(ExitStack):
    """With no destination it writes nothing."""

    def __init__(self, destination: Destination | None, number: int, schema: Schema) -> None:
        super().__init__()
        self._destination, self._number, self._schema = destination, number, schema
        self._writer: Any = None
        self.n_bytes = 0  # once it is closed

    def write(self, batch: Table, columns: list[Any]) -> None:
        if self._destination is None:
            return
        frame, names = with_clusters(self._schema.to_write(batch), *columns)
        rows = frame.to_arrow().rename_columns(names)
        if self._writer is None:
            stream = self.enter_context(self._destination.writing(self._number))
            self.callback(lambda: setattr(self, "n_bytes", stream.tell()))
            self._writer = self.enter_context(parquet_writer(stream, rows.schema))
        self._writer.write_table(rows)
