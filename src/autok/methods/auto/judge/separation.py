"""Features from distances to cluster means: how far each cluster stands from its closest rival."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel

SEPARATION_FEATURES = ("silhouette", "misplaced", "radius_variation", "distance", "valley", "valley_depth")
_BINS = 24  # over twice the distance between two means


@kernel
def separation_features(gaps: Floats, labels: Ints, order: Ints, starts: Ints) -> Floats:
    """`SEPARATION_FEATURES` of each cluster, from `gaps`, squared distances of means by rows.

    Cluster c's rows are `order[starts[c] : starts[c + 1]]`.
    """
    radii, margins, pressures, rivals = _by_row(gaps, labels)
    features = np.zeros((len(gaps), len(SEPARATION_FEATURES)))
    for cluster in range(len(gaps)):
        rows, pressure = order[starts[cluster] : starts[cluster + 1]], np.zeros(len(gaps))
        silhouette = misplaced = radius = square = 0.0
        for place in range(len(rows)):
            row = np.uintp(rows[place])
            silhouette, misplaced = silhouette + margins[row], misplaced + (margins[row] < 0)
            radius, square = radius + radii[row], square + np.float64(radii[row]) ** 2
            pressure[np.uintp(rivals[row])] += pressures[row]
        radius, square = radius / len(rows), square / len(rows)
        features[cluster, 0] = silhouette / len(rows)
        features[cluster, 1] = np.sqrt(misplaced / len(rows))
        features[cluster, 2] = np.sqrt(max(0.0, square / (radius * radius + 1e-18) - 1))
        rival = np.intp(0)
        for other in range(len(gaps)):
            rival = np.intp(other) if pressure[other] > pressure[rival] else rival
        features[cluster, 3], features[cluster, 4], features[cluster, 5] = _along_axis(
            gaps, order, starts, cluster, int(rival)
        )
    return features


@kernel
def _by_row(gaps: Floats, labels: Ints) -> tuple[Floats, Floats, Floats, Ints]:
    """Each row's distance to its mean, its silhouette, how hard its nearest rival presses, and that rival."""
    (k, n_rows), tiny = gaps.shape, np.float32(1e-9)
    radii, nearest = np.zeros(n_rows, np.float32), np.full(n_rows, np.inf, np.float32)
    rivals = np.zeros(n_rows, np.int32)
    for cluster in range(k):
        own, index = gaps[cluster], np.int32(cluster)
        for row in range(n_rows):
            gap, best, rival, radius, is_own = (
                own[row],
                nearest[row],
                rivals[row],
                radii[row],
                labels[row] == index,
            )
            closer = (gap < best) & (not is_own)
            nearest[row], rivals[row] = gap if closer else best, index if closer else rival
            radii[row] = gap if is_own else radius
    margins, pressures = np.empty(n_rows, np.float32), np.empty(n_rows, np.float32)
    for row in range(n_rows):
        inner, outer = np.sqrt(radii[row]), np.sqrt(nearest[row]) + tiny
        ratio = min(inner / outer, np.float32(1))
        radii[row], margins[row] = inner, (outer - inner) / max(inner, outer)
        pressures[row] = ratio * ratio * ratio * ratio + tiny
    return radii, margins, pressures, rivals


@kernel
def _along_axis(gaps: Floats, order: Ints, starts: Ints, one: int, other: int) -> tuple[float, float, float]:
    """Two clusters on the line through their means: distance over spread, and the valley between them."""
    span, rows = 1e-12, order[starts[one] : starts[one + 1]]
    for row in rows:
        span += (gaps[other, row] - gaps[one, row]) / len(rows)
    span = max(span, 1e-12)  # the squared distance between the means
    counts, spread = np.zeros(_BINS), 0.0
    for side in range(2):
        cluster, squares = other if side else one, 0.0
        rows = order[starts[cluster] : starts[cluster + 1]]
        for row in rows:
            place = (gaps[one, row] - gaps[other, row] + span) / (2 * span)  # 0 at one mean, 1 at the other
            squares += (place - side) ** 2
            if -0.49 < place < 1.49:
                counts[int((place + 0.5) * (_BINS // 2))] += 1
        spread += np.sqrt(squares / len(rows))
    left, right, valley = 0.0, 0.0, np.inf
    for middle in range(1, _BINS - 1):
        height = counts[middle - 1] + counts[middle] + counts[middle + 1]
        left = max(left, height) if middle <= 8 else left
        right = max(right, height) if middle >= _BINS - 9 else right
        valley = min(valley, height) if 8 < middle < _BINS - 9 else valley
    rim = min(left, right)
    return (
        -np.log(spread + 0.03),
        (valley + 1) / (rim + valley + 2),
        np.arcsinh((rim - valley) / np.sqrt(rim + valley + 1)),
    )
