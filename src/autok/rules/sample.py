"""The rows that rules are searched on, with each column sorted and cut into bins."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints, Mask
from autok.numeric.jit import kernel
from autok.preprocess.sampling import proportional_rows

BINS = 64  # for choosing columns; the bounds on them are then set from the values themselves
_GAP = BINS  # the bin of a missing value
_DRAWS, _FEWEST_DRAWS = 3000, 20  # of weighted rows in all, and from one cluster
_NOISE_DRAWS = 500


class Sample(NamedTuple):
    """The matrices have a row for each column."""

    values: Floats
    order: Ints  # by rising value, with gaps last
    bins: NDArray[np.uint8]  # a category's are its codes
    edges: Floats  # each bin's least value
    n_levels: Ints  # for each column; 0 unless it is a category
    negatable: Mask  # for each column, whether a rule may say what its level is not
    labels: Ints
    weights: Floats  # how much of the table each row stands for


def draw_rows(labelling: Labelling, totals: Floats) -> tuple[Ints, Floats]:
    """Some rows of the noise and of every cluster, and weights that add up to their `totals`, noise first."""
    keys, weights = labelling.problem.keys, labelling.problem.features.weights

    def draw(rows: Ints, size: int) -> Ints:
        return rows[proportional_rows(keys[rows], None if weights is None else weights[rows], size)]

    if weights is None:
        parts = [labelling.sample]
    else:
        size = max(_DRAWS // labelling.k, _FEWEST_DRAWS)
        parts = [draw(rows, size) for rows, total in zip(labelling.members, totals[1:], strict=True) if total]
    if totals[0]:
        parts.append(draw(np.flatnonzero(labelling.labels < 0), _NOISE_DRAWS))
    rows = np.concatenate([np.empty(0, np.intp), *parts])
    rows = rows[np.lexsort((labelling.labels[rows], keys[rows]))]  # so that the table's order changes no sum
    groups = labelling.labels[rows] + 1
    return rows, totals[groups] / np.bincount(groups)[groups]


def make_sample(values: Floats, n_levels: Ints, negatable: Mask, labels: Ints, weights: Floats) -> Sample:
    columns = np.ascontiguousarray(values.T)
    order = np.argsort(columns, axis=1)
    return Sample(columns, order, *_cut(columns, order, n_levels), n_levels, negatable, labels, weights)


@kernel
def _cut(values: Floats, order: Ints, n_levels: Ints) -> tuple[NDArray[np.uint8], Floats]:
    """Bins of about as many rows each. Equal values share one, and few values get one each."""
    bins, edges = np.full(values.shape, _GAP, np.uint8), np.full((len(values), BINS), np.nan)
    for column in range(len(values)):
        distinct, last = 0, np.nan
        for row in order[column]:
            distinct, last = distinct + (values[column, row] > last), values[column, row]
        current, last = -1, np.nan
        for place, row in enumerate(order[column]):
            value = values[column, row]
            if np.isnan(value):
                break
            if n_levels[column]:
                current = int(value)
            elif value != last and (distinct < BINS or place * BINS // len(order[column]) > current):
                current += 1
                edges[column, current] = value
            bins[column, row], last = current, value
    return bins, edges
