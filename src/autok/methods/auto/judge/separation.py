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
    k, n_rows = gaps.shape
    nearest, rivals = np.empty(n_rows, np.float32), np.zeros(n_rows, np.int32)
    for row in range(n_rows):
        nearest[row] = np.inf
    for cluster in range(k):
        own, index = gaps[cluster], np.int32(cluster)
        for row in range(n_rows):
            gap, best, rival = own[row], nearest[row], rivals[row]
            closer = (gap < best) & (labels[row] != index)
            nearest[row], rivals[row] = gap if closer else best, index if closer else rival
    features = np.zeros((k, len(SEPARATION_FEATURES)))
    for cluster in range(k):
        size, radii, squares, pressure = starts[cluster + 1] - starts[cluster], 0.0, 0.0, np.zeros(k)
        for row in order[starts[cluster] : starts[cluster + 1]]:
            inner, outer = np.sqrt(gaps[cluster, row]), np.sqrt(nearest[row]) + 1e-9
            features[cluster, 0] += (outer - inner) / max(inner, outer) / size
            features[cluster, 1] += (outer < inner) / size
            radii += inner / size
            squares += inner * inner / size
            pressure[rivals[row]] += min(inner / outer, 1.0) ** 4 + 1e-9
        features[cluster, 1] = np.sqrt(features[cluster, 1])
        features[cluster, 2] = np.sqrt(max(0.0, squares / (radii * radii + 1e-18) - 1))
        rival = 0
        for other in range(k):
            rival = other if pressure[other] > pressure[rival] else rival
        features[cluster, 3], features[cluster, 4], features[cluster, 5] = _along_axis(
            gaps, order, starts, cluster, rival
        )
    return features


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
