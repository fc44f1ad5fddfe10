"""From a table's values to their points and clusters. Training rows and new rows both come this way."""

from functools import cache

import numpy as np

from autok.core.assigners import Assigner, LatentClasses
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.parallel import map_blocks
from autok.preprocess.layout import Layout
from autok.preprocess.scaling import Space


def assign_rows(
    values: Floats, incomplete: Mask | None, layout: Layout, space: Space, assigner: Assigner
) -> tuple[Floats, Ints]:
    """A row with gaps goes by the values that it has, and its point takes the rest from where it went."""
    points, labels = np.empty((len(values), space.width)), np.empty(len(values), np.int32)
    by_stated = isinstance(assigner, LatentClasses)
    marginals = cache(lambda: assigner.marginals(space))
    centres = cache(lambda: space.unproject(assigner.centres))

    def place(rows: slice) -> None:
        cells = space.rescale(layout.expand(values[rows]), points[rows] if space.projection is None else None)
        if by_stated or (incomplete is not None and incomplete[rows].any()):
            chosen = slice(None) if by_stated or incomplete is None else incomplete[rows]
            winners = marginals().likeliest(stated := cells[chosen])
            labels[rows][chosen] = assigner.clusters[winners]
            if incomplete is not None:
                cells[chosen] = np.where(np.isnan(stated), centres()[winners], stated)
        if space.projection is not None:
            np.matmul(cells, space.projection, out=points[rows])

    map_blocks(place, len(values), layout.width)
    if isinstance(assigner, LatentClasses):
        return points, labels
    nearest = assigner.assign(points)
    # A row that is out of every prototype's reach is noise, gaps or not.
    return points, nearest if incomplete is None else np.where(incomplete & (nearest >= 0), labels, nearest)
