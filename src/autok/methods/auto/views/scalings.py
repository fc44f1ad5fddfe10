"""The few scalings of the columns that are worth searching in."""

from typing import NamedTuple

import numpy as np

from autok.methods.auto.views.sample import NARROW, Sample
from autok.methods.common.latent import mixed_space
from autok.numeric.arrays import Mask
from autok.preprocess.projection import narrowed, only
from autok.preprocess.scaling import Space, fit_space, winsorize

SCALINGS = {
    "standard": "standardised columns",
    "none": "the columns in their own units",
    "minmax": "columns scaled to their ranges",
    "log": "standardised columns, with logarithms of the skewed ones",
    "robust": "columns scaled to their middle halves",
    "mixed": "categories and numbers together",
}
MOST_COLUMNS_TO_WEIGH = 256  # wider tables are pixels or embeddings, in which every column says a little
_LIKE_UNITS = 20  # columns whose spreads differ by less may be in one unit, and are also tried as they are
_WORTH_A_VIEW = 1.2  # a scaling that stretches no column by this much more than another changes little


class Scaling(NamedTuple):
    name: str  # a key of SCALINGS
    space: Space
    selective: bool  # whether uninformative columns are left out
    whitened: bool = False  # whether the ways in which near rows differ were shrunk


def propose_scalings(sample: Sample, seed: int) -> list[Scaling]:
    """The first keeps every kind of column that may form clusters. There are none if no column may."""
    problem, spec = sample.problem, sample.problem.spec
    if spec.scale != "auto" or spec.metric == "cosine":
        name = "none" if spec.scale == "auto" else spec.scale
        space = problem.space if name != "standard" else _fit(sample, name)
        columns = sample.numbers | (sample.allowed if (sample.varying != sample.numbers).any() else False)
        return [_scaling(sample, name, space, columns, seed)] if columns.any() else []
    if not (sample.allowed & ~sample.numbers).any():
        return _of_numbers(sample, seed) if sample.numbers.any() else []
    space = mixed_space(problem, sample.log_space, sample.values, sample.informative)
    mixed = Scaling("mixed", space, bool((sample.informative != sample.allowed).any()))
    # The numbers are also tried alone, so that categories cannot spoil groups that they show clearly.
    alone = (sample.informative & sample.numbers & ~sample.coded).any()
    return [mixed, *(_of_numbers(sample, seed)[-2:] if alone else [])]


def _of_numbers(sample: Sample, seed: int) -> list[Scaling]:
    allowed = informative = sample.numbers
    if sample.numbers.sum() <= MOST_COLUMNS_TO_WEIGH:
        allowed, informative = allowed & sample.allowed, informative & sample.informative
    if not allowed.any():
        return []
    # Drawn shapes can look uninformative one column at a time, so narrow data keeps its measurements.
    if np.count_nonzero(allowed & ~sample.coded) < NARROW:
        informative = informative | (allowed & ~sample.coded)
    informative = informative if informative.any() else allowed
    standard = _fit(sample, "standard")
    wanted = [("standard", standard, allowed)]
    if (informative != allowed).any():
        wanted.append(("standard", standard, informative))
    kept = allowed if allowed.sum() <= NARROW else informative
    deviations = 1 / standard.factor[kept]
    name = "none" if deviations.max() < _LIKE_UNITS * np.quantile(deviations, 0.25) else "minmax"
    stretch = (other := _fit(sample, name)).factor[kept] * deviations
    if stretch.max() > _WORTH_A_VIEW * stretch.min():
        wanted.append((name, other, kept))
    if informative[sample.log_space.log_columns].any():
        wanted.append(("log", sample.log_space, informative))
    return [
        _scaling(sample, *each, seed)._replace(selective=bool((each[2] != allowed).any())) for each in wanted
    ]


def _fit(sample: Sample, scale: str) -> Space:
    return fit_space(
        winsorize(sample.dithered), sample.problem.features.layout, scale, sample.problem.unscaled
    )


def _scaling(sample: Sample, name: str, space: Space, columns: Mask, seed: int) -> Scaling:
    return Scaling(name, narrowed(only(space, columns), sample.dithered, seed), selective=False)
