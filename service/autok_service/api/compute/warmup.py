"""Load, or compile, what the API itself computes with, before it says that it is ready."""

from importlib import import_module

import numpy as np

from autok import pipeline
from autok.core.assigners import Gaussians, Prototypes
from autok.model import Model
from autok.preprocess.scaling import Space
from autok.spec import Spec
from autok.tables import preview, read_table, table_from_bytes, table_to_bytes
from autok.tables.encode.preparation import prepare


def warm_up_api() -> None:
    """Only the kernels that read, check and predict: the API never fits."""
    table = table_from_bytes(table_to_bytes(read_table(b"a,b,c\n1.5,2,x\n2.5,1,y\n0.5,7,x\n")))
    preview(table)
    pipeline.check(table, Spec())
    points, clusters = np.eye(2), np.arange(2, dtype=np.int32)
    Gaussians(
        means=points, whiteners=np.array([points, points]), offsets=np.zeros(2), clusters=clusters
    ).assign(points)
    encoder, space = prepare(table, Spec(columns=["a", "b"]))[0], Space(shift=np.zeros(2), factor=np.ones(2))
    Model(encoder=encoder, space=space, assigner=Prototypes.of_centres(points), means=points).drift(table)


def warm_up_pool() -> None:
    """A pool process draws reports too."""
    warm_up_api()
    import_module("autok.report.html")
