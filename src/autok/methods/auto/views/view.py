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

_NEIGHBOURS = 18
_MOST_STRAYS = 0.15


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
    isolation = np.min([_isolation(view) for view in views], axis=0)
    kept = isolation <= max(1, np.quantile(isolation, 1 - _MOST_STRAYS, method="higher"))
    return [view.among(kept) for view in views], kept


def _isolation(view: View) -> Floats:
    """Over 1 for a row that is much farther from its neighbours than they are from theirs."""
    n_rows, width = len(view.points), view.neighbours.dimension
    radii = view.neighbours.distances[:, min(n_rows // 25, 4)]
    around = np.sort(radii[view.neighbours.indices[:, :10]], axis=1)
    # Distances vary less in more columns, and more among few rows.
    return np.asarray(radii / around[:, around.shape[1] // 3] / (1.5 + 3 / width + 60 / n_rows))
