"""Coordinates for a graph's nodes, from its normalised Laplacian (Ng, Jordan and Weiss 2001)."""

from typing import TypeAlias

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import eigsh

from autok.numeric.arrays import Floats

Affinities: TypeAlias = Floats | sparse.sparray

_DENSE_NODES, _DENSE_RATIO = 600, 6  # Lanczos iteration pays only with many nodes, and many for each vector


def spectrum(graph: Affinities, degrees: Floats, count: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Up to `count` of the lowest eigenvalues, rising, and their vectors. A large `graph` must be sparse."""
    size, scale = len(degrees), degrees**-0.5
    normalised = graph * scale * scale[:, None]
    if count >= size:
        values, vectors = np.linalg.eigh(np.eye(size) - normalised)
    elif size <= max(_DENSE_NODES, _DENSE_RATIO * count):
        values, vectors = linalg.eigh(np.eye(size) - normalised, subset_by_index=(0, count - 1))
    else:
        laplacian, start = sparse.eye_array(size) - normalised, np.random.default_rng(seed).random(size)
        # The Laplacian is singular, so it is inverted about a point just below zero.
        values, vectors = eigsh(laplacian.tocsc(), count, sigma=-1e-7, v0=start, tol=1e-8)
        values, vectors = np.sort(values), vectors[:, np.argsort(values)]
    return values.clip(0), vectors


def embed(vectors: Floats, k: int) -> Floats:
    """Each node's first `k` coordinates, scaled to unit length."""
    return np.asarray(vectors[:, :k] / (np.linalg.norm(vectors[:, :k], axis=1, keepdims=True) + 1e-12))
