"""Which rows are set aside as outliers, so that they cannot decide a search."""

import numpy as np

from autok.numeric.arrays import Floats, Mask
from autok.numeric.nearest.neighbours import Neighbours

SMALLEST_GROUP = 6  # so many rows close together are not isolated, however far they are from the rest
NEIGHBOURS = 12  # that `isolation` reads for each row
_MOST_SHARE = 0.15  # more rows than this are part of the data, not outliers


def isolation(neighbours: Neighbours) -> Floats:
    """Over 1 for a row that is much farther from its neighbours than they are from theirs."""
    n_rows, width = len(neighbours.indices), neighbours.dimension
    radii = neighbours.distances[:, min(n_rows // 25, SMALLEST_GROUP - 2)]
    around = np.sort(radii[neighbours.indices[:, :10]], axis=1)
    # Distances vary less in more columns, and more among few rows.
    return np.asarray(radii / around[:, around.shape[1] // 3] / (1.5 + 3 / width + 60 / n_rows))


def inliers(isolations: Floats) -> Mask:
    """The rows that are not isolated; if too many are, all but the most isolated."""
    return isolations <= max(1.0, float(np.quantile(isolations, 1 - _MOST_SHARE, method="higher")))
