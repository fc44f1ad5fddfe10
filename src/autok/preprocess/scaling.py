"""The space that rows are clustered in: how the user's units become coordinates."""

from typing import Self

import numpy as np
from pydantic import BaseModel, NonNegativeInt, model_validator

from autok.numeric.arrays import FloatField, Floats, IntField, Ints
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks
from autok.preprocess.layout import Layout

_IQR_OF_NORMAL = 1.349  # in standard deviations, so that robust and standard scaling agree on normal data
FARTHEST = 1e15  # a wild value stays far from all others without overflowing their sums
_WILD_SHARE = 50  # up to one value in this many, at each end, may be wild
_DIGITS = 1e11  # those of a direction that count
_SAFE_MAGNITUDES = (1e-12, 1e12)  # squares of these still fit float32


class Ranks(BaseModel, frozen=True):
    """A column's values become their ranks: straight lines between a few knots, and level beyond them."""

    column: NonNegativeInt
    knots: FloatField
    ranks: FloatField

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.knots.ndim != 1 or self.knots.shape != self.ranks.shape or not self.knots.size:
            raise ValueError("each knot must have a rank")
        return self


class Space(BaseModel, frozen=True):
    """Applied in order: unit length, logarithms, ranks, shift, factor, projection."""

    shift: FloatField
    factor: FloatField  # 0 leaves a column out
    unit_length: bool = False
    log_columns: IntField = np.empty(0, np.int32)
    log_knees: FloatField = np.empty(0)  # each log column is linear below this magnitude
    ranks: list[Ranks] = []
    projection: FloatField | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Kernels check no bounds, so a model from a file must be sound before it reaches them."""
        columns = self.shift.shape
        projects = self.projection is None or self.projection.shape[:-1] == columns
        logs = self.log_columns.shape == self.log_knees.shape == (self.log_columns.size,)
        logs = logs and bool(np.isin(self.log_columns, np.arange(self.shift.size)).all())
        ranks = all(each.column < self.shift.size for each in self.ranks)
        if len(columns) != 1 or self.factor.shape != columns or not (projects and logs and ranks):
            raise ValueError("the parts of the space do not match in shape")
        parts = [self.shift, self.factor, self.log_knees, self.projection]
        parts += [part for each in self.ranks for part in (each.knots, each.ranks)]
        if not all(part is None or np.isfinite(part).all() for part in parts) or (self.log_knees <= 0).any():
            raise ValueError("the parts of the space must be finite, and its knees positive")
        return self

    @property
    def width(self) -> int:
        """The number of coordinates."""
        return len(self.factor) if self.projection is None else int(self.projection.shape[1])

    def unproject(self, points: Floats) -> Floats:
        """The rescaled cells that lie in the projection's span and give `points`."""
        return points if self.projection is None else points @ np.linalg.pinv(self.projection)

    def transform(self, cells: Floats) -> Floats:
        """The points of `cells`, which have no gaps, as a new C-contiguous float64 matrix."""
        points = np.empty((len(cells), self.width))

        def fill(rows: slice) -> None:
            if self.projection is None:
                self.rescale(cells[rows], points[rows])
            else:
                np.matmul(self.rescale(cells[rows]), self.projection, out=points[rows])

        map_blocks(fill, *cells.shape)
        return points

    def rescale(self, cells: Floats, out: Floats | None = None) -> Floats:
        """Every step but the projection. A gap stays NaN."""
        out = np.empty(cells.shape) if out is None else out
        _rescale(read_only(np.ascontiguousarray(self.straighten(cells))), self.shift, self.factor, out)
        return out

    def with_logs(self, columns: Ints, knees: Floats) -> Self:
        return self.model_copy(update={"log_columns": columns.astype(np.int32), "log_knees": knees})

    def with_scaling(self, shift: Floats, factor: Floats) -> Self:
        return self.model_copy(update={"shift": shift, "factor": factor})

    def select(self, columns: Ints) -> Self:
        """The space of `columns` alone, which must rise, without the projection."""
        logged = np.isin(self.log_columns, columns)
        ranks = [
            each.model_copy(update={"column": int(columns.searchsorted(each.column))})
            for each in self.ranks
            if each.column in columns
        ]
        space = self.with_logs(columns.searchsorted(self.log_columns[logged]), self.log_knees[logged])
        space = space.with_scaling(self.shift[columns], self.factor[columns])
        return space.model_copy(update={"ranks": ranks, "projection": None})

    def straighten(self, values: Floats) -> Floats:
        """The steps that are not linear."""
        if self.unit_length:
            values = _directions(read_only(np.ascontiguousarray(values, np.float64)))
        if len(self.log_columns) or self.ranks:
            values = values.copy()
            values[:, self.log_columns] = np.arcsinh(values[:, self.log_columns] / self.log_knees)
            for each in self.ranks:
                values[:, each.column] = np.interp(values[:, each.column], each.knots, each.ranks)
        return values


