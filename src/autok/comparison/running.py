"""Carry out a comparison's runs. The numerics load on first use, so that checking a spec stays light."""

import math
from collections.abc import Callable, Sequence
from threading import Event, Lock
from typing import TYPE_CHECKING, Any

from autok.comparison.outcome import Comparison, Run
from autok.comparison.spec import ComparisonSpec
from autok.comparison.statistics import summarize
from autok.monitor import ProgressCallback
from autok.numeric.parallel import core_allowance, parallel_map
from autok.registry import METHODS

if TYPE_CHECKING:
    from autok.core.labelling import Labelling
    from autok.tables import Encoder, Table


def compare(
    data: Any,
    methods: Sequence[str] | None = None,
    runs: int | None = None,
    *,
    on_run: Callable[[Run, "Labelling"], object] | None = None,
    **fields: Any,
) -> Comparison:
    """Run each of `methods` with `runs` seeds on an array, a frame or rows, over all cores.

    `fields` are the others of `ComparisonSpec`. `on_run` is given each finished run and its labelled
    rows, one call at a time.
    """
    from threadpoolctl import threadpool_limits

    from autok.tables import as_table

    fields |= {name: value for name, value in {"methods": methods, "runs": runs}.items() if value is not None}
    spec, table = ComparisonSpec.parse(fields), as_table(data)
    check(table, spec)
    _load_methods(spec)
    reporting, over = Lock(), Event()

    def run(index: int) -> Run:
        with core_allowance(lambda: 1):  # the runs' times are compared, so each gets one core
            record, labelling = _run(table, spec, index, lambda _: over.is_set())
        with reporting:
            if on_run and not over.is_set():
                on_run(record, labelling)
        return record

    try:
        # Each run limits the native pools and restores what it found, which overlapping runs would get wrong.
        with threadpool_limits(limits=1):
            return summarize(spec, parallel_map(run, range(spec.total_runs)))
    finally:
        over.set()  # after Ctrl-C or an error, the runs on other threads stop too


def check(table: "Table", spec: ComparisonSpec) -> "Encoder":
    """Raise the `InputError` that any of the runs would raise, without searching. They share the encoder."""
    from autok import pipeline

    specs = [spec.run_spec(turn) for turn in range(len(spec.methods))]
    # Only these fields make a table fit for one method and not for another.
    for run_spec in {(each.k_range[0], each.min_cluster_size): each for each in specs}.values():
        encoder = pipeline.check(table, run_spec, spec)
    return encoder


def run_once(
    table: "Table", spec: ComparisonSpec, index: int, on_progress: ProgressCallback | None = None
) -> Run:
    """Carry out `spec.run_spec(index)`."""
    return _run(table, spec, index, on_progress)[0]


def _run(
    table: "Table", spec: ComparisonSpec, index: int, on_progress: ProgressCallback | None
) -> tuple[Run, "Labelling"]:
    from autok import pipeline

    labelling = pipeline.label(table, spec.run_spec(index), on_progress, spec)
    problem, partition = labelling.problem, labelling.partition
    seconds = problem.monitor.seconds
    cs, estimated = _shared_cs(labelling)
    reached = None
    if spec.has_target:
        reached = partition.fe_to_target is not None or spec.meets_targets(labelling.k, cs)
    run = Run(
        method=problem.spec.method,
        seed=problem.spec.seed,
        k=labelling.k,
        cs=cs,
        cs_estimated=estimated,
        noise_rows=len(labelling.labels) - int(labelling.sizes.sum()),
        seconds=seconds,
        fe_count=partition.fe_count,
        stopped_by=problem.monitor.interrupted_by or partition.stopped_by,
        reached_target=reached,
        fe_to_target=partition.fe_to_target,
    )
    return run, labelling


def _shared_cs(labelling: "Labelling") -> tuple[float | None, bool]:
    """CS in the spec's space: a method that chose a space of its own could not be compared in that."""
    from autok.indices.cs import estimate_cs

    if labelling.k < 2:
        return None, False
    problem = labelling.problem
    shared = labelling.partition.space is problem.space
    points = labelling.points if shared else problem.points()
    cs, estimated = estimate_cs(points, labelling.labels)
    return cs if math.isfinite(cs) else None, estimated


def _load_methods(spec: ComparisonSpec) -> None:
    """Run each method on a few rows, so that no run's seconds include importing or compiling it."""
    import numpy as np

    from autok.tables import as_table

    table = as_table(np.random.default_rng(0).normal(size=(60, 2)))
    evolutionary = any("max_evaluations" in METHODS[name].fields for name in spec.methods)
    brief = ComparisonSpec(methods=spec.methods, runs=1, max_evaluations=10 if evolutionary else None)
    for index in range(brief.total_runs):
        run_once(table, brief, index)
