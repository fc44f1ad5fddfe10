"""From a previous model's clusters to those of the new rows. Takes time linear in the rows."""

import math

import numpy as np

from autok.core.assigners import Assigner
from autok.core.numbering import cluster_numbers
from autok.core.problem import Partition, Problem
from autok.errors import InputError
from autok.methods.common.column_notes import column_notes
from autok.methods.common.sample import draw_unweighted_rows
from autok.model import Model
from autok.monitor import Progress
from autok.numeric.arrays import Ints
from autok.numeric.geometry import cluster_means, cluster_sizes
from autok.preprocess.sampling import stratified_rows
from autok.preprocess.scaling import Space
from autok.refit.gone_groups import find_gone_cluster
from autok.refit.grouping import Grouping
from autok.refit.new_groups import FEWEST_ROWS, find_new_group
from autok.refit.ranks import with_room_for_far_groups
from autok.refit.updating import kind_of, update

_ROWS, _CELLS = (2500, 20_000), 2**21  # borders in a continuum settle only with many rows
_CHANCE = 4  # times the squared error of a mean; two samples of one population differ by twice that error


def refit(problem: Problem, previous: Model) -> Partition:
    """The explanation is left to `describe_changes`, which knows where the rows went."""
    space, rows = previous.space, _sample(problem, previous)
    grouping = _regroup(problem, previous, space, rows)
    if roomier := with_room_for_far_groups(space, problem.cells(rows)):
        other = _regroup(problem, previous, roomier, rows)
        if other.n_indices > grouping.n_indices:
            space, grouping = roomier, other
    assigner = previous.assigner
    if _has_changed(grouping, previous):
        assigner = update(previous.assigner, grouping, problem, space, rows)
    while (small := _too_small(problem, space, assigner, grouping)) is not None:
        grouping = grouping.without(small)
        assigner = update(previous.assigner, grouping, problem, space, rows)
    return _partition(problem, previous, space, assigner, grouping.n_indices)


def _sample(problem: Problem, previous: Model) -> Ints:
    """Rows that all count alike, and a few of any cluster that is too small to be drawn."""
    size = int(np.clip(_CELLS // len(previous.space.shift), *_ROWS))
    rows = draw_unweighted_rows(problem, size)
    drawn = problem.assign(previous.space, previous.assigner, rows)[1]
    if cluster_sizes(drawn, len(previous.means)).min() >= FEWEST_ROWS:
        return rows
    labels = problem.assign(previous.space, previous.assigner)[1]
    return np.append(stratified_rows(labels, problem.keys, rows, FEWEST_ROWS), rows[drawn < 0])


def _regroup(problem: Problem, previous: Model, space: Space, rows: Ints) -> Grouping:
    """The previous clusters, with those that are clearly new and without those that are clearly gone."""
    spec, assigner, k = problem.spec, previous.assigner, len(previous.means)
    points, labels = problem.assign(space, assigner, rows)
    if kind_of(assigner) == "shapes":
        real = assigner.clusters >= 0
        grouping = Grouping(points, labels, assigner.centres[real], assigner.clusters[real], k, True)
    else:
        grouping = Grouping(points, labels, previous.means, np.arange(k), k, False)
    fewest = max(FEWEST_ROWS, math.ceil(problem.min_cluster_size * len(rows) / problem.n_rows))
    rng, most = np.random.default_rng(spec.seed), spec.k or spec.k_max or k + spec.k_range[1]
    while grouping.n_indices < most and not problem.monitor.should_stop(
        Progress(stage="searching", fraction=0.5)
    ):
        if (members := find_new_group(grouping, fewest, rng)) is None:
            break
        grouping = grouping.with_new(members)
    if not grouping.sizes.any():
        raise InputError("previous: no row lies near any cluster of the previous model", field="previous")
    while len(grouping.clusters) > 1 and (gone := find_gone_cluster(grouping)) is not None:
        if grouping.sizes[gone] and len(grouping.clusters) <= (spec.k or spec.k_min or 1):
            break
        grouping = grouping.without(gone)
    return grouping


def _has_changed(grouping: Grouping, previous: Model) -> bool:
    """Whether the clusters differ from the previous ones by more than another sample's would.

    Shapes are always fitted again, since their prototypes may be rows of the previous table.
    """
    k = len(previous.means)
    if grouping.has_shapes or not grouping.n_indices == len(grouping.clusters) == k:
        return True
    shifts = np.sum((cluster_means(grouping.points, grouping.labels, k) - previous.means) ** 2, axis=1)
    variances = cluster_sizes(grouping.labels, k, grouping.distances**2) / grouping.sizes
    return bool((shifts > _CHANCE * variances / grouping.sizes).any())


def _too_small(problem: Problem, space: Space, assigner: Assigner, grouping: Grouping) -> int | None:
    """The smallest cluster, if it breaks a stated `min_cluster_size`."""
    if not problem.spec.min_cluster_size or len(grouping.clusters) == 1:
        return None
    sizes = cluster_sizes(problem.assign(space, assigner)[1], grouping.n_indices)[grouping.clusters]
    return int(grouping.clusters[sizes.argmin()]) if sizes.min() < problem.spec.min_cluster_size else None


def _partition(
    problem: Problem, previous: Model, space: Space, assigner: Assigner, n_indices: int
) -> Partition:
    """Close up the indices, and retire the numbers of those that have no cluster."""
    kept = np.unique(assigner.clusters[assigner.clusters >= 0])
    gone = np.delete(cluster_numbers(n_indices, previous.gone), kept).tolist()
    assigner = assigner.model_copy(update={"clusters": kept.searchsorted(assigner.clusters).astype(np.int32)})
    notes = column_notes(space, problem.features)
    return Partition(space, assigner, "", fe_count=1, notes=notes, gone=sorted(previous.gone + gone))
