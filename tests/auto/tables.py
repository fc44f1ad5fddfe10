"""Generated tables of the kinds that businesses and clinics have."""

import numpy as np
import pandas as pd


def symptoms(rows=600, seed=0):
    """Three conditions, each with five usual signs of fifteen, beside an age that says nothing."""
    rng, truth = np.random.default_rng(seed), np.arange(rows) % 3
    shown = rng.random((rows, 15)) < np.where(np.arange(15) % 3 == truth[:, None], 0.85, 0.1)
    frame = pd.DataFrame(np.where(shown, "yes", "no"), columns=[f"sign {n}" for n in range(15)])
    return frame.assign(age=rng.integers(18, 90, rows)), truth


def customers(rows=3000, seed=0):
    """Recency, frequency and spend of people who differ only by degree."""
    rng = np.random.default_rng(seed)
    orders = 1 + rng.poisson(np.exp(rng.normal(0.6, 1.1, rows)))
    spend = np.round(orders * rng.lognormal(4, 0.7, rows), 2)
    return pd.DataFrame({"recency": np.round(365 * rng.beta(1, orders)), "orders": orders, "spend": spend})
