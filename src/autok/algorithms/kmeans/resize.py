"""Centres for a larger or a smaller K, made from a k-means fit by splitting or merging its clusters."""

import numpy as np

from autok.algorithms.kmeans.lloyd import KMeansFit
from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, short_kernel

_BISECTION_STEPS = 3  # a rough split will do, since Lloyd's steps follow


def split(
    points: Floats, weights: Floats, fit: KMeansFit, count: int, rng: np.random.Generator, tries: int = 1
) -> Floats:
    """Halve up to `count` clusters: those that gain most by it, and none that gains far less."""
    return _split(points, weights, fit.centres, fit.labels, rng.random((tries, len(fit.centres))), int(count))


def merge(weights: Floats, fit: KMeansFit, count: int) -> Floats:
    """Join, `count` times, the two clusters whose union adds least inertia."""
    centres = fit.centres.copy()
    _join_cheapest(centres, fit.labels, weights, count)
    return centres[: len(centres) - count]


@kernel
def _split(
    points: Floats, weights: Floats, centres: Floats, labels: Ints, draws: Floats, count: int
) -> Floats:
    (k, width), (gains, halves) = centres.shape, _bisect(points, weights, centres, labels, draws)
    more, least = np.concatenate((centres, centres)), 0.0
    for added in range(min(count, k)):
        best = 0
        for cluster in range(k):
            best = cluster if gains[cluster] > gains[best] else best
        if gains[best] <= least:
            return more[: k + added]
        least, gains[best] = max(least, gains[best] / 2), 0
        for column in range(width):
            more[best, column], more[k + added, column] = halves[best, 0, column], halves[best, 1, column]
    return more[: k + min(count, k)]


@kernel
def _bisect(
    points: Floats, weights: Floats, centres: Floats, labels: Ints, draws: Floats
) -> tuple[Floats, Floats]:
    """Each cluster's best 2-means split over the tries in `draws`: the inertia saved, and the two means."""
    k, width = centres.shape
    gains, halves = np.zeros(k), np.zeros((k, 2, width), np.float32)
    ends, members = np.zeros(k + 1, np.intp), np.empty(len(points), np.int32)
    for row in range(len(points)):
        ends[labels[row] + 1] += 1
    largest = 0
    for cluster in range(k):
        largest = max(largest, ends[cluster + 1])
        ends[cluster + 1] += ends[cluster]
    for row in range(len(points)):
        members[ends[labels[row]]] = row
        ends[labels[row]] += 1
    # Columns first, so that the loops below run along the rows however few the columns are.
    cells, counts = np.empty((width, largest + 16), np.float32), np.empty(largest, np.float32)
    along, means = np.empty(largest, np.float32), np.empty((2, width), np.float32)
    for cluster in range(k):
        start = ends[cluster - 1] if cluster else 0
        size = ends[cluster] - start
        for position in range(size):
            member = np.uintp(members[start + position])
            counts[position] = weights[member]
            for column in range(width):
                cells[column, position] = points[member, column] - centres[cluster, column]
        for attempt in range(len(draws)):
            gain = _two_means(cells, counts[:size], draws[attempt, cluster], attempt % 2 == 1, along, means)
            if gain > gains[cluster]:
                gains[cluster] = gain
                for side in range(2):
                    for column in range(width):
                        halves[cluster, side, column] = centres[cluster, column] + means[side, column]
    return gains, halves


@kernel
def _two_means(
    cells: Floats, weights: Floats, draw: float, peel: bool, along: Floats, means: Floats
) -> float:
    """2-means from a far row and its mirror image or, to `peel` a small group off, from it and the mean."""
    width, size, zero = len(cells), len(weights), np.float32(0)
    for row in range(size):
        along[row] = 0
    for column in range(width):
        for row in range(size):
            along[row] += cells[column, row] * cells[column, row]
    error = 0.0
    for row in range(size):
        error += weights[row] * along[row]
    if error == 0:
        return 0.0
    seed, left = -1, draw * error
    while left >= 0 and seed < size - 1:
        seed += 1
        left -= weights[seed] * along[seed]
    for column in range(width):
        means[0, column], means[1, column] = zero if peel else -cells[column, seed], cells[column, seed]
    gain = 0.0
    for _ in range(_BISECTION_STEPS):
        threshold = zero
        for row in range(size):
            along[row] = 0
        for column in range(width):
            direction = means[1, column] - means[0, column]
            threshold += direction * (means[1, column] + means[0, column]) * np.float32(0.5)
            for row in range(size):
                along[row] += direction * cells[column, row]
        near = far = zero
        for row in range(size):
            along[row] = weights[row] if along[row] > threshold else zero
            far += along[row]
            near += weights[row] if along[row] == 0 else zero
        if near == 0 or far == 0:
            return gain
        apart = 0.0
        for column in range(width):
            near_sum = far_sum = zero
            for row in range(size):
                far_sum += along[row] * cells[column, row]
                near_sum += (weights[row] - along[row]) * cells[column, row]
            means[0, column], means[1, column] = near_sum / near, far_sum / far
            apart += np.float64(means[1, column] - means[0, column]) ** 2
        gain = float(apart * near * far / (near + far))
    return gain


@short_kernel
def _join_cheapest(centres: Floats, labels: Ints, by_row: Floats, count: int) -> None:
    """Ward's merges, in place: the clusters that remain come first."""
    weights = np.zeros(len(centres))
    for row in range(len(labels)):
        weights[np.uintp(labels[row])] += by_row[row]
    for last in range(len(centres) - 1, len(centres) - 1 - count, -1):
        least, kept, gone = np.inf, 0, last
        for a in range(last):
            for b in range(a + 1, last + 1):
                apart = np.float32(0)
                for column in range(centres.shape[1]):
                    gap = centres[a, column] - centres[np.uintp(b), column]
                    apart += gap * gap
                cost = apart * weights[a] * weights[b] / max(weights[a] + weights[b], 1e-300)
                if cost < least:
                    least, kept, gone = cost, a, b
        weights[kept] += weights[gone]
        share = weights[gone] / max(weights[kept], 1e-300)
        for column in range(centres.shape[1]):
            centres[kept, column] += share * (centres[gone, column] - centres[kept, column])
            centres[gone, column] = centres[last, column]
        weights[gone] = weights[last]
