"""Small tables, saved as folders of files."""

import numpy as np
import polars as pl

from autok import pipeline
from autok.spec import Spec
from autok.streaming import cluster_source
from autok.tables import as_table

CENTRES = np.array([[0, 0, 0, 0], [9, 9, 0, 0], [0, 9, 9, 9]])


def customers(n_rows=12_000, seed=0, shares=(0.5, 0.3, 0.2)):
    """Three groups in four numbers and a plan, beside an id and the true group as a date."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(3, n_rows, p=shares)
    frame = pl.DataFrame(CENTRES[truth] + rng.normal(size=(n_rows, 4)), schema=list("abcd"))
    plans = np.array(["free", "gold", "team"])[np.where(rng.random(n_rows) < 0.8, truth, 0)]
    return frame.with_columns(customer_id=np.arange(n_rows) + 1000, plan=plans), truth


def saved(frame, folder, n_files=3, suffix="parquet", **options):
    folder.mkdir(parents=True, exist_ok=True)
    for number, rows in enumerate(frame.iter_slices(-(-len(frame) // n_files))):
        write = rows.write_parquet if suffix == "parquet" else rows.write_csv
        write(folder / f"rows-{number}.{suffix}", **options)
    return folder


def streamed(source, destination=None, *, options=(), **fields):
    urls = {"source": source.as_uri(), "destination": destination and destination.as_uri()}
    return cluster_source(Spec(**urls, **fields), **dict(options))


def in_memory(frame, previous=None, **fields):
    return pipeline.cluster(as_table(frame), Spec(**fields), previous=previous)


def written(destination):
    assert (destination / "_SUCCESS").exists()
    return pl.read_parquet(destination)
