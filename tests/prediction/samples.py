"""Tables and stored models for the tests of prediction."""

from pathlib import Path

import numpy as np
import polars as pl

VERSION_1 = Path(__file__).parents[1] / "formats" / "version_1" / "models"


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=rows)
    return pl.DataFrame(
        {
            "spend": rng.lognormal(3 + group, 0.3),
            "age": rng.normal(45, 10, rows),
            "visits": rng.poisson(2 + 4 * group),
            "plan": rng.choice(["basic", "gold"], rows, p=[0.8, 0.2]),
        }
    )
