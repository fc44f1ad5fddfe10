"""Fits by the estimator, warmed first, to be run by `isolated`."""

import time
from typing import NamedTuple

import numpy as np

from benchmarks.speed.measuring import Figure, measured, peak_megabytes
from benchmarks.speed.setting import blobs, customers


class Fit(NamedTuple):
    figure: Figure
    k: int
    ari: float
    inertia: float = 0
    busy_cores: float = 0
    baseline_megabytes: float = 0  # the process, warm, before it held the data


def judged(figure, points, truth, labels, **rest):
    from sklearn.metrics import adjusted_rand_score

    clusters = np.unique(labels[labels >= 0])
    inertia = sum(points[labels == each].var(axis=0).sum() * np.sum(labels == each) for each in clusters)
    return Fit(figure, len(clusters), adjusted_rand_score(truth, labels), inertia, **rest)


def fit_blobs(rows, columns, fields, repeats=1):
    from autok import AutoCluster

    AutoCluster(**fields).fit(blobs(min(rows, 400_000 // columns), columns)[0])
    baseline = peak_megabytes()
    points, truth = blobs(rows, columns)
    cpu_start, start = time.process_time(), time.perf_counter()
    figure, labels = measured(lambda: AutoCluster(**fields).fit(points).labels_, repeats)
    busy_cores = (time.process_time() - cpu_start) / (time.perf_counter() - start)
    return judged(figure, points, truth, labels, busy_cores=busy_cores, baseline_megabytes=baseline)


def fit_customers(rows, cluster):
    """`cluster` takes the frame, and returns its labels."""
    from sklearn.metrics import adjusted_rand_score

    cluster(customers(min(rows, 30_000))[0])
    frame, truth = customers(rows)
    figure, labels = measured(lambda: cluster(frame), 3)
    return Fit(figure, len(np.unique(labels)), adjusted_rand_score(truth, labels))


def by_default(table):
    from autok import AutoCluster

    return AutoCluster().fit_predict(table)


def fit_file(path, repeats):
    """The fit alone, of a Parquet file's table that is already in memory."""
    import polars as pl

    from autok import AutoCluster

    frame = pl.read_parquet(path)
    AutoCluster().fit(frame)
    return measured(lambda: AutoCluster().fit(frame).labels_, repeats)
