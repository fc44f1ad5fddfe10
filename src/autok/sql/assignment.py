"""From a row's values to its cluster, as `assign_rows` gives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sqlglot import exp

from autok.core.assigners import Assigner, Gaussians, LatentClasses, Prototypes
from autok.core.assignment import Completion
from autok.numeric.arrays import Floats, Ints
from autok.preprocess.layout import Layout
from autok.preprocess.scaling import Space
from autok.sql import coordinates
from autok.sql.expressions import (
    Sql,
    any_of,
    as_double,
    case,
    coalesce,
    is_null,
    number,
    square,
    stated_total,
    total,
)
from autok.sql.marginals import likeliest_by_stated
from autok.sql.steps import Steps


@dataclass(frozen=True)
class Assignment:
    layout: Layout
    space: Space
    assigner: Assigner
    has_gaps: bool  # false where the encoder has filled them

    def label(self, steps: Steps, values: list[Sql]) -> Sql:
        cells = coordinates.expand(values, self.layout)
        if self.space.unit_length:
            cells = steps.derive([coordinates.squarable(cell) for cell in steps.derive(cells)])
        if isinstance(self.assigner, LatentClasses):
            return self._by_class(steps, cells, self.assigner)
        if not self.has_gaps:
            return self._by_cells(steps, cells)
        if self.space.unit_length:
            return steps.either(
                any_of(map(is_null, cells)),
                lambda gapped: self._by_cells(gapped, self._with_direction(gapped, cells)),
                lambda whole: self._by_cells(whole, cells),
            )
        cells = self._rescale(steps, cells, self._used)
        return steps.either(
            any_of(map(is_null, cells)),
            lambda gapped: self._by_stated(gapped, cells),
            lambda whole: self._by_point(whole, cells),
        )

    @cached_property
    def _completion(self) -> Completion:
        return Completion(self.space, self.assigner)

    @cached_property
    def _used(self) -> Ints:
        return np.flatnonzero(self.space.factor)

    @property
    def _clusters(self) -> Floats:
        return self.assigner.clusters.astype(np.float64)

    def _rescale(self, steps: Steps, cells: Sequence[Sql], wanted: Ints) -> list[Sql]:
        cells = coordinates.unit_length(steps, cells) if self.space.unit_length else cells
        return coordinates.rescale(steps, cells, self.space, wanted)

    def _by_class(self, steps: Steps, cells: Sequence[Sql], classes: LatentClasses) -> Sql:
        classes.marginals(self.space)  # refuses terms of another width
        wanted = np.flatnonzero(classes.terms.any(axis=(0, 1)))
        cells = self._rescale(steps, cells, wanted)
        terms = classes.terms[:, :, wanted].transpose(1, 0, 2)
        (cluster,), (prior,), *parts = steps.each(self._clusters, classes.priors, *terms)
        score = stated_total(
            [prior, *((a * x + b) * x + c for x, a, b, c in zip(cells, *parts, strict=True))]
        )
        return steps.least(-score, cluster)[1]

    def _by_cells(self, steps: Steps, cells: Sequence[Sql]) -> Sql:
        return self._by_point(steps, self._rescale(steps, cells, self._used))

    def _by_point(self, steps: Steps, cells: Sequence[Sql]) -> Sql:
        """`cells` are the used ones, rescaled and without gaps."""
        assigner = self.assigner
        if self.space.projection is None:
            known = dict(zip(self._used.tolist(), cells, strict=True))
            point = [known.get(at) or as_double(number(0)) for at in range(self.space.width)]
        else:
            point = steps.derive_if_narrow(coordinates.project(cells, self.space.projection[self._used]))
        if isinstance(assigner, Gaussians):
            return self._likeliest(steps, point, assigner)
        assert isinstance(assigner, Prototypes)
        (cluster,), centre = steps.each(self._clusters, assigner.points)
        cost, cluster = steps.least(total(map(square, _differences(point, centre))), cluster)
        if assigner.reach is None:
            return cluster
        return case((cost > number(assigner.reach * assigner.reach), number(-1)), otherwise=cluster)

    def _likeliest(self, steps: Steps, point: Sequence[Sql], gaussians: Gaussians) -> Sql:
        rows, axes = np.nonzero(gaussians.whiteners.any(axis=0))
        parts = self._clusters, gaussians.offsets, gaussians.means, gaussians.whiteners[:, rows, axes]
        (cluster,), (offset,), mean, weights = steps.each(*parts)
        centred = _differences(point, mean)
        whitened = [
            total(centred[rows[at]] * weights[at] for at in np.flatnonzero(axes == axis))
            for axis in np.unique(axes)
        ]
        cluster, offset, *whitened = steps.derive_if_narrow([cluster, offset, *whitened])
        return steps.least(total(map(square, whitened)) * number(0.5) - offset, cluster)[1]

    def _by_stated(self, steps: Steps, cells: Sequence[Sql]) -> Sql:
        if self._completion.gaussians:
            modelled, means, precisions, offsets = self._completion.gaussians
            cells = [cells[at] for at in np.flatnonzero(modelled[self._used]).tolist()]
            return likeliest_by_stated(steps, cells, means, precisions, offsets, self.assigner.clusters)
        (donor,) = steps.each(self._completion.donors[:, self._used])
        steps.narrow(stated_total(map(square, _differences(cells, donor))), cells)
        return self._by_point(steps, steps.derive_if_narrow(coordinates.filled(cells, donor)))

    def _with_direction(self, steps: Steps, cells: Sequence[Sql]) -> list[Sql]:
        """Gaps are filled from the direction at the least angle, brought to the length of the row."""
        (direction,) = steps.each(self._completion.directions)
        pairs = list(zip(cells, direction, strict=True))
        squares = total(case((is_null(cell), number(0)), otherwise=square(part)) for cell, part in pairs)
        length = exp.Nullif(this=exp.Sqrt(this=squares), expression=number(0))
        cost = coalesce(-stated_total(cell * part for cell, part in pairs) / length, number(0))
        own = exp.Sqrt(this=stated_total(map(square, cells)))
        (stretch,) = steps.narrow(cost, cells, coalesce(own / length, number(1)))
        return steps.derive(coordinates.filled(cells, [stretch * part for part in direction]))


def _differences(point: Sequence[Sql], centre: Sequence[Sql]) -> list[Sql]:
    return [own - other for own, other in zip(point, centre, strict=True)]
