"""The space that rows are clustered in: how the user's units become coordinates."""

from typing import Self

import numpy as np
from pydantic import BaseModel, model_validator

from autok.numeric.arrays import FloatField, Floats, IntField, Ints
from autok.numeric.jit import kernel, read_only
from autok.numeric.parallel import map_blocks

_IQR_OF_NORMAL = 1.349  # in standard deviations, so that robust and standard scaling agree on normal data
_FARTHEST = 1e15  # a wild value stays far from all others without overflowing their sums
_SAFE_MAGNITUDES = (1e-12, 1e12)  # squares of these still fit float32


class Space(BaseModel, frozen=True):
    """Applied in order: unit length, logarithms, shift, factor, projection."""

    shift: FloatField
    factor: FloatField  # 0 leaves a column out
    unit_length: bool = False
    log_columns: IntField = np.empty(0, np.int32)
    log_knees: FloatField = np.empty(0)  # each log column is linear below this magnitude
    projection: FloatField | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        """Kernels check no bounds, so a model from a file must be sound before it reaches them."""
        columns = self.shift.shape
        projects = self.projection is None or self.projection.shape[:-1] == columns
        logs = self.log_columns.shape == self.log_knees.shape and (self.log_columns < self.shift.size).all()
        if len(columns) != 1 or self.factor.shape != columns or not projects or not logs:
            raise ValueError("the parts of the space do not match in shape")
        return self

    @property
    def width(self) -> int:
        """The number of coordinates."""
        return len(self.factor) if self.projection is None else int(self.projection.shape[1])

    def transform(self, values: Floats) -> Floats:
        """Coordinates for `values`, as a new C-contiguous float64 matrix."""
        points = np.empty((len(values), self.width))

        def fill(rows: slice) -> None:
            straight = read_only(np.ascontiguousarray(self.straighten(values[rows])))
            block = points[rows] if self.projection is None else np.empty(straight.shape)
            _rescale(straight, self.shift, self.factor, block)
            if self.projection is not None:
                np.matmul(block, self.projection, out=points[rows])

        map_blocks(fill, *values.shape)
        return points

    def with_logs(self, columns: Ints, knees: Floats) -> Self:
        return self.model_copy(update={"log_columns": columns.astype(np.int32), "log_knees": knees})

    def with_scaling(self, shift: Floats, factor: Floats) -> Self:
        return self.model_copy(update={"shift": shift, "factor": factor})

    def straighten(self, values: Floats) -> Floats:
        """The steps that are not linear."""
        if self.unit_length:
            lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
            # Rounded, so that rows of one direction coincide.
            values = np.round(values / np.where(lengths > 0, lengths, 1)[:, None], 11)
        if len(self.log_columns):
            values = values.copy()
            values[:, self.log_columns] = np.arcsinh(values[:, self.log_columns] / self.log_knees)
        return values


@kernel
def _rescale(values: Floats, shift: Floats, factor: Floats, points: Floats) -> None:
    for row in range(len(values)):
        for column in range(len(shift)):
            gap = values[row, column] - shift[column]
            points[row, column] = max(-_FARTHEST, min(gap * factor[column], _FARTHEST))


def fit_space(values: Floats, groups: Ints, scale: str, base: Space) -> Space:
    """`base` with the shift and factor that centre `values` and scale them as `scale` says."""
    values = base.straighten(values)
    low, high = values.min(axis=0), values.max(axis=0)
    extent = np.where(high > low, high - low, 1.0)
    shift = low + (values - low).mean(axis=0)
    deviation = ((values - shift) / extent).std(axis=0) * extent
    if scale == "standard":
        spread = deviation
    elif scale == "robust":
        lower, shift, upper = np.quantile(values, [0.25, 0.5, 0.75], axis=0)
        spread = np.where(upper > lower, (upper - lower) / _IQR_OF_NORMAL, deviation)
    elif scale == "minmax":
        spread = extent
    else:
        largest = (high - low).max()
        safe = _SAFE_MAGNITUDES[0] < largest < _SAFE_MAGNITUDES[1]
        spread = np.full(len(shift), 1.0 if safe else largest)
    factor = 1 / np.where(spread > 0, spread, 1.0)
    if (groups >= 0).any():
        _weigh_categories(factor, deviation, groups)
    return base.with_scaling(shift, factor)


def _weigh_categories(factor: Floats, deviation: Floats, groups: Ints) -> None:
    """Give each category, over all its levels, the variance of an average number column."""
    numbers = (deviation * factor)[(groups < 0) & (deviation > 0)]
    fair = np.sqrt(np.mean(numbers**2)) if len(numbers) else 1.0
    for group in np.unique(groups[groups >= 0]):
        levels = groups == group
        factor[levels] = fair / (np.linalg.norm(deviation[levels]) or 1.0)
