"""Load, or compile, what the API itself computes with, before it says that it is ready."""

from importlib import import_module

import numpy as np

from autok import pipeline
from autok.core.assigners import Gaussians, Prototypes
from autok.numeric.geometry import distances_to_means
from autok.spec import Spec
from autok.tables import preview, read_table, table_from_bytes, table_to_bytes


def warm_up_api() -> None:
    """Only the kernels that read, check and predict: the API never fits."""
    table = table_from_bytes(table_to_bytes(read_table(b"a,b,c\n1.5,2,x\n2.5,1,y\n0.5,7,x\n")))
    preview(table)
    pipeline.check(table, Spec())
    points, clusters = np.eye(2), np.arange(2, dtype=np.int32)
    Gaussians(
        means=points, whiteners=np.array([points, points]), offsets=np.zeros(2), clusters=clusters
    ).assign(points)
    distances_to_means(points, Prototypes(points=points, clusters=clusters).assign(points), points)


def warm_up_pool() -> None:
    """A pool process draws reports too."""
    warm_up_api()
    import_module("autok.report.html")
