"""Read a file, knowing its format from its content."""

from pathlib import Path

from autok.limits import DEFAULT_LIMITS, Limits
from autok.read_options import DETECT, ReadOptions
from autok.tables.table import Origin, Table, make_table


def read_table(
    source: bytes | Path,
    options: ReadOptions = DETECT,
    limits: Limits = DEFAULT_LIMITS,
    *,
    like: tuple[list[str], Origin] | None = None,
) -> Table:
    """Read a file's bytes, or the file at a path."""
    import polars as pl

    frame = pl.read_csv(source, infer_schema=False)
    limits.check_shape(*frame.shape)
    return make_table(frame.columns, frame.get_columns(), Origin(first_line=2))
