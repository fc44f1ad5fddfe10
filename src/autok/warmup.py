"""Compile every kernel, or load it from the disk cache, before a job has to wait for it."""

from collections.abc import Iterator

import numpy as np

from autok.numeric.arrays import Floats
from autok.numeric.parallel import core_allowance
from autok.pipeline import cluster
from autok.preprocess.layout import Layout
from autok.registry import METHODS
from autok.spec import Spec
from autok.tables import as_table


def warm_up() -> None:
    """Run small jobs that between them reach every kernel. It starts no thread, so a fork may follow."""
    with core_allowance(lambda: 1):
        for values, spec in _jobs():
            clustering = cluster(as_table(values), spec)
            clustering.chart_data()
            clustering.model.drift(values[:1])
        Layout((2,)).features(np.zeros((1, 1)))  # a table of words would start polars' threads


def _jobs() -> Iterator[tuple[Floats, Spec]]:
    rng = np.random.default_rng(0)
    blobs = rng.normal(size=(150, 6)) + 8 * np.eye(6)[np.arange(150) % 3]
    for name, method in METHODS.items():
        budget = {"max_evaluations": 120, "population": 10} if "max_evaluations" in method.fields else {}
        yield blobs, Spec.parse({"method": name, "k_max": 5} | budget)
    yield np.where(np.eye(*blobs.shape), np.nan, blobs), Spec(method="gmm", k=3)
    yield np.where(np.eye(*blobs.shape), np.nan, blobs), Spec(method="kmeans", k=3)
    topics = rng.normal(size=(4, 64))[np.arange(150) % 4] + rng.normal(size=(150, 64))
    yield topics, Spec(metric="cosine")
    # Sampling, and the search among many prototypes, each have kernels of their own.
    angles = rng.uniform(0, 2 * np.pi, 6000)
    rings = np.column_stack([np.cos(angles), np.sin(angles)]) * (1 + np.arange(6000)[:, None] % 2)
    rings += rng.normal(size=rings.shape) / 20
    yield rings, Spec()
    yield rings, Spec(method="kmeans", k_max=3)
