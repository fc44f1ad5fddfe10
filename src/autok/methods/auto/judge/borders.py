"""Features from the neighbour graph: how thin and how sparse each cluster's border is."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel, short_kernel

BORDER_FEATURES = (
    "affinity_cut",
    "narrowest_gap",
    "pass_over_mean",  # the densest way to another cluster, against the cluster's own density
    "border_over_mean",
    "sparseness_variation",
    "border_rows",
)
_NO_BORDER = 30.0  # a log length past any real one, for a cluster that touches no other


@kernel
def border_features(
    labels: Ints,
    k: int,
    indices: Ints,
    ends: Ints,
    lengths: Floats,
    affinities: Floats,
    levels: Floats,
    dimension: float,
) -> Floats:
    """`BORDER_FEATURES` of each cluster. `lengths` are logarithms, as is `levels`, the rows' sparseness."""
    size, total, squares, border, border_total, crossing = np.zeros((6, k))
    gap, lowest_pass = np.full((2, k), _NO_BORDER)
    count = indices.shape[1]
    for row in range(len(labels)):
        label, level, others = labels[row], levels[row], 0
        for place in range(count):
            others += labels[np.uint32(indices[row, place])] != label
        own = np.uint32(label)  # an unsigned index needs no check for being negative
        size[own] += 1
        total[own] += level
        squares[own] += level * level
        if others:
            border[own] += others / count
            border_total[own] += level * others / count
    for edge in range(ends.shape[1]):
        one, other = np.uint32(ends[0, edge]), np.uint32(ends[1, edge])
        if labels[one] != labels[other]:
            for own in (np.uint32(labels[one]), np.uint32(labels[other])):
                crossing[own] += affinities[edge]
                gap[own] = min(gap[own], lengths[edge])
                lowest_pass[own] = min(lowest_pass[own], max(levels[one], levels[other], lengths[edge]))
    features = np.empty((k, len(BORDER_FEATURES)))
    for cluster in range(k):
        mean = total[cluster] / size[cluster]
        at_border = (border_total[cluster] + 0.1 * lowest_pass[cluster]) / (border[cluster] + 0.1)
        features[cluster, 0] = np.log(crossing[cluster] / count / size[cluster] + 1e-4)
        features[cluster, 1] = np.arcsinh(gap[cluster] - mean)
        features[cluster, 2] = np.arcsinh(dimension * (lowest_pass[cluster] - mean))
        features[cluster, 3] = np.arcsinh(dimension * (at_border - mean))
        features[cluster, 4] = np.arcsinh(
            dimension * np.sqrt(max(0.0, squares[cluster] / size[cluster] - mean * mean))
        )
        features[cluster, 5] = np.log1p(border[cluster])
    return features


@short_kernel
def strongest_splits(labels: Ints, k: int, ends: Ints, strengths: Floats) -> Floats:
    """For each cluster, the strongest of a density tree's edges inside it, and of those that leave it."""
    strongest = np.zeros((k, 2))
    for edge in range(min(len(strengths), 100 + 2 * k)):
        one, other = labels[ends[0, edge]], labels[ends[1, edge]]
        for own in (one, other):
            strongest[own, int(one != other)] = max(strongest[own, int(one != other)], strengths[edge])
    return strongest
