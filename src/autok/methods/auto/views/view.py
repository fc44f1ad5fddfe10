"""A view is the sample in one scaling, with the graphs that proposers and features share."""

from dataclasses import dataclass, replace

import numpy as np

from autok.algorithms.density_trees import DensityTree, density_trees
from autok.algorithms.knn_graph import Graph, build_graph
from autok.methods.auto.views.sample import NARROW, Sample
from autok.methods.auto.views.scalings import Scaling
from autok.methods.common.latent import LatentRows
from autok.numeric.arrays import Floats, Mask
from autok.numeric.nearest.neighbours import Neighbours, nearest_neighbours
from autok.numeric.parallel import parallel_map, unlocked_property
from autok.preprocess.outliers import inliers, isolation

_NEIGHBOURS = 18  # the graph takes 12, and some are lost when outliers or a resample's rows are taken out
_BLUR = 0.2  # of a usual coordinate; categories put rows on a lattice, whose gaps are not groups
_FARTHEST = 1e3  # in units; keeps float32 products of a far row from drowning those of the rest
_MOST_LATENT_NUMBERS = 64  # more columns than this are seldom independent within a class


@dataclass(frozen=True)
class View:
    scaling: Scaling
    unit: float  # `points` are the scaling's coordinates over this, which brings them near 1
    points: Floats  # float32
    neighbours: Neighbours

    @unlocked_property
    def columns(self) -> Floats:
        return np.ascontiguousarray(self.points.T)

    @unlocked_property
    def graph(self) -> Graph:
        return build_graph(self.points, self.neighbours)

    @unlocked_property
    def trees(self) -> list[DensityTree]:
        return density_trees(self.graph)

    def among(self, kept: Mask) -> "View":
        return replace(self, points=self.points[kept], neighbours=self.neighbours.among(kept))


def build_views(sample: Sample, scalings: list[Scaling], seed: int) -> tuple[list[View], Mask]:
    """A view for each scaling, and which sampled rows they hold: all but the outliers of every view."""

    def build(scaling: Scaling) -> View:
        points = scaling.space.transform(sample.values if scaling.name == "mixed" else sample.dithered)
        if scaling.name == "mixed":
            blur = _BLUR * np.sqrt(np.median(np.mean(points**2, axis=1)))
            points += blur * np.random.default_rng(seed).standard_normal(points.shape, np.float32)
        unit = float(np.quantile(np.abs(points).max(axis=1), 0.75)) or 1.0
        points = (points / unit).clip(-_FARTHEST, _FARTHEST).astype(np.float32)
        return View(scaling, unit, points, nearest_neighbours(points, _NEIGHBOURS))

    views = parallel_map(build, scalings)
    kept = inliers(np.min([isolation(view.neighbours) for view in views], axis=0))
    return [view.among(kept) for view in views], kept


def latent_rows(sample: Sample, kept: Mask) -> LatentRows | None:
    """The kept rows, if latent classes are worth trying. A stated scale rules them out: they use none."""
    problem, has_categories = sample.problem, (sample.allowed & ~sample.numbers).any()
    if problem.spec.scale != "auto" or problem.spec.metric == "cosine":
        return None
    if not has_categories and not NARROW < sample.numbers.sum() <= _MOST_LATENT_NUMBERS:
        return None
    # A category too faintly related to be allowed in a view may still help to tell classes apart.
    columns = sample.varying if has_categories else sample.numbers
    columns = np.isin(problem.features.layout.columns, problem.features.layout.columns[columns])
    return LatentRows(
        problem, sample.log_space, columns, sample.rows[kept], sample.values[kept], np.ones(kept.sum())
    )
