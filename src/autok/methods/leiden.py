"""`leiden`: communities of the neighbour graph, at the resolution that has the highest silhouette."""

from dataclasses import replace

from scipy import sparse

from autok.algorithms.knn_graph import shared_neighbour_graph
from autok.algorithms.leiden import ladder
from autok.algorithms.linkage import ward_cuts
from autok.core.problem import Partition, Problem
from autok.methods.common.assigning import centres_of
from autok.methods.common.choosing import Trial, choose
from autok.methods.common.conclusion import conclude
from autok.methods.common.outliers import without_outliers
from autok.methods.common.sample import Sample, draw_sample
from autok.monitor import Progress
from autok.numeric.arrays import Ints
from autok.numeric.geometry import cluster_means, cluster_sizes

_MOST_ROWS = 10_000  # finding their neighbours takes quadratic time
_NEIGHBOURS = 15  # as in Scanpy and UMAP
_ROWS_A_NEIGHBOUR = 8  # in a small table, more neighbours would reach across clusters
_EVERY_K_UP_TO = 10  # the ladder's steps are too long to trust among so few clusters


def fit(problem: Problem) -> Partition:
    problem.monitor.announce(Progress(stage="linking", fraction=0))
    sample = without_outliers(problem, draw_sample(problem, _MOST_ROWS))
    pieces, levels = ladder(_graph(problem, sample), problem.spec.seed)
    by_count = {int(level.max()) + 1: level[pieces] for level in levels}
    low, high = problem.k_range
    counts = {k for k in (*by_count, *range(_EVERY_K_UP_TO + 1), low) if low <= k <= high}
    trials = (
        _trial(problem, sample, by_count, k) for k in sorted(counts | {max(low, min(high, max(by_count)))})
    )
    partition = conclude(problem, sample, choose(problem, sample, trials, "silhouette"), "Leiden")
    return replace(partition, k_max=problem.k_bounds[1])


def _graph(problem: Problem, sample: Sample) -> sparse.csr_array:
    """A point that stands for several rows has a loop, for the links that they would have to each other."""
    count = problem.spec.n_neighbors or min(_NEIGHBOURS, max(2, len(sample) // _ROWS_A_NEIGHBOUR))
    varying = replace(sample, points=sample.points[:, problem.varying[problem.features.layout.columns]])
    graph = shared_neighbour_graph(varying.neighbours(count), count)
    return sparse.csr_array(graph + sparse.diags_array(graph.sum(axis=1) * (sample.support - 1)))


def _trial(problem: Problem, sample: Sample, by_count: dict[int, Ints], k: int) -> Trial:
    """The level with `k` communities, or the next finer one merged. If all are coarser, `choose` divides."""
    count = min((count for count in by_count if count >= k), default=max(by_count))
    labels = by_count[count]
    if count > k:
        means = cluster_means(sample.points, labels, count, sample.weights)
        labels = ward_cuts(means, cluster_sizes(labels, count, sample.weights), [k])[0][labels]
    if not problem.takes_directions or count < k:
        return Trial(k, labels)
    # In so many dimensions a row's nearest centre is a surer guide than its nearest row.
    centres = centres_of(sample.points, labels)
    return Trial(k, centres.assign(sample.points), centres)
