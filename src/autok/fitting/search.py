"""Search rows that are all in memory: a whole table, or the sample of a large one."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from types import ModuleType
from typing import Any

from threadpoolctl import ThreadpoolController

from autok.core.labelling import Labelling, label_rows
from autok.core.problem import Partition, Problem, one_cluster
from autok.core.weighting import search_with_copies, with_weights
from autok.errors import InputError
from autok.fitting.unused import drop_unused_categories
from autok.model import Model
from autok.monitor import Monitor, Progress, ProgressCallback
from autok.numeric.arrays import Floats
from autok.profile.profiler import Profiler
from autok.profile.tally import LabelledRows
from autok.registry import METHODS
from autok.spec import Options, Spec
from autok.tables import Encoder, Table, prepare


@dataclass(frozen=True)
class Fit:
    """The searched rows with their clusters."""

    table: Table
    encoder: Encoder
    labelling: Labelling
    n_rows: int  # of the whole table
    previous: Model | None = None  # in the table's units
    keeps_previous: bool = False  # the rows gave no ground for another model

    @cached_property
    def profiler(self) -> Profiler:
        labelling = self.labelling
        features = labelling.problem.features
        rows = LabelledRows.of(self.table, self.encoder, features, labelling.points, labelling.labels)
        return Profiler(labelling, rows, self.n_rows)


def fit(
    table: Table,
    spec: Spec,
    on_progress: ProgressCallback | None = None,
    previous: Model | None = None,
    weights: Floats | None = None,
) -> Fit:
    n_rows = round(table.n_rows / table.sampled_share)
    if previous is None:
        encoder, problem, partition = prepare_and_search(table, spec, spec, on_progress, weights)
        with one_native_thread(spec.method):
            encoder, problem, partition = drop_unused_categories(table, encoder, problem, partition)
            return Fit(table, encoder, label_rows(problem, partition), n_rows)

    from autok.refit import pose, refit, unchanged  # other runs need not load it

    _native_pools("auto")
    encoder, problem, previous = pose(table, spec, previous, monitor := _start(spec, on_progress))
    problem = replace(problem, features=with_weights(problem.features, weights))
    with one_native_thread("auto"):
        refitted = refit(problem, previous)
        partition = refitted or unchanged(previous)
        monitor.announce(Progress(stage="labelling", fraction=1, fe_count=partition.fe_count))
        return Fit(table, encoder, label_rows(problem, partition), n_rows, previous, refitted is None)


def prepare_and_search(
    table: Table,
    spec: Spec,
    shared: Options,
    on_progress: ProgressCallback | None,
    weights: Floats | None = None,
) -> tuple[Encoder, Problem, Partition]:
    _native_pools(spec.method)  # loads the method, which is no part of the run's time
    monitor = _start(spec, on_progress)
    encoder, features = prepare(table, shared, monitor=monitor)
    problem = Problem(with_weights(features, weights), spec, monitor)
    with one_native_thread(spec.method):
        partition = _search(problem) if weights is None else search_with_copies(problem, _search)
        monitor.announce(Progress(stage="labelling", fraction=1, fe_count=partition.fe_count))
    return encoder, problem, partition


def one_native_thread(method: str = "kmeans") -> AbstractContextManager[Any]:
    """Cores are spent by `autok.numeric.parallel`; native pools on top of it would oversubscribe them."""
    limit: AbstractContextManager[Any] = _native_pools(method).limit(limits=1)
    return limit


def _start(spec: Spec, on_progress: ProgressCallback | None) -> Monitor:
    if spec.webhook_url is not None:
        raise InputError("webhook_url: only a service sends webhooks", field="webhook_url")
    monitor = Monitor(spec.time_limit, on_progress)
    monitor.announce(Progress(stage="preparing", fraction=0))
    return monitor


@cache
def _native_pools(method: str) -> ThreadpoolController:
    """Scanning for loaded libraries is slow, and only a method's first import can load more."""
    _module(method)
    return ThreadpoolController()


def _search(problem: Problem) -> Partition:
    if problem.spec.k_range[1] == 1:
        explanation = "All rows were kept as one cluster, as the spec asks."
        return replace(one_cluster(problem, ""), explanation=explanation)
    if problem.k_range[1] == 1:
        return one_cluster(problem, "there are too few different rows to divide")
    partition: Partition = _module(problem.spec.method).fit(problem)
    return partition


def _module(method: str) -> ModuleType:
    return import_module(f"autok.{METHODS[method].module}")