@kernel
def _directions(values: Floats) -> Floats:
    """Each row at length 1, rounded so that rows of one direction coincide.

    A missing cell is taken to be as large as the row's stated ones.
    """
    directions, width = np.empty(values.shape), values.shape[1]
    for row in range(len(values)):
        square, stated = 0.0, 0
        for column in range(width):
            cell = values[row, column]
            square += cell * cell if cell == cell else 0.0
            stated += cell == cell
        scale = _DIGITS / np.sqrt(square * (width / stated)) if square > 0 else _DIGITS
        for column in range(width):
            directions[row, column] = np.rint(values[row, column] * scale) / _DIGITS
    return directions


@kernel
def _rescale(values: Floats, shift: Floats, factor: Floats, points: Floats) -> None:
    for row in range(len(values)):
        for column in range(len(shift)):
            point = (values[row, column] - shift[column]) * factor[column]
            points[row, column] = -FARTHEST if point < -FARTHEST else FARTHEST if point > FARTHEST else point


def fit_space(
    values: Floats, layout: Layout, scale: str, base: Space, weights: Floats | None = None
) -> Space:
    """`base` with the shift and factor that centre the stated `values` and scale them as `scale` says."""
    values = base.straighten(values)
    low, high = np.nan_to_num(np.fmin.reduce(values)), np.nan_to_num(np.fmax.reduce(values))
    extent = np.where(high > low, high - low, 1.0)
    shift = low + _stated_mean(values - low, weights)
    deviation = np.sqrt(_stated_mean(((values - shift) / extent) ** 2, weights)) * extent
    if scale == "standard":
        spread = deviation
    elif scale == "robust":
        lower, shift, upper = _stated_quartiles(values, weights)
        spread = np.where(upper > lower, (upper - lower) / _IQR_OF_NORMAL, deviation)
    elif scale == "minmax":
        spread = extent
    else:
        largest = (high - low).max()
        safe = _SAFE_MAGNITUDES[0] < largest < _SAFE_MAGNITUDES[1]
        spread = np.full(len(shift), 1.0 if safe else largest)
    factor = 1 / np.where(spread > 0, spread, 1.0)
    if layout.sphere or any(layout.levels):
        _weigh_groups(factor, deviation, layout)
    return base.with_scaling(shift, factor)


def _stated_mean(values: Floats, weights: Floats | None) -> Floats:
    gaps = np.isnan(values)
    if weights is None and not gaps.any():
        return np.asarray(values.mean(axis=0))
    counts = ~gaps * (1.0 if weights is None else weights[:, None] / weights.max())
    totals = counts.sum(axis=0)
    return np.asarray((np.where(gaps, 0, values) * counts).sum(axis=0) / np.where(totals > 0, totals, 1))


def _stated_quartiles(values: Floats, weights: Floats | None) -> Floats:
    values, shares = np.where(np.isnan(values).all(axis=0), 0, values), [0.25, 0.5, 0.75]
    if weights is None:
        return np.nanquantile(values, shares, axis=0)
    return np.nanquantile(values, shares, axis=0, weights=weights, method="inverted_cdf")


def _weigh_groups(factor: Floats, deviation: Floats, layout: Layout) -> None:
    """A category gets the variance of an average number column, and a place that of two, in one factor."""
    numbers = (layout.groups < 0) & (deviation > 0)
    numbers[layout.on_sphere] = False
    fair = np.sqrt(np.mean((deviation * factor)[numbers] ** 2)) if numbers.any() else 1.0
    for column in np.flatnonzero(layout.levels):
        levels = slice(*layout.starts[column : column + 2])
        factor[levels] = fair / (np.linalg.norm(deviation[levels]) or 1.0)
    for place in layout.sphere:
        axes = np.isin(layout.columns, place)
        factor[axes] = fair * np.sqrt(2) / (np.linalg.norm(deviation[axes]) or 1.0)


def winsorizing_bounds(values: Floats) -> tuple[Floats, Floats]:
    """Bounds for each column that only its wildest few values pass: a whole range beyond the bulk."""
    tail = 0 if len(values) < 10 else max(1, len(values) // _WILD_SHARE)
    ordered = np.sort(values.T.copy(), axis=1)
    low, high = ordered[:, tail], ordered[:, -1 - tail]
    margin = np.where(high > low, high - low, np.inf)
    return low - margin, high + margin


def winsorize(values: Floats) -> Floats:
    """`values` with the wildest few pulled in, so that they cannot set a column's scale."""
    return np.clip(values, *winsorizing_bounds(values))
