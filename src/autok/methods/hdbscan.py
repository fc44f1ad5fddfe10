"""`hdbscan`: the most stable regions of high density, and noise between them (Campello and others 2013)."""

import numpy as np

from autok.algorithms.dendrogram import Dendrogram
from autok.algorithms.mst import prim
from autok.core.problem import Partition, Problem
from autok.methods.common.assigning import assigner_for, attach
from autok.methods.common.choosing import Choice, Trial, conform, k_score
from autok.methods.common.conclusion import conclude
from autok.methods.common.sample import Sample, draw_sample
from autok.monitor import Progress
from autok.numeric.arrays import Floats, Mask
from autok.numeric.distances import distance_matrix
from autok.numeric.nearest.neighbours import Neighbours

_MOST_ROWS = 5000  # the distances between all pairs of these rows are held, in 100 MB
_FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS = 5, 10  # fewer give a noisy density; more blur small clusters
# The contrast in log density that chance can give, by the noise of each estimate and by a group being small.
_NOISE, _SMALL_GROUP = 1.0, 1.8
_NOISE_ON_A_LINE = 3.0  # on a line any one chance gap divides the rows, so more contrast is asked for
_BLOCK = 10  # a row with this many times its neighbours' copies, or weight, is a dense region by itself
_LINE_DIMENSION = 1.2  # rows of a lower estimated dimension count as lying on a line


def fit(problem: Problem) -> Partition:
    problem.monitor.should_stop(Progress(stage="linking", fraction=0))
    sample, spec, (low, high) = draw_sample(problem, _MOST_ROWS), problem.spec, problem.k_range
    usual = int(np.clip(np.sqrt(sample.copies.sum()) / 3, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS))
    fitting = min(usual, problem.n_rows // 3, max(3, spec.min_cluster_size or usual))
    count = spec.n_neighbors or max(2, fitting)
    near = sample.neighbours(max(count, _MOST_NEIGHBOURS + 2))
    blocks = sample.support >= count
    if len(sample) > high:  # copies usually come from rounding, and then their neighbours have copies too
        blocks &= sample.support >= _BLOCK * sample.support[near.indices].max(axis=1)
    cores = _core_distances(sample, near, count, blocks)
    tree = Dendrogram(*prim(distance_matrix(sample.points), cores))
    problem.monitor.should_stop(Progress(stage="selecting", fraction=0.8))

    sizes = sample.counts if spec.min_cluster_size else sample.support
    sides = tree.smaller_sides(sizes)
    chance = _chance_contrast(tree, count, near.dimension)
    real = _real_splits(tree, cores, sides >= (spec.min_cluster_size or count), chance, blocks)
    labels = tree.label(_most_stable(tree, real, cores, sample.weights))
    found = int(labels.max()) + 1
    k = min(max(found, low), high)
    reason = "the most lasting regions of high density" if k > 1 else "no dip in density divides the rows"
    if k != found:
        # Real splits from the top, then those that part the most rows: in this order each adds one cluster.
        parted = np.where(real, np.inf, tree.smaller_sides(sample.weights))
        order = np.lexsort((-np.arange(len(sides)), -parted))
        cut = tree.cut(order[: k - 1])
        labels = np.where((labels < 0) & (cut < 0), -1, attach(sample.points, cut))
        reason = (
            f"the nearest that the spec allows, as density alone gives {'more' if found > k else 'fewer'}"
        )

    best = conform(problem, sample, Trial(k, labels))
    reach = float(tree.heights[real].max()) if real.any() and k > 1 else None
    best = Trial(k, best.labels, assigner_for(sample.points, best.labels, reach))
    choice = Choice(best, [k_score(problem, sample, best, np.nan)], reason)
    return conclude(problem, sample, choice, "HDBSCAN")


def _core_distances(sample: Sample, near: Neighbours, count: int, blocks: Mask) -> Floats:
    """The radius that holds `count` points of the usual weight around each one."""
    neighbours, gaps = near.indices[:, : count - 1], near.distances[:, : count - 1].astype(np.float64)
    held = (sample.weights + sample.weights[neighbours].sum(axis=1)) / (neighbours.shape[1] + 1)
    cores = gaps[:, -1] * (np.median(held) / held) ** (1 / near.dimension)
    # Rounded rows are no denser than the grid that they lie on.
    return np.asarray(np.where(blocks, 1e-3 * gaps.min(), np.maximum(cores, gaps[:, 0])))


def _chance_contrast(tree: Dendrogram, count: int, dimension: float) -> Floats:
    """For each node, how much smaller its log core distances may be than its surroundings' by chance."""
    sizes = tree.totals(np.ones(tree.n_points))
    noise = (_NOISE if dimension > _LINE_DIMENSION else _NOISE_ON_A_LINE) / np.sqrt(count)
    # Among many rows, some handful always happens to lie close together.
    tightest = _SMALL_GROUP * np.log(tree.n_points) / sizes
    by_size = np.maximum(_SMALL_GROUP / np.sqrt(sizes), tightest * (sizes < _FEWEST_NEIGHBOURS))
    return np.asarray((noise + by_size) / dimension)


def _real_splits(tree: Dendrogram, cores: Floats, large: Mask, chance: Floats, blocks: Mask) -> Mask:
    """The merges whose sides are both `large` and denser than the valley between them by more than chance."""
    typical = (tree.totals(np.log(cores)) / tree.totals(np.ones(len(cores))) + chance).tolist()
    levels = np.log(tree.heights).tolist()
    divided, real = blocks.tolist(), []
    for sides, level, is_large in zip(tree.children, levels, large, strict=True):
        real.append(is_large and all(divided[side] or typical[side] < level for side in sides))
        divided.append(real[-1] or any(divided[side] for side in sides))
    return np.array(real, bool)


def _most_stable(tree: Dendrogram, real: Mask, cores: Floats, weights: Floats) -> list[int]:
    """The nodes with the most excess of mass; the root only if it has no real split."""
    totals = tree.totals(weights).tolist()
    # For each node: its rows' weight times the density at which each leaves it, and the best choice below it.
    stability: list[float] = (weights / cores).tolist()
    below: list[tuple[float, list[int]]] = [(0.0, [])] * tree.n_points
    for sides, height, is_real in zip(tree.children, tree.heights.tolist(), real, strict=True):
        if is_real:
            options = [max((stability[s] - totals[s] / height, [s]), below[s]) for s in sides]
            stability.append(sum(totals[side] for side in sides) / height)
            below.append((options[0][0] + options[1][0], options[0][1] + options[1][1]))
        else:
            minor, major = sorted(sides, key=lambda side: (bool(below[side][1]), totals[side]))
            stability.append(stability[major] + totals[minor] / height)
            below.append(below[major])
    return below[-1][1] or [len(below) - 1]
