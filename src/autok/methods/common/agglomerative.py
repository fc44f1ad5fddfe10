"""What `ward` and `average_link` share: build the tree, and choose where to cut it."""

import numpy as np

from autok.algorithms.dendrogram import Dendrogram
from autok.algorithms.linkage import agglomerate
from autok.core.problem import Partition, Problem
from autok.methods.common.assigning import attach
from autok.methods.common.choosing import Trial, choose
from autok.methods.common.conclusion import conclude
from autok.methods.common.outliers import without_outliers
from autok.methods.common.sample import draw_sample
from autok.methods.common.sizes import default_floor
from autok.monitor import Progress
from autok.numeric.distances import distance_matrix

_MOST_ROWS = 5000  # the distances between all pairs of these rows are held, in 100 MB


def fit_tree(problem: Problem, name: str, *, ward: bool) -> Partition:
    """Branches too small to be clusters do not count towards K; their rows join the nearest cluster."""
    problem.monitor.announce(Progress(stage="linking", fraction=0))
    sample = without_outliers(problem, draw_sample(problem, _MOST_ROWS))
    weights = sample.weights / sample.weights.mean()
    tree = Dendrogram(*agglomerate(distance_matrix(sample.points), weights, ward))
    if stated := problem.spec.min_cluster_size:
        splits = np.flatnonzero(tree.smaller_sides(sample.counts) >= stated)[::-1]
    else:
        splits = np.flatnonzero(tree.smaller_sides(sample.support) >= default_floor(problem))[::-1]
    low, high = problem.k_range
    trials = (
        Trial(k, attach(sample.points, tree.cut(splits[: k - 1])))
        for k in range(low, max(low, min(high, len(splits) + 1)) + 1)
    )
    choice = choose(problem, sample, trials, str(problem.spec.chosen_objective))
    return conclude(problem, sample, choice, name)
