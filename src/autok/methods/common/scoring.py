"""Score many labellings of one sample by an index, with each point counting for its mass."""

from collections.abc import Callable

import numpy as np

from autok.indices import INDICES
from autok.indices.silhouette import sum_by_cluster
from autok.methods.common.sample import Sample, pick
from autok.numeric.arrays import Ints
from autok.numeric.distances import distance_matrix
from autok.numeric.geometry import cluster_means, distances_to_means

Scorer = Callable[[Ints], float]

_EXACT_SILHOUETTE_ROWS = 3000
_SAMPLED_SHARE = 0.3
_MOST_REPEATED_ROWS = 10_000


def make_scorer(sample: Sample, objective: str) -> Scorer:
    """The scorer takes a label from 0 for each point; it gives NaN where the index has no value."""
    if objective == "silhouette":
        return _silhouette_scorer(sample)
    # The other indices know no weights, so heavy points are repeated.
    even = sample.masses.max() < 2 * sample.masses.min()
    unit = max(sample.masses.min(), sample.masses.sum() / _MOST_REPEATED_ROWS)
    repeats = 1 if even else np.maximum(1, np.round(sample.masses / unit)).astype(int)
    rows = np.repeat(np.arange(len(sample)), repeats)
    points = sample.points[rows]
    return lambda labels: INDICES[objective].score(points, labels[rows]) if labels.any() else np.nan


def inertia(sample: Sample, labels: Ints) -> float:
    """The mass-weighted sum of squared distances to the cluster means; noise is left out."""
    means = cluster_means(sample.points, labels, labels.max() + 1, sample.masses)
    return float(np.nansum(sample.masses * distances_to_means(sample.points, labels, means) ** 2))


def _silhouette_scorer(sample: Sample) -> Scorer:
    size = _EXACT_SILHOUETTE_ROWS
    if len(sample) > size:
        size = int(np.clip(_SAMPLED_SHARE * len(sample), size // 2, size))
    chosen, chances = pick(sample.masses + sample.masses.mean(), size)
    judges = sample.take(chosen, chances)
    masses, positions = judges.masses, np.arange(len(judges))
    own_share = masses / judges.copies  # a row is not its own neighbour, but its copies are
    pulls = distance_matrix(judges.points)
    pulls *= judges.single[1][:, None]

    def score(labels: Ints) -> float:
        labels = labels[chosen].astype(np.int32)
        sizes = np.bincount(labels, masses)
        if np.count_nonzero(sizes) < 2:
            return np.nan
        sums, company = sum_by_cluster(pulls, labels, len(sizes)), sizes[labels] - own_share
        with np.errstate(divide="ignore", invalid="ignore"):
            inside, outside = sums[labels, positions] / company, sums / sizes[:, None]
            outside[sizes == 0] = outside[labels, positions] = np.inf
            nearest = outside.min(axis=0)
            scores = np.nan_to_num((nearest - inside) / np.maximum(nearest, inside))
        return float(np.average(np.where(company > 1e-12 * own_share, scores, 0), weights=masses))

    return score
