"""The one path from a table to a result. Workers, the estimator and the command line all take it."""

from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from types import ModuleType

from threadpoolctl import ThreadpoolController

from autok.core.labelling import Labelling, label_rows
from autok.core.problem import Partition, Problem, one_cluster
from autok.core.weighting import search_with_copies, with_weights
from autok.errors import InputError
from autok.model import Model
from autok.monitor import Monitor, Progress, ProgressCallback
from autok.numeric.arrays import Floats
from autok.profile.summary import summarize
from autok.registry import METHODS
from autok.result import Result
from autok.spec import Options, Spec
from autok.tables import Encoder, Table, prepare
from autok.unused import drop_unused_categories


@dataclass(frozen=True)
class Clustering:
    """What one run produces."""

    result: Result
    model: Model
    labelling: Labelling


def check(
    table: Table, spec: Spec, shared: Options | None = None, *, previous: Model | None = None
) -> Encoder:
    """Raise the `InputError` that clustering `table` with `spec` would raise, without searching.

    The encoder tells how the columns would be read. For text it is a stand-in, which cannot embed.
    """
    _refuse_a_name_alone(spec, previous)
    if previous is not None:
        from autok.refit import pose

        return pose(table, spec, previous)[0]
    encoder, features = prepare(table, shared or spec)
    _ = Problem(features, spec).k_range
    return encoder


def cluster(
    table: Table,
    spec: Spec,
    on_progress: ProgressCallback | None = None,
    *,
    previous: Model | None = None,
    weights: Floats | None = None,
) -> Clustering:
    """Cluster `table`. The same table and spec give the same result, unless the run is interrupted.

    `previous` is the model to follow. `spec.previous` only names one, and the caller looks it up.
    `weights`, one for each row, take the place of a weight column.
    """
    _refuse_a_name_alone(spec, previous)
    if previous is not None:
        return _follow(table, spec, on_progress, previous, weights)
    encoder, problem, partition = _prepare_and_search(table, spec, spec, on_progress, weights)
    with _native_pools(spec.method).limit(limits=1):
        encoder, problem, partition = drop_unused_categories(table, encoder, problem, partition)
        labelling = label_rows(problem, partition)
        result = summarize(table, labelling, encoder)
    return Clustering(result, Model.of(encoder, labelling), labelling)


def label(
    table: Table, spec: Spec, on_progress: ProgressCallback | None = None, shared: Options | None = None
) -> Labelling:
    """`cluster` without the result and the model, for callers that run many times.

    Runs with one `shared` spec get the same columns, whatever their methods would choose or leave unused.
    """
    _, problem, partition = _prepare_and_search(table, spec, shared or spec, on_progress)
    with _native_pools(spec.method).limit(limits=1):
        return label_rows(problem, partition)


def _refuse_a_name_alone(spec: Spec, previous: Model | None) -> None:
    if spec.previous is not None and previous is None:
        raise InputError("previous: give the Model itself; only a service knows names", field="previous")
    if not isinstance(previous, Model | None):
        message = "previous: give a Model, such as an estimator's model_ or what Model.load returns"
        raise InputError(message, field="previous")


def _follow(
    table: Table, spec: Spec, on_progress: ProgressCallback | None, previous: Model, weights: Floats | None
) -> Clustering:
    from autok.refit import describe_changes, pose, refit, unchanged  # other runs need not load it

    pools, monitor = _native_pools("auto"), _start(spec, on_progress)
    encoder, problem, previous = pose(table, spec, previous, monitor)
    problem = replace(problem, features=with_weights(problem.features, weights))
    with pools.limit(limits=1):
        refitted = refit(problem, previous)
        partition = refitted or unchanged(previous)
        monitor.announce(Progress(stage="labelling", fraction=1, fe_count=partition.fe_count))
        labelling = label_rows(problem, partition)
        result = summarize(table, labelling, encoder)
        numbers = labelling.numbers if refitted else previous.numbers
        describe_changes(result, table, encoder, labelling, previous, numbers)
    names = {each.cluster: each.name for each in result.clusters if each.name is not None}
    return Clustering(result, Model.of(encoder, labelling, names) if refitted else previous, labelling)


def _start(spec: Spec, on_progress: ProgressCallback | None) -> Monitor:
    if spec.webhook_url is not None:
        raise InputError("webhook_url: only a service sends webhooks", field="webhook_url")
    monitor = Monitor(spec.time_limit, on_progress)
    monitor.announce(Progress(stage="preparing", fraction=0))
    return monitor


def _prepare_and_search(
    table: Table,
    spec: Spec,
    shared: Options,
    on_progress: ProgressCallback | None,
    weights: Floats | None = None,
) -> tuple[Encoder, Problem, Partition]:
    pools = _native_pools(spec.method)  # loads the method, which is no part of the run's time
    monitor = _start(spec, on_progress)
    encoder, features = prepare(table, shared, monitor=monitor)
    problem = Problem(with_weights(features, weights), spec, monitor)
    # Cores are spent by `autok.numeric.parallel`; native pools on top of it would oversubscribe them.
    with pools.limit(limits=1):
        partition = _search(problem) if weights is None else search_with_copies(problem, _search)
        monitor.announce(Progress(stage="labelling", fraction=1, fe_count=partition.fe_count))
    return encoder, problem, partition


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
