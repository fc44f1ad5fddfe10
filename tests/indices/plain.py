"""The indices as their definitions read, and awkward data to hold the fast ones to them."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn import metrics


def plain_cs(X, labels):
    clusters = [X[labels == k] for k in np.unique(labels)]
    spread = sum(cdist(rows, rows).max(axis=1).mean() for rows in clusters)
    means = np.array([rows.mean(axis=0) for rows in clusters])
    between = cdist(means, means)
    np.fill_diagonal(between, np.inf)
    return spread / between.min(axis=1).sum()


PLAIN = {
    "cs": plain_cs,
    "silhouette": lambda X, labels: metrics.silhouette_score(cdist(X, X), labels, metric="precomputed"),
    "calinski_harabasz": metrics.calinski_harabasz_score,
    "davies_bouldin": metrics.davies_bouldin_score,
}

AWKWARD = {
    "ordinary": lambda X: X,
    "duplicates": lambda X: X[np.arange(len(X)) % (len(X) // 3)],
    "ties": np.round,
    "one column": lambda X: X[:, :1],
    "constant columns": lambda X: np.column_stack([X, np.full((len(X), 2), 7.0)]),
    "near 1e9": lambda X: X + 1e9,
    "wide": lambda X: np.tile(X, 12),
}


def awkward_rows(kind, seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(40, 200), rng.integers(2, 8)
    return AWKWARD[kind](rng.normal(size=(n, d)) * 2 + 5 * rng.normal(size=(4, d))[rng.integers(4, size=n)])
