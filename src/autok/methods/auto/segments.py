"""Compact, balanced segments, for when clusters are asked of data that has none."""

from dataclasses import replace
from typing import cast

import numpy as np

from autok.algorithms.kmeans.sweep import sweep
from autok.core.assigners import Geometric
from autok.core.problem import Partition, Problem
from autok.methods import kmeans
from autok.methods.auto.stability import stability
from autok.methods.auto.views.columns import log_knees
from autok.numeric.arrays import Floats, Ints, Mask
from autok.preprocess.layout import Layout
from autok.preprocess.scaling import Space, winsorizing_bounds

_ROWS = 2500
_SMALLEST_SHARE = 0.3  # of an even share


def segments(problem: Problem, reason: str, fe_count: int) -> Partition:
    """k-means with the fewest clusters allowed; if lopsided, again on logarithms and with a floor."""
    k, sample = problem.k_range[0], problem.filled(problem.sample_rows(_ROWS))
    base, fewest = problem.unscaled, problem.spec.min_cluster_size
    partition = _kmeans(problem, base, sample, fewest)
    labels = cast(Geometric, partition.assigner).assign(partition.space.transform(sample))
    if np.bincount(labels, minlength=k).min() < _SMALLEST_SHARE * len(sample) / k:
        if problem.spec.scale == "auto" and problem.spec.metric == "euclidean":
            base = base.with_logs(*log_knees(sample, problem.features.layout.groups >= 0))
        partition = _kmeans(
            problem, base, sample, fewest or max(1, int(_SMALLEST_SHARE * problem.n_rows / k))
        )
    points = partition.space.transform(np.clip(sample, *winsorizing_bounds(sample)))

    def refit(kept: Mask, seed: int) -> Ints:
        return sweep(points[kept], k, np.random.default_rng(seed), k_min=k)[-1].labels

    on_logs = ", on logarithms of the skewed columns" if len(base.log_columns) else ""
    return replace(
        partition,
        explanation=f"The rows were divided into {k} compact segments by k-means{on_logs}, since {reason}.",
        fe_count=fe_count + partition.fe_count,
        structure="none",
        stability=stability(problem, cast(Geometric, partition.assigner).assign(points), k, refit),
        scores=[],
    )


def _kmeans(problem: Problem, base: Space, sample: Floats, fewest: int | None) -> Partition:
    values = np.clip(
        base.straighten(problem.filled(slice(None))), *winsorizing_bounds(base.straighten(sample))
    )
    scale = "none" if (problem.spec.metric, problem.spec.scale) == ("cosine", "auto") else problem.spec.scale
    fields = {"method": "kmeans", "metric": "euclidean", "scale": scale}
    spec = problem.spec.model_copy(update=fields | {"k": problem.k_range[0], "min_cluster_size": fewest})
    partition = kmeans.fit(
        Problem(
            replace(problem.features, values=values, layout=Layout((0,) * values.shape[1]), incomplete=None),
            spec,
            problem.monitor,
        )
    )
    return replace(partition, space=base.with_scaling(partition.space.shift, partition.space.factor))
