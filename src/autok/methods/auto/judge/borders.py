"""Features from the neighbour graph: how thin and how sparse each cluster's border is."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.numeric.jit import kernel

BORDER_FEATURES = (
    "edges_cut",
    "shortest_edges_cut",
    "affinity_cut",
    "narrowest_gap",
    "pass_over_mean",  # the densest way to another cluster, against the cluster's own density
    "pass_over_peak",
    "border_over_mean",
    "density_step",  # across the border
    "sparseness_variation",
    "sparseness",
    "border_rows",
)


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
    size, total, squares, cut, close_cut, border, border_total = np.zeros((7, k))
    crossing, step, crossings = np.zeros((3, k))
    peak, gap, lowest_pass = np.full((3, k), 30.0)
    count = indices.shape[1]
    for row in range(len(labels)):
        own, level, others = labels[row], levels[row], 0
        for place in range(count):
            others += labels[indices[row, place]] != own
        size[own] += 1
        total[own] += level
        squares[own] += level * level
        peak[own] = min(peak[own], level)
        if others:
            cut[own] += others
            border[own] += others / count
            border_total[own] += level * others / count
            for place in range(min(3, count)):
                close_cut[own] += labels[indices[row, place]] != own
    for edge in range(ends.shape[1]):
        one, other = ends[0, edge], ends[1, edge]
        if labels[one] != labels[other]:
            for own in (labels[one], labels[other]):
                crossing[own] += affinities[edge]
                crossings[own] += 1
                step[own] += abs(levels[one] - levels[other])
                gap[own] = min(gap[own], lengths[edge])
                lowest_pass[own] = min(lowest_pass[own], max(levels[one], levels[other], lengths[edge]))
    features = np.empty((k, len(BORDER_FEATURES)))
    for own in range(k):
        mean = total[own] / size[own]
        features[own, 0] = np.log(cut[own] / count / size[own] + 1e-3)
        features[own, 1] = np.log(close_cut[own] / 3 / size[own] + 1e-3)
        features[own, 2] = np.log(crossing[own] / count / size[own] + 1e-4)
        features[own, 3] = np.arcsinh(gap[own] - mean)
        features[own, 4] = np.arcsinh(dimension * (lowest_pass[own] - mean))
        features[own, 5] = np.arcsinh(dimension * (lowest_pass[own] - peak[own]))
        at_border = (border_total[own] + 0.1 * lowest_pass[own]) / (border[own] + 0.1)
        features[own, 6] = np.arcsinh(dimension * (at_border - mean))
        features[own, 7] = np.arcsinh(dimension * step[own] / (crossings[own] + 1e-9))
        features[own, 8] = np.arcsinh(dimension * np.sqrt(max(0.0, squares[own] / size[own] - mean * mean)))
        features[own, 9] = np.arcsinh(dimension * mean)
        features[own, 10] = np.log1p(border[own])
    return features


@kernel
def strongest_splits(labels: Ints, k: int, ends: Ints, strengths: Floats) -> Floats:
    """For each cluster, the strongest of a density tree's edges inside it, and of those that leave it."""
    strongest = np.zeros((k, 2))
    for edge in range(min(len(strengths), 100 + 2 * k)):
        one, other = labels[ends[0, edge]], labels[ends[1, edge]]
        for own in (one, other):
            strongest[own, int(one != other)] = max(strongest[own, int(one != other)], strengths[edge])
    return strongest
