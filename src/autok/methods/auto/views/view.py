"""A view is the sample in one scaling, with the graphs that proposers and features share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from autok.algorithms.density_trees import DensityTree, density_trees
from autok.algorithms.knn_graph import Graph, build_graph
from autok.methods.auto.views.sample import Sample
from autok.methods.auto.views.scalings import Scaling, narrowed
from autok.numeric.arrays import Floats, Mask
from autok.numeric.nearest.neighbours import Neighbours, nearest_neighbours
from autok.numeric.parallel import parallel_map
from autok.preprocess.outliers import inliers, isolation

_NEIGHBOURS = 18


@dataclass(frozen=True)
class View:
    scaling: Scaling
    unit: float  # `points` are the scaling's coordinates over this, which brings them near 1
    points: Floats  # float32
    neighbours: Neighbours

    @cached_property
    def columns(self) -> Floats:
        return np.ascontiguousarray(self.points.T)

    @cached_property
    def graph(self) -> Graph:
        return build_graph(self.points, self.neighbours)

    @cached_property
    def trees(self) -> list[DensityTree]:
        return density_trees(self.graph)

    def among(self, kept: Mask) -> "View":
        return replace(self, points=self.points[kept], neighbours=self.neighbours.among(kept))


def build_views(sample: Sample, scalings: list[Scaling], seed: int) -> tuple[list[View], Mask]:
    """A view for each scaling, and which sampled rows they hold: all but the outliers of every view."""

    def build(scaling: Scaling) -> View:
        scaling = scaling._replace(space=narrowed(scaling.space, sample.dithered, seed))
        points = scaling.space.transform(sample.dithered)
        unit = float(np.quantile(np.abs(points).max(axis=1), 0.75)) or 1.0
        points = (points / unit).clip(-1e3, 1e3).astype(np.float32)
        return View(scaling, unit, points, nearest_neighbours(points, _NEIGHBOURS))

    views = parallel_map(build, scalings)
    kept = inliers(np.min([isolation(view.neighbours) for view in views], axis=0))
    return [view.among(kept) for view in views], kept
