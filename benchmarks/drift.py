"""How often drift fires: on fresh rows from the training distribution, and on rows that have changed.

Run `python -m benchmarks.drift`. Each cell is a share of batches, over models fitted on different samples.
"""

import numpy as np
import polars as pl

from autok import AutoCluster

TRAINING_ROWS = (15, 50, 300, 5000, 100_000)
BATCHES = {1: 20, 3: 10, 10: 10, 100: 5, 10_000: 1}  # rows, and how many such batches each model is given
MODELS = 12  # for each kind of table and size
MILLION = 1_000_000  # one such batch for each kind of table, shown to all of its models


def blobs(rng, rows):
    return rng.normal(size=(rows, 4)) + 6 * np.eye(4)[rng.integers(3, size=rows)]


def heavy_tails(rng, rows):
    spend = rng.lognormal(3, 1.5, rows) * (rng.random(rows) < 0.7)
    return np.column_stack([spend, rng.standard_cauchy(rows), rng.pareto(1.5, rows), rng.poisson(0.3, rows)])


def wide(rng, rows):
    return rng.standard_exponential((rows, 40), np.float32)


def mixed(rng, rows):
    def levels(codes):
        return pl.select(pl.format("v{}", pl.Series(codes))).to_series()

    return pl.DataFrame(
        {
            "income": np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(10, 0.5, rows)),
            "rating": rng.binomial(4, 0.6, rows),
            "plan": levels(rng.binomial(3, 0.2, rows)),
            "shop": levels(rng.integers(100, size=rows)),
            "town": levels(rng.zipf(1.5, rows) % 500),
        }
    )


def fit(make, rng, rows):
    table = make(rng, rows)
    columns = getattr(table, "columns", None)
    return AutoCluster(method="kmeans", k=3, columns=columns).fit(table).model_


def false_alarms():
    rng, fired = np.random.default_rng(0), {}
    for make in (blobs, heavy_tails, wide, mixed):
        million = make(rng, MILLION)
        for rows in TRAINING_ROWS:
            for number in range(MODELS):
                model = fit(make, rng, rows)
                batches = [make(rng, size) for size, count in BATCHES.items() for _ in range(count)]
                for batch in batches + [million] * (number < 2):
                    fired.setdefault((rows, len(batch)), []).append(model.drift(batch).drifted)
    show("Fresh rows", fired)


def changes():
    rng = np.random.default_rng(1)
    spread = blobs(rng, 10_000)[:, 0].std()
    for title, factor, shift in [
        ("Pence for pounds", 100, 0),
        ("Half a deviation", 1, spread / 2),
        ("A twentieth of a deviation, which is not drift", 1, spread / 20),
    ]:
        fired = {}
        for rows in TRAINING_ROWS:
            for number in range(MODELS):
                model = fit(blobs, rng, rows)
                for size in [*BATCHES, *[MILLION] * (number < 1)]:
                    batch = blobs(rng, size) * [factor, 1, 1, 1] + [shift, 0, 0, 0]
                    fired.setdefault((rows, size), []).append("column_0" in model.drift(batch).columns)
        show(title, fired)


def show(title, fired):
    sizes, everything = [*BATCHES, MILLION], np.concatenate(list(fired.values()))
    print(f"\n{title}: {everything.sum():,} of {len(everything):,} batches\n")
    print("| training rows | " + " | ".join(f"batch of {size:,}" for size in sizes) + " |")
    print("| --- " * (len(sizes) + 1) + "|")
    for rows in TRAINING_ROWS:
        print(f"| {rows:,} | " + " | ".join(f"{np.mean(fired[rows, size]):.1%}" for size in sizes) + " |")


if __name__ == "__main__":
    false_alarms()
    changes()
