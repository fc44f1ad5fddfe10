"""Find a group that is too rare for the sample. Its rows show as outliers that lie close to each other."""

import numpy as np

from autok.core.assignment import assign_rows
from autok.core.positions import positions_at
from autok.fitting.search import Fit
from autok.methods.common.coreset import in_groups
from autok.numeric.arrays import Floats, Ints, Mask
from autok.parts.sampling import sample_at
from autok.tables import Table
from autok.tables.table import stacked

_EXAMINED = 2000  # outliers, about; each is compared with every other
_UNSEEN = 3  # of what a sample shows none of, it could well have had so many
_MOST_ADDED = 1000  # enough for any method to keep a cluster of them, and still a small part of a sample
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # its multiples are spread evenly, whatever rows they are taken at


def far_row_chance(fit: Fit) -> float:
    """With which an outlier is to be examined."""
    expected = (len(fit.profiler.scores.far.rows) + _UNSEEN) / fit.table.sampled_share
    return min(1.0, _EXAMINED / expected)


def is_drawn(positions: Ints, chance: float) -> Mask:
    return np.asarray(positions.astype(np.uint64) * _GOLDEN <= chance * 2.0**64)


def with_rare_groups(fit: Fit, far: Table) -> tuple[Table, Floats] | None:
    """The sample and any `far` rows that form groups, with weights that keep their share true."""
    space, assigner = fit.labelling.partition.space, fit.labelling.partition.assigner
    examined = far.take(np.arange(0, far.n_rows, 1 + far.n_rows // (2 * _EXAMINED)))
    values, _, incomplete = fit.encoder.encode(examined)
    points = assign_rows(values, incomplete, fit.encoder.layout, space, assigner)[0]
    if not len(grouped := in_groups(points, fit.labelling.means)):
        return None
    added = examined.take(grouped[:: -(-len(grouped) // _MOST_ADDED)])
    chance = far_row_chance(fit) * examined.n_rows / far.n_rows * added.n_rows / len(grouped)
    positions = np.union1d(fit.table.positions, added.positions)
    weights = np.where(np.isin(positions, added.positions), min(1, fit.table.sampled_share / chance), 1)
    return sample_at(stacked([fit.table, added]), positions, fit.n_rows), weights


def gains_a_cluster(before: Fit, after: Fit) -> bool:
    """Whether the rows that were added to the sample have made a cluster of their own."""
    labels = after.labelling.input_labels + 1
    is_added = ~np.isin(positions_at(after.table.positions, np.arange(len(labels))), before.table.positions)
    are_mostly_added = 2 * np.bincount(labels, is_added) > np.bincount(labels)
    return after.labelling.k > before.labelling.k and bool(are_mostly_added[1:].any())
