"""The usual ways to cluster without knowing K. Each standardises the columns and tries K up to 30."""

from collections.abc import Callable
from importlib import import_module

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from autok.numeric.arrays import Floats, Ints

Clusterer = Callable[[Floats], Ints]
K_MAX = 30
SLOW_PEER_ROWS, SLOW_PEER_COLUMNS = 1500, 30


def kmeans_elbow(X: Floats) -> Ints:
    """The K whose inertia lies farthest below the straight line from the first K to the last."""
    Z = StandardScaler().fit_transform(X)
    fits = [KMeans(k, random_state=0).fit(Z) for k in range(1, min(K_MAX, len(Z) // 3) + 1)]
    inertias = np.array([fit.inertia_ for fit in fits])
    return fits[(np.linspace(inertias[0], inertias[-1], len(fits)) - inertias).argmax()].labels_


def _sample(X: Floats) -> tuple[Floats, Floats]:
    """All rows and the first of them, reduced enough for the slow peers to finish. Rows come shuffled."""
    Z = StandardScaler().fit_transform(X)
    if Z.shape[1] > SLOW_PEER_COLUMNS:
        Z = PCA(SLOW_PEER_COLUMNS, random_state=0).fit_transform(Z)
    return Z, Z[:SLOW_PEER_ROWS]


def mixture_bic(X: Floats) -> Ints:
    Z, sample = _sample(X)
    counts = range(1, min(K_MAX, len(sample) // 3) + 1)
    fits = [GaussianMixture(k, random_state=0, reg_covar=1e-4).fit(sample) for k in counts]
    return min(fits, key=lambda fit: fit.bic(sample)).predict(Z)


def hdbscan(X: Floats) -> Ints:
    return HDBSCAN(min_cluster_size=15, copy=True).fit_predict(StandardScaler().fit_transform(X))


def clustpy(name: str) -> Clusterer:
    def cluster(X: Floats) -> Ints:
        Z, sample = _sample(X)
        method = getattr(import_module("clustpy.centroid"), name)
        labels = method(n_clusters_init=1, max_n_clusters=K_MAX, random_state=0).fit(sample).labels_
        return KNeighborsClassifier(1).fit(sample, labels).predict(Z)

    return cluster


PEERS: dict[str, Clusterer] = {
    "k-means + elbow": kmeans_elbow,
    "Gaussian mixture + BIC": mixture_bic,
    "HDBSCAN": hdbscan,
    "X-means": clustpy("XMeans"),
    "G-means": clustpy("GMeans"),
    "Dip-means": clustpy("DipMeans"),
}
