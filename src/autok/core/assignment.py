"""From a table's values to their points and clusters. Training rows and new rows both come this way."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autok.core.assigners import Assigner, Gaussians, LatentClasses
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.nearest.stated import (
    Marginals,
    complete_directions,
    complete_from_likeliest,
    complete_from_nearest,
)
from autok.numeric.parallel import map_blocks
from autok.preprocess.layout import Layout
from autok.preprocess.scaling import Space

_MOST_DONORS = 256  # of a model's many prototypes; every one of them then competes for the completed row
_BY_POINT = -2  # in place of a label: the row's point decides


def assign_rows(
    values: Floats,
    incomplete: Mask | None,
    layout: Layout,
    space: Space,
    assigner: Assigner,
    completion: "Completion | None" = None,
) -> tuple[Floats, Ints]:
    """A row with gaps goes by the values that it has, and its point takes the rest from where it went.

    A caller with many batches passes one `completion` of the same space and assigner for them all.
    """
    points, labels = np.empty((len(values), space.width)), np.empty(len(values), np.int32)
    labels.fill(_BY_POINT)
    completion = completion or Completion(space, assigner)
    classes = completion.classes

    def place(rows: slice) -> None:
        cells, gapped = layout.expand(values[rows]), None if incomplete is None else incomplete[rows]
        if gapped is not None and space.unit_length and classes is None:
            cells, gapped = complete_directions(cells, completion.directions), None
        cells = space.rescale(cells, points[rows] if space.projection is None else None)
        if classes is not None:
            labels[rows] = assigner.clusters[winners := classes.likeliest(cells)]
            if gapped is not None:
                np.copyto(cells, completion.centres[winners], where=np.isnan(cells))
        elif gapped is not None:
            cells[gapped], labels[rows][gapped] = completion.complete(cells[gapped])
        if space.projection is not None:
            np.matmul(cells, space.projection, out=points[rows])

    map_blocks(place, len(values), layout.width)
    if isinstance(assigner, LatentClasses):
        return points, labels
    by_point = assigner.assign(points)
    return points, by_point if incomplete is None else np.where(labels == _BY_POINT, by_point, labels)


@dataclass(frozen=True)
class Completion:
    """What a model puts in a row's gaps. Cells are those of the space before its projection."""

    space: Space
    assigner: Assigner

    @cached_property
    def centres(self) -> Floats:
        return self.space.unproject(self.assigner.centres)

    @cached_property
    def classes(self) -> Marginals | None:
        return self.assigner.marginals(self.space) if isinstance(self.assigner, LatentClasses) else None

    @cached_property
    def donors(self) -> Floats:
        """Some centres of every cluster. Noise gives none: a gap must not make a row look like noise."""
        clusters = self.assigner.clusters
        chosen = np.flatnonzero(clusters >= min(0, clusters.max()))
        first = np.unique(clusters[chosen], return_index=True)[1]
        return self.centres[np.union1d(chosen[first], chosen[:: 1 + len(chosen) // (_MOST_DONORS + 1)])]

    @cached_property
    def directions(self) -> Floats:
        """The donors as they were before the shift and the factor."""
        return self.donors / np.where(self._used, self.space.factor, np.inf) + self.space.shift

    def complete(self, cells: Floats) -> tuple[Floats, Ints | int]:
        """`cells` without gaps, and the labels of any rows that their points alone would not give."""
        cells[:, ~self._used] = 0  # a gap in a column that is left out is no gap
        if self.gaussians is None:
            return complete_from_nearest(cells, self.donors), _BY_POINT
        columns, *parameters = self.gaussians
        modelled = np.ascontiguousarray(cells[:, columns])
        gapped = np.isnan(modelled).any(axis=1)
        winners = complete_from_likeliest(modelled, *parameters)
        cells[:, columns] = modelled
        np.copyto(cells, self.centres[winners], where=np.isnan(cells))
        return cells, np.where(gapped, self.assigner.clusters[winners], _BY_POINT)

    @cached_property
    def _used(self) -> Mask:
        return np.asarray(self.space.factor != 0)

    @cached_property
    def gaussians(self) -> tuple[Mask, Floats, Floats, Floats] | None:
        """The modelled columns, means, precisions and offsets, if the cells have a density to integrate.

        Gaussians on a few principal axes have none. Nor do those whose whiteners only turn the axes, which
        are centres with moved borders.
        """
        gaussians, projection = self.assigner, self.space.projection
        if not isinstance(gaussians, Gaussians):
            return None
        whiteners = gaussians.whiteners
        if projection is not None:
            if np.count_nonzero(self._used & projection.any(axis=1)) > whiteners.shape[2]:
                return None
            whiteners = projection @ whiteners
        columns = self._used & whiteners.any(axis=(0, 2))
        if not 0 < columns.sum() <= whiteners.shape[2]:
            return None
        with np.errstate(over="ignore", invalid="ignore"):
            precisions = whiteners[:, columns] @ whiteners[:, columns].transpose(0, 2, 1)
        if np.allclose(precisions, np.eye(columns.sum())):
            return None
        return columns, np.ascontiguousarray(self.centres[:, columns]), precisions, gaussians.offsets
