"""From a previous model's clusters to those of the new rows. Takes time linear in the rows."""

import math
from collections.abc import Iterator

import numpy as np

from autok.core.assigners import Assigner, Gaussians, Prototypes
from autok.core.numbering import cluster_numbers
from autok.core.problem import Partition, Problem
from autok.methods.common.column_notes import column_notes
from autok.methods.common.repair import move_borders
from autok.methods.common.sample import draw_unweighted_rows
from autok.model import Model
from autok.monitor import Progress
from autok.notes import Note
from autok.numeric.arrays import Floats, Ints
from autok.numeric.geometry import cluster_means, cluster_sizes
from autok.preprocess.sampling import stratified_rows
from autok.preprocess.scaling import Space
from autok.refit.groups.far import with_room_for_far_groups
from autok.refit.groups.gone import find_gone_cluster, may_lack_rows_by_chance, refuse_other_rows
from autok.refit.groups.grouping import Grouping
from autok.refit.groups.new import find_new_group
from autok.refit.groups.structure import rate_structure
from autok.refit.groups.valleys import FEWEST_ROWS
from autok.refit.rescaling import with_fresh_ranks
from autok.refit.updating import in_own_metric, kind_of, update

_ROWS, _CELLS = (2500, 20_000), 2**21  # borders in a continuum settle only with many rows
_SMALLEST_GROUP_ROWS = 3 * FEWEST_ROWS  # in the sample, so that chance seldom leaves too few for a valley
_MOST_GROWTH = 8  # of the sample, for the sake of such a group
_SURE = 2  # standard errors by which a group's rows in the sample may fall short of its share
_TOLD_APART = 0.95  # of the rows
_CHANCE = 4  # times the squared error of a mean; two samples of one population differ by twice that error
_RESCALED = Note(
    code="ranks_updated",
    message="Columns have changed shape since the previous model, so their ranks were brought up to date.",
)
_TOO_FEW = Note(
    code="model_unchanged",
    message=(
        "The rows are too few to show whether the clusters that have none of them are gone, "
        "so the previous model was kept as it is."
    ),
)


def refit(problem: Problem, previous: Model) -> Partition | None:
    """None if the rows are too few to change the model. `describe_changes` gives the explanation."""
    space, rows, notes = previous.space, _sample(problem, previous), []
    # Gaps are filled from other rows: the model would fill them so that a new group looked like an old one.
    cells = problem.filled(rows)
    grouping = _regroup(problem, previous, space, rows, cells)
    if roomier := with_room_for_far_groups(space, cells):
        other = _regroup(problem, previous, roomier, rows, cells)
        if other.n_indices >= max(grouping.n_indices, len(previous.means) + 1):
            space, grouping = roomier, other
    refuse_other_rows(problem, previous, grouping)
    if grouping.n_indices == len(previous.means) and may_lack_rows_by_chance(problem, previous):
        return None
    assigner = previous.assigner
    is_same_k = grouping.n_indices == len(grouping.clusters) == len(previous.means)
    if not is_same_k or grouping.has_shapes or _has_moved(grouping, previous):
        assigner = update(previous, grouping, problem, space, rows)
    is_plain = is_same_k and kind_of(assigner) == "centres" and grouping.labels.min() >= 0
    if is_plain and (rescaled := with_fresh_ranks(space, problem.features.layout, cells, grouping.labels)):
        (space, assigner), notes = rescaled, [_RESCALED]
        grouping = grouping.at(space.transform(cells), assigner.centres)
    grouping, assigner = _hold_size(problem, previous, space, rows, grouping, assigner)
    return _partition(problem, previous, space, assigner, grouping, notes)


def unchanged(previous: Model) -> Partition:
    """The previous model's own clusters."""
    return Partition(previous.space, previous.assigner, "", 1, notes=[_TOO_FEW], gone=previous.gone)


