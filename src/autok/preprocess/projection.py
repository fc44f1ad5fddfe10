"""Narrow a space to the columns that it uses, and then to their principal components."""

import numpy as np

from autok.numeric.arrays import Floats, Mask
from autok.numeric.pca import principal_axes
from autok.preprocess.scaling import Space

MOST_COORDINATES = 32  # full covariances stay affordable, and few tables have groups in more directions
_FEWEST_COMPONENTS = 3
_LONGEST_ROW = 2  # times the median; a longer row is shortened, so that an outlier cannot turn an axis


def only(space: Space, columns: Mask) -> Space:
    """`space` with no weight for any other column."""
    return space.with_scaling(space.shift, space.factor * columns)


def narrowed(space: Space, cells: Floats, seed: int) -> Space:
    """`space` without its unused columns; if still wide, on the leading principal components of `cells`."""
    used = np.flatnonzero(space.factor)
    if len(used) > MOST_COORDINATES:
        return _projected(space, _components(space, cells, seed)[0])
    if len(used) == len(space.factor):
        return space
    return _projected(space, (np.arange(len(space.factor))[:, None] == used).astype(np.float64))


def on_shared_variance(space: Space, cells: Floats, seed: int, fewest: int) -> Space:
    """`space` on principal components, each stretched by the root of its spread.

    That favours what several columns agree on over the chance values of any one. Beyond the `fewest`,
    those that spread less than the average are left out (Kaiser's rule).
    """
    axes, spreads, average = _components(space, cells, seed)
    wanted = max(fewest, _FEWEST_COMPONENTS, int((spreads > average).sum()))
    count = min(wanted, int((spreads > 1e-4 * spreads[0]).sum()))
    return _projected(space, axes[:, :count] * np.sqrt(spreads[:count] / spreads[0]))


def _components(space: Space, cells: Floats, seed: int) -> tuple[Floats, Floats, float]:
    """The axes, the spread along each, and that of an average column."""
    used = space.factor != 0
    points = space.transform(cells)[:, used]
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    points = (points / np.maximum(lengths, _LONGEST_ROW * np.median(lengths) + 1e-300)).astype(np.float32)
    found, spreads = principal_axes(points, MOST_COORDINATES, seed)
    axes = np.zeros((len(used), found.shape[1]))
    axes[used] = found
    return axes, spreads, float(np.linalg.norm(points) / np.sqrt(used.sum()))


def _projected(space: Space, projection: Floats) -> Space:
    return space.model_copy(update={"projection": projection})
