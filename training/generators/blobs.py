"""Mixtures of compact clusters: round, elongated, uneven, heavy-tailed, padded, skewed."""

import numpy as np
from numpy.random import Generator

from autok.numeric.arrays import Floats
from training.generators import common
from training.generators.common import Labelled, log_integer, log_uniform


def _spaced_centres(rng: Generator, shapes: Floats, gap: float, packed: bool) -> Floats:
    """Centres at least `gap` deviations apart along the line that joins them."""
    k, width = shapes.shape[:2]
    centres = np.zeros((k, width))
    reach = gap * (0.3 if packed else rng.uniform(0.5, 1.6)) * k ** (1 / width) / np.sqrt(width)
    for new in range(1, k):
        while True:
            tries = rng.uniform(-reach, reach, size=(12, width))
            apart = tries[:, None] - centres[:new]
            lengths = np.linalg.norm(apart, axis=2)
            own = np.linalg.norm(apart @ shapes[new].T, axis=2)
            others = np.linalg.norm(np.einsum("tcj,cij->tci", apart, shapes[:new]), axis=2)
            clear = (2 * lengths**2 / (own + others) >= gap).all(axis=1)
            if clear.any():
                centres[new] = tries[clear.argmax()]
                break
            reach *= 1.025
    return centres


def _shapes(rng: Generator, k: int, width: int, elongation: float) -> Floats:
    """For each cluster, the matrix that a round unit cloud is multiplied by."""
    radii = np.exp(rng.normal(size=k) * rng.choice([0, 0.15, 0.35, 0.6], p=[0.35, 0.3, 0.25, 0.1]))
    alike, aligned, cigars = rng.random(3) < [0.25, 0.2, 0.3]

    def shape() -> Floats:
        axes = np.exp(rng.uniform(-1, 1, width) * elongation)
        if cigars:
            axes = np.append(np.exp(2 * elongation), np.ones(width - 1))
        axes = rng.permutation(axes) / np.sqrt(np.mean(axes**2))
        return np.diag(axes) if aligned else axes[:, None] * common.rotation(rng, width)

    shared = shape()
    return np.array([radius * (shared if alike else shape()) for radius in radii])


def _cloud(rng: Generator, size: int, width: int, profile: str) -> Floats:
    cloud = rng.normal(size=(size, width))
    if profile == "heavy":
        freedom = rng.uniform(2.5, 6)
        cloud /= np.sqrt(rng.chisquare(freedom, (size, 1)) / freedom)
    elif profile == "ball":
        radii = np.sqrt(width + 2) * rng.random((size, 1)) ** (1 / width)
        cloud *= radii / np.linalg.norm(cloud, axis=1, keepdims=True)
    elif profile == "box":
        cloud = rng.uniform(-1.73, 1.73, (size, width))
    elif profile == "lopsided":
        cloud = (rng.gamma(3, size=(size, width)) - 3) / 1.73
    return cloud


def _blobs(rng: Generator, n_rows: int, k: int, width: int, gap: float, elongation: float) -> Labelled:
    profile = str(
        rng.choice(["normal", "heavy", "ball", "box", "lopsided"], p=[0.62, 0.17, 0.09, 0.06, 0.06])
    )
    shapes = _shapes(rng, k, width, elongation)
    gap = max(gap, 3.9) if profile in ("ball", "box") else gap
    centres = _spaced_centres(rng, shapes, gap, packed=rng.random() < 0.55)
    if width <= 3 and rng.random() < 0.12:
        side = int(np.ceil(k ** (1 / width) - 1e-9))
        grid = np.indices((side,) * width).reshape(width, -1).T[:k]
        centres = grid * gap * np.linalg.norm(shapes, axis=1).max(axis=1).mean()
    if k > 2 and rng.random() < 0.3:  # a few clusters far from the rest, alone or together
        far = rng.random(k) < 0.3
        moves = rng.normal(size=(rng.choice([1, far.sum()]), width))
        centres[far] += moves * centres.std(axis=0).mean() * rng.uniform(1, 4)
    sizes = common.class_sizes(rng, n_rows, k, fewest=min(12, n_rows // k))
    clouds = [_cloud(rng, size, width, profile) for size in sizes]
    return common.stack([c + cloud @ shape for c, cloud, shape in zip(centres, clouds, shapes, strict=True)])


def planar_blobs(rng: Generator) -> Labelled:
    """Two to seventy clusters in up to three columns, from overlapping to far apart."""
    k = log_integer(rng, 2, 70 if rng.random() < 0.55 else 9)
    n_rows = min(6000, k * log_integer(rng, 25, 900))
    width = int(rng.choice([1, 2, 3], p=[0.06, 0.74, 0.2])) if k < 10 else int(rng.choice([2, 2, 2, 3]))
    elongation = rng.choice([0, 0.3, 0.7, 1.2], p=[0.4, 0.3, 0.2, 0.1])
    data = _blobs(rng, n_rows, k, width, log_uniform(rng, 2.7, 7.5), elongation)
    if rng.random() < 0.15:
        data = common.with_noise_rows(rng, data, log_uniform(rng, 0.01, 0.25), rng.uniform(0, 0.3))
    values = data.values
    if rng.random() < 0.12:
        values = common.rounded(values, log_uniform(rng, 8, 40))
    if rng.random() < 0.07:
        values = common.skewed(rng, values, 0.7, rng.uniform(0.6, 1.5))
    if rng.random() < 0.1:
        values = common.with_coded_columns(rng, values)
    return Labelled(common.in_mixed_units(rng, values) if rng.random() < 0.25 else values, data.classes)


def mixture(rng: Generator) -> Labelled:
    """Clusters in many columns, with a few of the faults that tables have."""
    k = log_integer(rng, 15, 75) if rng.random() < 0.1 else log_integer(rng, 2, 22)
    width = log_integer(rng, 3, 120 if rng.random() < 0.3 else 30)
    n_rows = max(k * 25, log_integer(rng, 150, 3000))
    elongation = rng.choice([0, 0.3, 0.8, 1.4], p=[0.4, 0.25, 0.2, 0.15])
    data = _blobs(rng, n_rows, k, width, log_uniform(rng, 3.2, 12), elongation)
    if rng.random() < 0.2:
        data = common.with_noise_rows(rng, data, log_uniform(rng, 0.005, 0.12), rng.uniform(0, 1))
    values = data.values
    if rng.random() < 0.22:
        count = min(120, log_integer(rng, 1, 5 * width))
        padding = common.useless_columns(rng, len(values), count) * values.std() * log_uniform(rng, 0.3, 2)
        values = np.hstack([values, padding])
    if rng.random() < 0.2:
        values = common.skewed(rng, values, rng.choice([0.4, 1]), rng.uniform(0.5, 1.8))
    if rng.random() < 0.1:
        values = common.with_coded_columns(rng, values)
    return Labelled(common.in_mixed_units(rng, values) if rng.random() < 0.35 else values, data.classes)


def few_rows(rng: Generator) -> Labelled:
    """What people type by hand: a few rows in plain groups."""
    k = log_integer(rng, 2, 6)
    data = _blobs(
        rng,
        k * log_integer(rng, 2, 20),
        k,
        log_integer(rng, 1, 6),
        log_uniform(rng, 7, 50),
        rng.choice([0, 1.2]),
    )
    return Labelled(np.round(data.values) if rng.random() < 0.3 else data.values, data.classes)
