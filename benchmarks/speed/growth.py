"""What ten times the rows costs."""

from autok.registry import METHODS
from benchmarks.speed.library import fit_blobs
from benchmarks.speed.measuring import isolated
from benchmarks.speed.table import Row, growth_row

COLUMNS = 16


def scaling(setting):
    rows = setting.scaled(1_000_000)
    small, big = (isolated(fit_blobs, count, COLUMNS, {}, 3) for count in (rows, 10 * rows))
    copies = (big.figure.megabytes - big.baseline_megabytes) / (10 * rows * COLUMNS * 8 / 2**20)
    memory = f"memory {copies:.1f}x the matrix + {big.baseline_megabytes:.0f} MB"
    yield Row(
        f"`auto`, {10 * rows:,} x {COLUMNS}",
        big.figure,
        f"itself on {rows:,} rows",
        small.figure,
        at_most=11,
        checks=f"{memory}; {big.busy_cores:.1f} cores busy",
        checks_hold=copies < 3,
    )


def methods(setting):
    rows = setting.scaled(30_000)
    for method in METHODS:
        small, big = isolated(_both_sizes, rows, method)
        yield growth_row(f"`{method}`, {10 * rows:,} x {COLUMNS}", big.figure, small.figure, rows)


def _both_sizes(rows, method):
    # A fixed budget, as a search that stops when it stalls is long or short by luck.
    budget = {"max_evaluations": 1000} if "max_evaluations" in METHODS[method].fields else {}
    return [fit_blobs(count, COLUMNS, {"method": method, **budget}) for count in (rows, 10 * rows)]
