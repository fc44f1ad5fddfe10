"""Load, or compile, what the API itself computes with, before it says that it is ready."""

from importlib import import_module

import numpy as np

from autok import pipeline
from autok.core.assigners import Gaussians, Prototypes
from autok.numeric.geometry import distances_to_means
from autok.spec import Spec
from autok.tables import preview, read_table, table_from_bytes, table_to_bytes


def rehearse() -> None:
    """Reading, checking and predicting. The API never searches, so it leaves those kernels alone."""
    table = table_from_bytes(table_to_bytes(read_table(b"a,b,c\n1.5,2,x\n2.5,1,y\n0.5,7,x\n")))
    preview(table)
    pipeline.check(table, Spec())
    points, clusters = np.eye(2), np.arange(2, dtype=np.int32)
    Gaussians(
        means=points, whiteners=np.array([points, points]), offsets=np.zeros(2), clusters=clusters
    ).assign(points)
    distances_to_means(points, Prototypes(points=points, clusters=clusters).assign(points), points)


def rehearse_helper() -> None:
    """A helper draws reports too."""
    rehearse()
    import_module("autok.report.html")
