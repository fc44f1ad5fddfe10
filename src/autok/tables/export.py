"""Write the user's rows back, with their clusters."""

from collections.abc import Iterator
from typing import Literal

from autok.arrays import Floats, Ints
from autok.errors import InputError
from autok.tables.table import Table

ExportFormat = Literal["csv", "parquet", "xlsx"]

EXPORT_MEDIA_TYPES: dict[ExportFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
ADDED_COLUMNS = ["cluster", "distance"]


def export_rows(
    table: Table, labels: Ints, distances: Floats, format: ExportFormat = "csv"
) -> Iterator[bytes]:
    """`labels` and `distances` have one entry for each row of `table`: -1 and NaN where it has no cluster.

    A table that the format cannot hold is refused by this call, before there is anything to iterate.
    """
    import polars as pl

    from autok.tables import writers

    if format not in EXPORT_MEDIA_TYPES:
        raise InputError(f"format must be one of {', '.join(EXPORT_MEDIA_TYPES)}", field="format")
    table = table.as_typed()
    frame = table.frame().rename(_out_of_the_way(table.names))
    added = pl.Series(labels, dtype=pl.Int32), pl.Series(distances, dtype=pl.Float64, nan_to_null=True)
    frame = frame.with_columns(**dict(zip(ADDED_COLUMNS, added, strict=True)))
    if format == "csv":
        return writers.write_csv(frame)
    if format == "parquet":
        return writers.write_parquet(frame, table)
    writers.check_fits_sheet(frame)
    return writers.write_xlsx(frame, table)


def _out_of_the_way(names: list[str]) -> dict[str, str]:
    """New names for the user's own columns called `cluster` or `distance`."""
    renamed = {}
    for name in set(ADDED_COLUMNS).intersection(names):
        renamed[name] = f"{name}_original"
        while renamed[name] in names:
            renamed[name] += "_original"
    return renamed