def _sample(problem: Problem, previous: Model) -> Ints:
    """Rows that all count alike, and a few of any cluster that is too small to be drawn."""
    size = int(np.clip(_CELLS // len(previous.space.shift), *_ROWS))
    needed = _SMALLEST_GROUP_ROWS * problem.n_rows // problem.min_cluster_size
    rows = draw_unweighted_rows(problem, int(np.clip(needed, size, _MOST_GROWTH * size)))
    drawn = problem.assign(previous.space, previous.assigner, rows)[1]
    if cluster_sizes(drawn, len(previous.means)).min() >= FEWEST_ROWS:
        return rows
    labels = problem.assign(previous.space, previous.assigner)[1]
    return np.append(stratified_rows(labels, problem.keys, rows, FEWEST_ROWS), rows[drawn < 0])


def _regroup(problem: Problem, previous: Model, space: Space, rows: Ints, cells: Floats) -> Grouping:
    """The previous clusters, with those that are clearly new and without those that are clearly gone."""
    spec, assigner, k = problem.spec, previous.assigner, len(previous.means)
    points, labels = space.transform(cells), problem.assign(space, assigner, rows)[1]
    if kind_of(assigner) == "shapes":
        real = assigner.clusters >= 0
        grouping = Grouping(points, labels, assigner.centres[real], assigner.clusters[real], k, True)
    else:
        grouping = Grouping(points, labels, previous.means, np.arange(k), k, False)
    fewest = _fewest_drawn(problem, len(rows))
    growth = len(rows) / (sum(previous.reference.sizes) if previous.reference else problem.n_rows)
    has_categories = bool(space.factor[problem.features.layout.groups >= 0].any())
    rng, most = np.random.default_rng(spec.seed), spec.k or spec.k_max or k + spec.k_range[1]
    progress = Progress(stage="searching", fraction=0.5)
    while grouping.n_indices < most and not problem.monitor.should_stop(progress):
        found = (
            find_new_group(view, fewest, growth, rng, has_categories=has_categories)
            for view in _views(grouping, previous)
        )
        if (members := next((each for each in found if each is not None), None)) is None:
            break
        grouping = grouping.with_new(members)
    while len(grouping.clusters) > 1:
        gone = find_gone_cluster(_plainest_view(grouping, previous), previous)
        if gone is None or (grouping.sizes[gone] and len(grouping.clusters) <= (spec.k or spec.k_min or 1)):
            break
        grouping = grouping.without(gone)
    return grouping


def _fewest_drawn(problem: Problem, size: int) -> int:
    """The rows that a group of the least size is all but sure to have in a sample of `size`."""
    share = size / problem.n_rows
    expected = problem.min_cluster_size * share
    return max(FEWEST_ROWS, math.ceil(expected - _SURE * math.sqrt(expected * max(0, 1 - share))))


def _views(grouping: Grouping, previous: Model) -> Iterator[Grouping]:
    """The ways of looking at the clusters in which a new group may show."""
    yield grouping
    if grouping.has_shapes:  # a few outlying prototypes can hide a group that the means show
        yield grouping.by_means(previous.means)
    elif (whitened := in_own_metric(grouping, previous.assigner)) is not grouping:
        yield whitened


def _plainest_view(grouping: Grouping, previous: Model) -> Grouping:
    """Shapes that their means tell apart go by those, since a neighbour's fringe lies close to prototypes."""
    if not grouping.has_shapes:
        return in_own_metric(grouping, previous.assigner)
    view = grouping.by_means(previous.means)
    nearest = view.owners[Prototypes.of_centres(view.anchors).assign(view.points)]
    return view if np.mean(nearest == view.labels) > _TOLD_APART else grouping


def _has_moved(grouping: Grouping, previous: Model) -> bool:
    """Whether a cluster's mean differs from the previous one by more than another sample's would."""
    k = len(previous.means)
    shifts = np.sum((cluster_means(grouping.points, grouping.labels, k) - previous.means) ** 2, axis=1)
    variances = cluster_sizes(grouping.labels, k, grouping.distances**2) / grouping.sizes
    return bool((shifts > _CHANCE * variances / grouping.sizes).any())


def _hold_size(
    problem: Problem, previous: Model, space: Space, rows: Ints, grouping: Grouping, assigner: Assigner
) -> tuple[Grouping, Assigner]:
    """A cluster under a stated `min_cluster_size` goes, unless its borders were or must be moved for it."""
    spec, is_centres = problem.spec, kind_of(previous.assigner) == "centres"
    while spec.min_cluster_size and len(clusters := grouping.clusters) > 1:
        points, labels = problem.assign(space, assigner)
        sizes = cluster_sizes(labels, grouping.n_indices)[clusters]
        if sizes.min() >= spec.min_cluster_size:
            break
        must_stay = isinstance(previous.assigner, Gaussians) or len(clusters) <= (spec.k or spec.k_min or 1)
        can_move = is_centres and must_stay and len(clusters) * spec.min_cluster_size <= len(points)
        if can_move and (moved := move_borders(points, assigner.centres, spec.min_cluster_size)):
            return grouping, moved.model_copy(update={"clusters": assigner.clusters})
        grouping = grouping.without(int(clusters[sizes.argmin()]))
        assigner = update(previous, grouping, problem, space, rows)
    return grouping, assigner


def _partition(
    problem: Problem, previous: Model, space: Space, assigner: Assigner, grouping: Grouping, notes: list[Note]
) -> Partition:
    """Close up the indices, and retire the numbers of those that have no cluster."""
    kept = np.unique(assigner.clusters[assigner.clusters >= 0])
    gone = np.delete(cluster_numbers(grouping.n_indices, previous.gone), kept).tolist()
    indices = np.where(assigner.clusters < 0, -1, kept.searchsorted(assigner.clusters)).astype(np.int32)
    structure = rate_structure(in_own_metric(grouping, assigner))
    return Partition(
        space,
        assigner.model_copy(update={"clusters": indices}),
        explanation="",
        fe_count=1,
        structure=structure if problem.spec.method == "auto" else None,
        notes=[*notes, *column_notes(space, problem.features)],
        gone=sorted(previous.gone + gone),
    )
