"""What each part is given, and the inputs that it makes from that."""

from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from benchmarks.speed.measuring import isolated

TRUE_K = 12
CLASSES = 6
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


def customers(rows):
    """A pandas frame of eight numbers and eight columns of words, and each row's true class.

    Both kinds of column tell the classes apart in part, and two of each say nothing.
    """
    import pandas as pd

    rng = np.random.default_rng(0)  # the same classes at every size
    shares, means = rng.dirichlet(np.full(CLASSES, 8)), rng.normal(0, 2, (8, CLASSES))
    means[-2:] = 0
    chances = [rng.dirichlet(np.full(levels, 0.5), CLASSES) for levels in (2, 3, 4, 6, 8, 12)]
    chances += [np.tile(rng.dirichlet(np.full(levels, 3)), (CLASSES, 1)) for levels in (5, 20)]
    truth, columns = rng.choice(CLASSES, rows, p=shares), {}
    for name, mean, chance in zip("abcdefgh", means, chances, strict=True):
        columns[f"number_{name}"] = 50 + 10 * (mean[truth] + rng.standard_normal(rows))
        levels = (rng.random(rows)[:, None] > chance.cumsum(axis=1)[truth, :-1]).sum(axis=1)
        columns[f"kind_{name}"] = pd.array([f"{name}_{word}" for word in ascii_lowercase], "str")[levels]
    return pd.DataFrame(columns), truth


def _write(path, rows, columns):
    import polars as pl

    frame = pl.DataFrame(
        blobs(rows, columns)[0], schema=[f"x{column}" for column in range(columns)], orient="row"
    )
    if path.suffix == ".csv":
        frame.write_csv(path, float_precision=5)
    else:
        frame.write_parquet(path)
