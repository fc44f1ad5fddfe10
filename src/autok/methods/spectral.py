"""`spectral`: k-means on the lowest eigenvectors of a neighbour graph (Ng, Jordan and Weiss 2001)."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from autok.algorithms.kmeans.lloyd import as_float32, lloyd
from autok.algorithms.kmeans.sweep import grow
from autok.algorithms.mst import prim
from autok.algorithms.spectral_embedding import embed, spectrum
from autok.core.problem import Partition, Problem
from autok.methods.common.choosing import Trial, choose
from autok.methods.common.conclusion import conclude
from autok.methods.common.outliers import without_outliers
from autok.methods.common.sample import Sample, draw_sample
from autok.monitor import Progress
from autok.numeric.arrays import Floats
from autok.numeric.distances import distance_matrix

_MOST_ROWS = 3000  # the spanning tree and the spectrum take quadratic time or more
_NEIGHBOURS = 10  # as in scikit-learn
_MOST_TRIALS = 30  # only the widest eigengaps get a k-means fit
_BRIDGE = 1e-4  # the weight of an edge that is there only to keep the graph in one piece
_REFERENCE = 30  # the eigenvalue that sets the scale of the spectrum
_NEGLIGIBLE = 5e-4  # of the reference; added to each eigenvalue, so that ratios of zeros are near 1
_ROWS_A_NEIGHBOUR = 5  # in a small table, more neighbours would reach across clusters


def fit(problem: Problem) -> Partition:
    problem.monitor.announce(Progress(stage="linking", fraction=0))
    sample = without_outliers(problem, draw_sample(problem, _MOST_ROWS))
    count = problem.spec.n_neighbors or min(_NEIGHBOURS, max(2, len(sample) // _ROWS_A_NEIGHBOUR))
    graph = _affinities(sample, min(count, len(sample) - 1))
    wanted = max(problem.k_range[1], _REFERENCE) + 1
    values, vectors = spectrum(graph, graph.sum(axis=1), wanted, problem.spec.seed)
    choice = choose(problem, sample, _trials(problem, sample, values, vectors), "eigengap")
    return conclude(problem, sample, choice, "Spectral clustering")


def _affinities(sample: Sample, count: int) -> sparse.csr_array:
    """Edges to near neighbours, weaker with distance on the local scale (Zelnik-Manor and Perona 2004)."""
    size = len(sample)
    near = sample.neighbours(count)
    neighbours, gaps = near.indices, near.distances.astype(np.float64)
    scales = gaps[:, -1]
    affinities = np.exp(-(gaps**2) / (scales[:, None] * scales[neighbours]))
    starts = np.arange(size + 1) * count
    graph = sparse.csr_array((affinities.ravel(), neighbours.ravel(), starts), shape=(size, size))
    # Weak bridges join the pieces. Otherwise all have eigenvalue 0, and which to merge would be arbitrary.
    pairs, lengths = prim(distance_matrix(sample.points), np.zeros(size))
    bridges = _BRIDGE / np.maximum(1, lengths / np.median(scales)) ** 2
    graph += sparse.csr_array((bridges, tuple(pairs.T)), shape=(size, size))
    scaling = sparse.diags_array(np.sqrt(sample.weights / sample.support))
    return scaling @ (graph + graph.T + sparse.diags_array(2 * count * (sample.support - 1) / 3)) @ scaling


def _trials(problem: Problem, sample: Sample, values: Floats, vectors: Floats) -> Iterator[Trial]:
    """Each K is scored by the ratio of the first eigenvalue that it leaves out to the last that it uses."""
    (low, high), rng = problem.k_range, np.random.default_rng(problem.spec.seed)
    values = np.append(values, max(1, values[-1]))
    values += _NEGLIGIBLE * values[min(_REFERENCE, len(values) - 1)] + 1e-12
    weights = sample.single[1]
    ratios = values[1:] / values[:-1]
    widest = np.argsort(-ratios[low - 1 : high], kind="stable")[:_MOST_TRIALS]
    for k in sorted((low + widest).tolist()):
        directions = as_float32(embed(vectors, k))
        fit = lloyd(directions, grow(directions, weights, k, rng).centres, weights, tolerance=1e-4)
        yield Trial(k, fit.labels, score=ratios[k - 1])
