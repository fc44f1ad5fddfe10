"""What each part is given, and the inputs that it makes from that."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.speed.measuring import isolated

TRUE_K = 12
_BLOCK_ROWS = 50_000


@dataclass(frozen=True)
class Setting:
    scratch: Path
    shared: Path | None
    size: float

    def scaled(self, count):
        return max(1, round(count * self.size))

    def table_file(self, rows, columns, suffix):
        """Blobs as a .csv or .parquet file."""
        path = self.scratch / f"{rows}x{columns}{suffix}"
        isolated(_write, path, rows, columns)
        return path


def blobs(rows, columns):
    """Gaussian clusters and each row's true one, made in place so as not to raise the peak memory."""
    rng = np.random.default_rng([rows, columns])
    k = min(TRUE_K, max(2, rows // 60))
    centers, truth = rng.uniform(-10, 10, (k, columns)), rng.integers(k, size=rows, dtype=np.int8)
    points = rng.standard_normal((rows, columns))
    for start in range(0, rows, _BLOCK_ROWS):
        points[start : start + _BLOCK_ROWS] += centers[truth[start : start + _BLOCK_ROWS]]
    return points, truth


def _write(path, rows, columns):
    import polars as pl

    frame = pl.DataFrame(
        blobs(rows, columns)[0], schema=[f"x{column}" for column in range(columns)], orient="row"
    )
    if path.suffix == ".csv":
        frame.write_csv(path, float_precision=5)
    else:
        frame.write_parquet(path)
