"""The second pass: every row gets its label, and is counted."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, Literal, Self

import numpy as np

from autok.core.assignment import Completion, assign_rows
from autok.core.features import Features
from autok.core.numbering import numbered
from autok.fitting.search import Fit
from autok.model import Model
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.geometry import distances_to_means
from autok.numeric.packing import Packed
from autok.parts.rare_groups import far_row_chance, is_drawn
from autok.parts.sampling import joined
from autok.parts.sizes import batch_size
from autok.parts.tasks import Deliver, Output, PickedRows, Task
from autok.prediction.omissions import Omissions
from autok.profile.tally import LabelledRows, Tallier, Tally
from autok.read_options import DecimalMark
from autok.refit import count_moves
from autok.tables import Table
from autok.tables.encode.preparation import read_weights
from autok.tables.infer.numbers import read_numbers
from autok.tables.lookup import find_columns

_WIDENING = 4  # coordinates for each cell, past which a batch is cut shorter; a category has many


@dataclass(frozen=True)
class Labelled:
    tally: Tally
    omissions: Omissions
    moves: Packed  # see `count_moves`
    far: PickedRows | None  # some of the outliers, among which a rare group would be

    def __add__(self, later: Self) -> Self:
        moves, far = np.vstack([self.moves, later.moves]), joined(self.far, later.far)
        return type(self)(self.tally + later.tally, self.omissions + later.omissions, moves, far)


class ModelTask(Task[Output], Generic[Output], frozen=True):
    """It assigns rows by a model."""

    stage: ClassVar[str] = "labelling"

    model: Model

    @property
    def rows_at_once(self) -> int:
        return batch_size(-(-self.model.encoder.layout.width // _WIDENING))

    def assign(self, values: Floats, incomplete: Mask | None) -> tuple[Floats, Ints]:
        model = self.model
        if not len(values):
            return np.empty((0, model.space.width)), np.empty(0, np.int32)
        return assign_rows(
            values, incomplete, model.encoder.layout, model.space, model.assigner, self._completion
        )

    @cached_property
    def _completion(self) -> Completion:
        return Completion(self.model.space, self.model.assigner)


class Count(ModelTask[Ints], frozen=True):
    """The rows in each cluster."""

    stage: ClassVar[str] = "counting"
    delivers: ClassVar[bool] = False

    kind: Literal["count"] = "count"

    def visit(self, batch: Table, deliver: Deliver) -> Ints:
        values, _, incomplete = self.model.encoder.encode(batch)
        return np.bincount(self.assign(values, incomplete)[1] + 1, minlength=len(self.model.means) + 1)[1:]


class Label(ModelTask[Labelled], frozen=True):
    kind: Literal["label"] = "label"
    tallier: Tallier
    weight: int | None  # the position of that column
    weight_decimal: DecimalMark  # as the sample shows it, since a batch might not
    previous: Model | None
    far_row_chance: float

    @classmethod
    def of(cls, fit: Fit) -> Self:
        name, table = fit.labelling.problem.spec.weight, fit.table
        weight = None if name is None else find_columns(table.names, [name], "weight")[0]
        decimal: DecimalMark = "."
        if weight is not None:  # the other columns may be the ones that show it
            stated = fit.encoder.origin.options.decimal
            decimal = read_numbers(table, range(len(table.names)), stated)[weight].decimal
        return cls(
            model=Model.of(fit.encoder, fit.labelling),
            tallier=fit.profiler.tallier,
            weight=weight,
            weight_decimal=decimal,
            previous=fit.previous,
            far_row_chance=far_row_chance(fit),
        )

    def visit(self, batch: Table, deliver: Deliver) -> Labelled:
        model, encoder, features = self.model, self.model.encoder, self._features(batch)
        labels, distances = np.full(batch.n_rows, -1, np.int32), np.full(batch.n_rows, np.nan)
        points, indices = self.assign(values := features.values, features.incomplete)
        if len(values):
            usable = features.usable if len(values) < batch.n_rows else slice(None)
            labels[usable] = numbered(indices, model.numbers)
            distances[usable] = distances_to_means(points, indices, model.means)
        deliver(batch, [labels, distances])

        rows = LabelledRows.of(batch, encoder, features, points, indices)
        far = self.tallier.far_rows(rows)
        drawn = features.input_rows(far.rows[is_drawn(features.positions_of(far.rows), self.far_row_chance)])
        incomplete = values[:0] if features.incomplete is None else values[features.incomplete]
        moves = np.empty((0, 3), np.int64)
        return Labelled(
            self.tallier.tally(rows, far),
            Omissions.of(encoder, batch, batch.n_rows - len(values), np.isnan(incomplete).sum(axis=0)),
            moves if self.previous is None else count_moves(batch, encoder, features, labels, self.previous),
            batch.take(drawn) if len(drawn) else None,
        )

    def _features(self, batch: Table) -> Features:
        """With no names and no notes, which only the sample's need."""
        encoder, weights = self.model.encoder, None
        values, usable, incomplete = encoder.encode(batch)
        if self.weight is not None:
            numbers = read_numbers(batch, [self.weight], usual={self.weight: self.weight_decimal})[
                self.weight
            ]
            weights = read_weights(batch, self.weight, numbers, usable)
        return Features(
            values,
            encoder.layout,
            [],
            usable,
            weights,
            incomplete,
            marked_as_vectors=encoder.embedding is not None,
            positions=batch.positions,
        )
