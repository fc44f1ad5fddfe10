"""The few scalings of the columns that are worth searching in."""

from typing import NamedTuple

import numpy as np

from autok.core.problem import Problem
from autok.methods.auto.views.columns import log_knees, usefulness
from autok.methods.auto.views.sample import Sample
from autok.numeric.arrays import Floats, Mask
from autok.numeric.pca import principal_axes
from autok.preprocess.scaling import Space, fit_space, winsorize

SCALINGS = {
    "standard": "standardised columns",
    "none": "the columns in their own units",
    "minmax": "columns scaled to their ranges",
    "log": "standardised columns, with logarithms of the skewed ones",
    "robust": "columns scaled to their middle halves",
}
_MOST_COLUMNS = 32
_MOST_COLUMNS_TO_WEIGH = 256
_LIKE_UNITS = 20


class Scaling(NamedTuple):
    name: str  # a key of SCALINGS
    space: Space
    selective: bool  # whether uninformative columns are left out


def propose_scalings(problem: Problem, sample: Sample) -> list[Scaling]:
    """The first keeps every column that may form clusters. There are none if no column may."""
    values, layout, base = winsorize(sample.dithered), problem.features.layout, problem.unscaled
    varying = sample.values.max(axis=0) > sample.values.min(axis=0)
    if problem.spec.scale != "auto" or problem.spec.metric == "cosine":
        name = "none" if problem.spec.scale == "auto" else problem.spec.scale
        space = problem.space if name != "standard" else fit_space(values, layout, name, base)
        return [Scaling(name, _only(space, varying), selective=False)]
    spaces = {name: fit_space(values, layout, name, base) for name in ("standard", "none", "minmax")}
    columns, knees = log_knees(sample.values, sample.coded)
    if len(columns):
        logs = base.with_logs(columns, knees)
        fitted = fit_space(winsorize(logs.straighten(sample.dithered)), layout, "standard", base)
        spaces["log"] = logs.with_scaling(fitted.shift, fitted.factor)
    allowed = informative = varying
    if len(varying) <= _MOST_COLUMNS_TO_WEIGH:
        useful = usefulness(spaces.get("log", spaces["standard"]).transform(sample.dithered), sample.coded)
        allowed, informative = varying & useful.allowed, varying & useful.informative
    if not allowed.any():
        return []
    # Drawn shapes can look uninformative one column at a time, so narrow data keeps its measurements.
    if np.count_nonzero(allowed & ~sample.coded) <= 2:
        informative = informative | (allowed & ~sample.coded)
    informative = informative if informative.any() else allowed
    selective = bool((informative != allowed).any())
    scalings = [Scaling("standard", _only(spaces["standard"], allowed), selective=False)]
    if selective:
        scalings.append(Scaling("standard", _only(spaces["standard"], informative), selective))
    kept = allowed if allowed.sum() <= 3 else informative
    deviations = 1 / spaces["standard"].factor[kept]
    name = "none" if deviations.max() < _LIKE_UNITS * np.quantile(deviations, 0.25) else "minmax"
    stretch = spaces[name].factor[kept] * deviations
    if stretch.max() > 1.2 * stretch.min():
        scalings.append(Scaling(name, _only(spaces[name], kept), bool((kept != allowed).any())))
    if informative[columns].any():
        scalings.append(Scaling("log", _only(spaces["log"], informative), selective))
    return scalings


def _only(space: Space, columns: Mask) -> Space:
    return space.with_scaling(space.shift, space.factor * columns)


def narrowed(space: Space, values: Floats, seed: int) -> Space:
    """`space` without its unused columns; if still wide, on its leading principal components."""
    used = space.factor != 0
    if used.sum() <= _MOST_COLUMNS:
        return (
            space
            if used.all()
            else space.model_copy(update={"projection": np.eye(len(used))[:, used].copy()})
        )
    points = space.transform(values)
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    points = (points / np.maximum(lengths, 2 * np.median(lengths))).astype(np.float32)  # outliers get no say
    return space.model_copy(update={"projection": principal_axes(points, _MOST_COLUMNS, seed)[0]})
