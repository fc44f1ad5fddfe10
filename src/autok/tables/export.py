"""Write the user's rows back, with their clusters."""

import io
from collections.abc import Iterator
from typing import Literal

from autok.arrays import Floats, Ints
from autok.tables.table import Table

ExportFormat = Literal["csv", "parquet", "xlsx"]

EXPORT_MEDIA_TYPES: dict[ExportFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def export_rows(
    table: Table, labels: Ints, distances: Floats, format: ExportFormat = "csv"
) -> Iterator[bytes]:
    """`labels` and `distances` have one entry for each row of `table`: -1 and NaN where it has no cluster."""
    import polars as pl

    frame = table.frame().with_columns(cluster=labels, distance=pl.Series(distances, nan_to_null=True))
    stream = io.BytesIO()
    {"csv": frame.write_csv, "parquet": frame.write_parquet, "xlsx": frame.write_excel}[format](stream)
    return iter([stream.getvalue()])
