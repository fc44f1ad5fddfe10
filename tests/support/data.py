"""Generated tables with plain clusters."""

import numpy as np


def blobs(rows=150, columns=4, k=3, seed=0):
    """Well-separated Gaussian clusters, and each row's true cluster."""
    rng = np.random.default_rng(seed)
    centers = rng.permuted(np.tile(12.0 * np.arange(k), (columns, 1)), axis=1).T
    truth = np.arange(rows) % k
    return centers[truth] + rng.normal(size=(rows, columns)), truth


def blobs_csv(rows=150, columns=4, k=3, seed=0):
    """The same as a CSV file's bytes, with the header x0, x1, ..."""
    lines = [",".join(f"x{column}" for column in range(columns))]
    lines += [",".join(f"{value:.4f}" for value in row) for row in blobs(rows, columns, k, seed)[0]]
    return "\n".join([*lines, ""]).encode()
