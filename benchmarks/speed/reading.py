"""From a CSV file to the matrix, beside polars alone."""

from benchmarks.speed.measuring import isolated, measured
from benchmarks.speed.table import Row


def csv(setting):
    rows = setting.scaled(1_000_000)
    path = setting.table_file(rows, 16, ".csv")
    work = f"reading a CSV of {rows:,} x 16 into the matrix"
    yield Row(
        work, isolated(_autok, path), "polars' `read_csv`, `to_numpy`", isolated(_polars, path), at_most=2
    )


def _autok(path):
    from autok import Spec
    from autok.tables import prepare, read_table

    return measured(lambda: prepare(read_table(path), Spec()), 3)[0]


def _polars(path):
    import polars as pl

    return measured(lambda: pl.read_csv(path).to_numpy(), 3)[0]
