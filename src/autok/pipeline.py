"""The one path from a table to a result. Workers, the estimator and the command line all take it."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module

import numpy as np
from threadpoolctl import ThreadpoolController

from autok.assigners import Prototypes
from autok.labelling import Labelling, label_rows
from autok.model import Model
from autok.problem import Partition, Problem
from autok.registry import METHODS
from autok.result import Result
from autok.spec import Spec
from autok.summary import summarize
from autok.tables import Table, prepare
from autok.watch import Progress, ProgressCallback, Watch


@dataclass(frozen=True)
class Clustering:
    """What one run produces."""

    result: Result
    model: Model
    labelling: Labelling


def check(table: Table, spec: Spec) -> None:
    """Raise the `InputError` that clustering `table` with `spec` would raise, without searching."""
    _ = Problem(prepare(table, spec)[1], spec).k_range


def cluster(table: Table, spec: Spec, on_progress: ProgressCallback | None = None) -> Clustering:
    """Cluster `table`. The same table and spec give the same result, unless the run is interrupted."""
    method = import_module(f"autok.{METHODS[spec.method].module}")
    watch = Watch(spec.time_limit, on_progress)
    watch.announce(Progress(stage="preparing", fraction=0))
    encoder, features = prepare(table, spec)
    problem = Problem(features, spec, watch)
    # Cores are spent by `autok.parallel`; native pools on top of it would oversubscribe them.
    with _native_pools(spec.method).limit(limits=1):
        partition: Partition = method.fit(problem) if problem.k_range[1] > 1 else _one_cluster(problem)
        watch.announce(Progress(stage="labelling", fraction=1, fe_count=partition.fe_count))
        labelling = label_rows(problem, partition)
        result = summarize(table, labelling)
    assigner = labelling.partition.assigner
    model = Model(encoder=encoder, space=partition.space, assigner=assigner, means=labelling.means)
    return Clustering(result, model, labelling)


@cache
def _native_pools(method: str) -> ThreadpoolController:
    """Scanning for loaded libraries is slow, and only a method's first import can load more."""
    return ThreadpoolController()


def _one_cluster(problem: Problem) -> Partition:
    origin = Prototypes(points=np.zeros((1, len(problem.features.names))), clusters=np.zeros(1, np.int32))
    asked = problem.spec.k_range[1] == 1
    reason = "the spec allows no more" if asked else "there are too few different rows to divide"
    return Partition(problem.space, origin, f"All rows form one cluster: {reason}.", fe_count=0)
