"""Find a group of rows that stands apart from every cluster, and that was not there before."""

from collections.abc import Iterator

import numpy as np

from autok.numeric.arrays import Floats, Mask
from autok.refit.groups.grouping import Grouping, positions
from autok.refit.groups.valleys import find_valley, is_surely_more

_STARTS, _STEPS, _NEIGHBOURS = 16, 8, 8
_WORST = 3  # times the fewest rows of a group; half of the starts come from so many worst-fitting rows
_DONOR_SHARE = 0.1  # of a group; a cluster that gives it fewer rows only borders on it
_TAIL = 0.3  # of what a group takes from a cluster; no more is left behind when the cluster itself moves
_ROWS_FOR_A_PEAK = 45  # a cluster with fewer cannot always show its own side of a valley
_CHANCE = 2  # standard errors; a large cluster's mean wanders by more than a small group could draw it
_REMOTE = 0.95  # the share of the other rows that lie nearer to their clusters
_BEYOND_A_SHAPE = 2  # times the distance from a prototype within which nine rows in ten lie


def find_new_group(
    grouping: Grouping, fewest: int, growth: float, rng: np.random.Generator, *, has_categories: bool
) -> Mask | None:
    """The rows of the group that a further centre would serve best, among those that pass every test.

    `growth` is the grouping's rows as a multiple of those that the previous model was fitted on.
    """
    for members in _candidates(grouping, fewest, rng):
        if (not has_categories or _is_remote(grouping, members)) and _is_new(grouping, members, growth):
            return members
    return None


def _candidates(grouping: Grouping, fewest: int, rng: np.random.Generator) -> Iterator[Mask]:
    """k-means steps for one more centre while the anchors stay, from starts drawn as in k-means++."""
    points, errors = grouping.points, grouping.distances**2
    if len(points) <= fewest or not errors.any():
        return
    chances = np.minimum(errors, np.sort(errors)[-fewest] or np.inf)  # a lone far row is no likelier
    worst = np.argsort(errors, kind="stable")[-_WORST * fewest :]  # chance alone would miss a small group
    starts = points[
        np.append(rng.choice(len(points), _STARTS, p=chances / chances.sum()), rng.choice(worst, _STARTS))
    ]
    # With many columns a single row is too far from all others to win any, so it starts with its neighbours.
    lengths = np.einsum("ij,ij->i", points, points)
    neighbours = np.argpartition(lengths - 2 * starts @ points.T, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    centres, slack = points[neighbours].mean(axis=1), errors - lengths
    for _ in range(_STEPS):
        gains = slack + 2 * centres @ points.T - np.einsum("ij,ij->i", centres, centres)[:, None]
        members = gains > 0
        centres = (members @ points) / members.sum(axis=1, keepdims=True).clip(1)
    best_first = np.unique(-(gains * members).sum(axis=1), return_index=True)[1]
    yield from (members[start] for start in best_first if members[start].sum() >= fewest)


def _is_remote(grouping: Grouping, members: Mask) -> bool:
    """A valley always lies between the levels of a category, so a group must also be far off."""
    others = grouping.distances[~members]
    return bool(len(others) and np.median(grouping.distances[members]) > np.quantile(others, _REMOTE))


def _is_new(grouping: Grouping, members: Mask, growth: float) -> bool:
    """Whether a valley parts the group from each cluster that it takes rows from, and it was not there."""
    points, centre = grouping.points, grouping.points[members].mean(axis=0)
    places = positions(points, grouping.anchors[grouping.homes], centre)
    if find_valley(places, two_sided=False) is None:
        return False
    clusters, size, before, variance = grouping.owners[grouping.homes], members.sum(), 0.0, 0.0
    for donor in np.flatnonzero(np.bincount(clusters[members]) >= _DONOR_SHARE * size).tolist():
        taken, left = (clusters == donor) & members, (clusters == donor) & ~members
        is_tail = left.sum() <= _TAIL * taken.sum()
        if is_tail and not _stand_apart(points, left, members, two_sided=True):
            if _has_only_moved(grouping, donor, points[taken]):
                return False
        elif grouping.has_shapes:
            usual = np.quantile(grouping.distances[left], 0.9)
            before += np.count_nonzero(grouping.distances[taken] <= _BEYOND_A_SHAPE * usual)
        elif _stand_apart(points, left, members, two_sided=bool(left.sum() >= _ROWS_FOR_A_PEAK)):
            # Had the group been there before, it would have drawn the cluster's mean that way by its share.
            anchor, rest = grouping.anchors[grouping.owners == donor], points[left].mean(axis=0)
            end = points[taken].mean(axis=0)
            before += (positions(anchor, rest, end)[0] + 1) / 2 * (left.sum() + taken.sum())
            variance += np.var(positions(points[left], rest, end) / 2) * left.sum() * (1 + growth)
        else:
            return False
    before -= _CHANCE * np.sqrt(variance)
    return bool(before < size / 2) and is_surely_more(size, max(before, 0))


def _stand_apart(points: Floats, left: Mask, members: Mask, *, two_sided: bool) -> bool:
    """Each half of the group is placed by the other's mean, or with many columns any few rows would pass."""
    if not left.any():
        return False
    start, rows = points[left].mean(axis=0), np.append(np.flatnonzero(members), np.flatnonzero(left))
    is_member, along = members[rows], np.empty(len(rows))
    for own, other in ((slice(0, None, 2), slice(1, None, 2)), (slice(1, None, 2), slice(0, None, 2))):
        end = points[rows[other][is_member[other]]].mean(axis=0)
        along[own] = positions(points[rows[own]], start, end) + 1
    reach = along[is_member].mean()  # under 2, since a half's own error lengthens the way
    return bool(reach > 0) and find_valley(2 * along / reach - 1, two_sided=two_sided) is not None


def _has_only_moved(grouping: Grouping, cluster: int, points: Floats) -> bool:
    """Whether its rows are nearer to where it was than half the way from there to another cluster."""
    if len(grouping.clusters) == 1:
        return True
    anchors, centre = grouping.anchors[grouping.owners == cluster], points.mean(axis=0)
    anchor = anchors[np.linalg.norm(anchors - centre, axis=1).argmin()]
    other = grouping.anchors[grouping.nearest_other(cluster, anchor[None])[0]]
    return bool(np.linalg.norm(centre - anchor) < np.linalg.norm(other - anchor) / 2)
