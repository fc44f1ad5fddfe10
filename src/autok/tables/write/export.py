"""Write the user's rows back, with their clusters."""

from collections.abc import Iterator
from typing import Literal

from autok.errors import InputError
from autok.numeric.arrays import Floats, Ints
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

    from autok.tables.write import writers

    if format not in EXPORT_MEDIA_TYPES:
        raise InputError(f"format must be one of {', '.join(EXPORT_MEDIA_TYPES)}", field="format")
    table = table.as_typed()
    added = pl.Series(labels, dtype=pl.Int32), pl.Series(distances, dtype=pl.Float64, nan_to_null=True)
    frame = table.numbered_frame().with_columns(**dict(zip(ADDED_COLUMNS, added, strict=True)))
    names = [*(out_of_the_way(name, table.names) for name in table.names), *ADDED_COLUMNS]
    if format == "csv":
        return writers.write_csv(frame, names)
    if format == "parquet":
        return writers.write_parquet(frame, names, table)
    writers.check_fits_sheet(frame, names)
    return writers.write_xlsx(frame, names, table)


def out_of_the_way(name: str, names: list[str]) -> str:
    """A new name for a user's own column called `cluster` or `distance`."""
    if name in ADDED_COLUMNS:
        while name in names:
            name += "_original"
    return name
