"""Recognise rows that are each one vector, such as embeddings, whose columns mean nothing one by one."""

import numpy as np

from autok.numeric.arrays import Floats
from autok.numeric.parallel import map_blocks
from autok.preprocess.layout import Layout

FEWEST_COLUMNS = 64  # about the narrowest embedding in use
_SAME_LENGTH = 0.02  # covers vectors that were normalised and then rounded to 8 bits or a few digits
_NEARLY_ALL = 0.95  # of the rows; a few may be empty or damaged
_MOSTLY_ZERO = 0.9  # of the cells, as in counts of words
_LIKE_SPREADS = 10  # times the median; a column that spreads more is in another unit


def is_all_numbers(layout: Layout) -> bool:
    return not layout.sphere and not any(layout.levels)


def are_directions(values: Floats) -> bool:
    """Whether the rows were scaled to length 1, or are mostly zeros with nothing below, like word counts."""

    def tally(rows: slice) -> Floats:
        block = values[rows]
        with np.errstate(over="ignore"):
            lengths = np.sqrt(np.einsum("ij,ij->i", block, block))
        stated = lengths > 0  # false too for a row with a gap
        return np.array([stated.sum(), (np.abs(lengths - 1) < _SAME_LENGTH).sum()])

    stated, unit = np.sum(map_blocks(tally, *values.shape), axis=0)
    if unit > _NEARLY_ALL * stated:
        return True
    return is_mostly_zero(values) and not (values < 0).any()


def is_mostly_zero(values: Floats) -> bool:
    return bool(np.count_nonzero(values) < (1 - _MOSTLY_ZERO) * values.size)


def share_a_unit(values: Floats) -> bool:
    """Whether no column spreads so far beyond the rest that it would decide every angle."""
    extents = np.nan_to_num(np.fmax.reduce(values) - np.fmin.reduce(values))
    return bool(extents.any() and extents.max() <= _LIKE_SPREADS * np.median(extents[extents > 0]))
