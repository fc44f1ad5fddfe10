"""Score many labellings of one sample by an index, with each point counting for its weight."""

from collections.abc import Callable

import numpy as np

from autok.indices import INDICES
from autok.indices.silhouette import silhouette_scorer
from autok.methods.common.sample import Sample
from autok.numeric.arrays import Ints
from autok.numeric.geometry import cluster_means, distances_to_means
from autok.preprocess.sampling import pick

Scorer = Callable[[Ints], float]

_EXACT_SILHOUETTE_ROWS = 3000  # each K reads the distances between all pairs of these
_SAMPLED_SHARE = 0.3  # of a larger sample: the score is an estimate anyway, so it may be cheaper
_MOST_REPEATED_ROWS = 10_000  # bounds the cost of standing in for weights by repeating points


def make_scorer(sample: Sample, objective: str) -> Scorer:
    """The scorer takes a label from 0 for each point; it gives NaN where the index has no value."""
    if objective == "silhouette":
        return _silhouette_scorer(sample)
    # The other indices know no weights, so heavy points are repeated.
    even = sample.weights.max() < 2 * sample.weights.min()
    unit = max(sample.weights.min(), sample.weights.sum() / _MOST_REPEATED_ROWS)
    repeats = 1 if even else np.maximum(1, np.round(sample.weights / unit)).astype(int)
    rows = np.repeat(np.arange(len(sample)), repeats)
    points = sample.points[rows]
    return lambda labels: INDICES[objective].score(points, labels[rows]) if labels.any() else np.nan


def inertia(sample: Sample, labels: Ints) -> float:
    """The weighted sum of squared distances to the cluster means; noise is left out."""
    means = cluster_means(sample.points, labels, labels.max() + 1, sample.weights)
    return float(np.nansum(sample.weights * distances_to_means(sample.points, labels, means) ** 2))


def _silhouette_scorer(sample: Sample) -> Scorer:
    size = _EXACT_SILHOUETTE_ROWS
    if len(sample) > size:
        size = int(np.clip(_SAMPLED_SHARE * len(sample), size // 2, size))
    chosen, chances = pick(sample.weights + sample.weights.mean(), size)
    scored = sample.take(chosen, chances)
    score = silhouette_scorer(scored.points, scored.weights, scored.support)
    return lambda labels: score(labels[chosen])
