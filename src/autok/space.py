"""The space that rows are clustered in: how the user's units become coordinates."""

from typing import Self

import numpy as np
from pydantic import BaseModel

from autok.arrays import FloatField, Floats, IntField, Ints
from autok.parallel import map_blocks

_IQR_OF_NORMAL = 1.349
_SAFE_MAGNITUDES = (1e-12, 1e12)  # squares of these still fit float32


class Space(BaseModel, frozen=True):
    """Applied in order: unit length, logarithms, shift, factor, projection."""

    shift: FloatField
    factor: FloatField  # 0 leaves a column out
    unit_length: bool = False
    log_columns: IntField = np.empty(0, np.int32)
    log_knees: FloatField = np.empty(0)  # each log column is linear below this magnitude
    projection: FloatField | None = None

    def transform(self, values: Floats) -> Floats:
        """Coordinates for `values`, as a new C-contiguous float64 matrix."""
        width = len(self.factor) if self.projection is None else self.projection.shape[1]
        points = np.empty((len(values), width))

        def fill(rows: slice) -> None:
            block = points[rows] if self.projection is None else np.empty(values[rows].shape)
            np.subtract(self.straighten(values[rows]), self.shift, out=block)
            block *= self.factor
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
            values = values / np.where(lengths > 0, lengths, 1)[:, None]
        if len(self.log_columns):
            values = values.copy()
            values[:, self.log_columns] = np.arcsinh(values[:, self.log_columns] / self.log_knees)
        return values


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
        lower, upper = np.quantile(values, [0.25, 0.75], axis=0)
        spread = np.where(upper > lower, (upper - lower) / _IQR_OF_NORMAL, deviation)
    elif scale == "minmax":
        spread = extent
    else:
        largest = (high - low).max()
        safe = _SAFE_MAGNITUDES[0] < largest < _SAFE_MAGNITUDES[1]
        spread = np.full(len(shift), 1.0 if safe else largest)
    factor = 1 / np.where(spread > 0, spread, 1.0)
    _weigh_categories(factor, deviation, groups)
    return base.with_scaling(shift, factor)


def _weigh_categories(factor: Floats, deviation: Floats, groups: Ints) -> None:
    """Give each category, over all its levels, the variance of an average number column."""
    numbers = (deviation * factor)[(groups < 0) & (deviation > 0)]
    fair = np.sqrt(np.mean(numbers**2)) if len(numbers) else 1.0
    for group in np.unique(groups[groups >= 0]):
        levels = groups == group
        factor[levels] = fair / (np.linalg.norm(deviation[levels]) or 1.0)
