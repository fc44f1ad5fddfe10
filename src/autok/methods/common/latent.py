"""What `latent_class` and `auto` share: rows made ready for a latent class model, and its assigner."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from autok.algorithms.em import MixtureFit
from autok.algorithms.latent_class import Classes, LatentClassFitter
from autok.core.assigners import LatentClasses
from autok.core.problem import Problem
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import cluster_means
from autok.numeric.parallel import unlocked_property
from autok.preprocess.projection import narrowed, on_shared_variance, only
from autok.preprocess.scaling import Space, fit_space, winsorize
from autok.preprocess.skew import log_knees

_COMMON_LEVEL = 0.1  # added to each level's share, or a level of a few rows would outweigh all others


def log_space(problem: Problem, filled: Floats, coded: Mask, dithered: Floats | None = None) -> Space:
    """Standardised columns, with logarithms of the skewed ones that are not `coded`."""
    layout, base = problem.features.layout, problem.unscaled
    plain = coded | np.isin(np.arange(layout.width), layout.on_sphere) | base.unit_length
    logs = base.with_logs(*log_knees(filled, plain))
    straight = logs.straighten(filled if dithered is None else dithered)
    fitted = fit_space(winsorize(straight), layout, "standard", base)
    return logs.with_scaling(fitted.shift, fitted.factor)


def mixed_space(problem: Problem, space: Space, filled: Floats, columns: Mask) -> Space:
    """What `columns` of `space` share. As in correspondence analysis, a rarer level says more."""
    levels, factor = problem.features.layout.groups >= 0, space.factor.copy()
    factor[levels] = 1 / np.sqrt(filled[:, levels].mean(axis=0) + _COMMON_LEVEL)
    balanced = only(space.with_scaling(space.shift, factor), columns)
    # A component for each named column, so that all count. One for each level would make the levels clusters.
    return on_shared_variance(balanced, filled, problem.spec.seed, fewest=len(problem.spec.columns or ()))


@dataclass(frozen=True)
class LatentRows:
    """Some of a problem's rows, in the `columns` of `space` that a model may use."""

    problem: Problem
    space: Space
    columns: Mask
    rows: Ints
    filled: Floats  # `problem.filled(rows)`
    weights: Floats

    @unlocked_property
    def fitter(self) -> LatentClassFitter:
        """A column that the spec names always counts."""
        cells = self.space.straighten(self.problem.cells(self.rows))[:, self.columns]
        groups = self.problem.features.layout.groups[self.columns]
        return LatentClassFitter(cells, groups, self.weights, keep_all=bool(self.problem.spec.columns))

    def among(self, kept: Mask) -> Self:
        return replace(self, rows=self.rows[kept], filled=self.filled[kept], weights=self.weights[kept])

    def parameters(self, fit: MixtureFit[Classes]) -> tuple[Floats, Floats]:
        """Every class's prior and terms, as `LatentClasses` has them."""
        shift, factor = self.space.shift[self.columns], self.space.factor[self.columns]
        classes = self.fitter.in_units(fit.parameters, shift, factor)
        terms = np.zeros((3, len(classes.priors), len(self.columns)))
        terms[:, :, self.columns] = classes.squares, classes.slopes, classes.intercepts
        return classes.priors, terms.transpose(1, 0, 2)

    def model(self, fit: MixtureFit[Classes]) -> tuple[Space, LatentClasses]:
        """The space gives no weight to the columns that dropped out. A class that wins no row is left out."""
        priors, terms = self.parameters(fit)
        won, labels = np.unique(fit.posterior.labels, return_inverse=True)
        layout = self.problem.features.layout
        used = np.isin(layout.columns, layout.columns[terms[won].any(axis=(0, 1))])
        used[layout.on_sphere] = used[layout.on_sphere].any()
        space = narrowed(
            only(self.space, used if used.any() else self.columns), self.filled, self.problem.spec.seed
        )
        return space, LatentClasses(
            centres=cluster_means(space.transform(self.filled), labels, len(won)),
            priors=priors[won],
            terms=terms[won],
            clusters=np.arange(len(won)),
        )
