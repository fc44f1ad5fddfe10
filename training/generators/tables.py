"""Imitations of real tables: classes that overlap, seen through correlated, skewed and coded columns."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import pdist, squareform

from autok.numeric.arrays import Floats
from training.generators import common
from training.generators.common import Labelled, log_integer, log_uniform


def _class_means(rng: Generator, k: int, width: int, gap: float) -> Floats:
    """Means that are typically `gap` from the nearest other: scattered, in families, or along a scale."""
    means = rng.normal(size=(k, width)) * np.arange(1, width + 1) ** -rng.uniform(0, 0.9)
    layout = rng.random()
    if layout < 0.3 and k > 2:
        families = rng.normal(size=(max(2, k // 2), width)) * rng.uniform(0.6, 1.8)
        means += families[rng.integers(len(families), size=k)]
    elif layout < 0.5 and k < 6:
        means[:, 0] = np.cumsum(rng.uniform(0.7, 1.6, k)) * rng.uniform(1.5, 4)
    nearest = np.sort(squareform(pdist(means)), axis=1)[:, 1]
    return np.asarray(means * gap / np.median(nearest))


def hidden_classes(rng: Generator, n_rows: int, k: int, width: int, gap: float) -> Labelled:
    """Classes that are not quite Gaussian: tilted, bent, lumpy, long-tailed, and a little mislabelled."""
    tilt, bend, lumps = rng.uniform(0, 0.7), rng.choice([0, 0.15, 0.35]), rng.choice([0, 0, 0.6, 1.2])
    freedom, unevenness = log_uniform(rng, 4, 60), rng.uniform(0, 0.4)
    parts = []
    for mean, size in zip(
        _class_means(rng, k, width, gap), common.class_sizes(rng, n_rows, k, 5), strict=True
    ):
        cloud = rng.normal(size=(size, width))
        cloud += bend * (cloud[:, :2] ** 2 - 1) @ rng.normal(size=(min(2, width), width)) / np.sqrt(width / 2)
        styles = rng.normal(size=(rng.integers(1, 6), width)) * lumps * np.sqrt(2 / width)
        cloud += (styles - styles.mean(axis=0))[rng.integers(len(styles), size=size)]
        cloud /= np.sqrt(rng.chisquare(freedom, (size, 1)) / freedom)
        cloud = cloud * np.exp(rng.normal(size=width) * tilt) @ common.rotation(rng, width)
        parts.append(mean + cloud / cloud.std() * np.exp(rng.normal() * unevenness))
    values, classes, _ = common.stack(parts)
    wrong = rng.random(len(classes)) < rng.choice([0, 0.02, 0.06])
    return Labelled(values, np.where(wrong, rng.permutation(classes), classes))


def as_recorded(rng: Generator, column: Floats, style: int) -> Floats:
    """A standardised quantity as some instrument or form would record it."""
    match style:
        case 1:  # an amount
            return np.exp(np.clip(column, -6, 6) * rng.uniform(0.2, 1.2))
        case 2:  # a share
            return 1 / (1 + np.exp(-np.clip(column, -20, 20) * rng.uniform(0.7, 2.5) + rng.normal()))
        case 3:  # a score, often piled up at its floor
            top = rng.choice([2, 3, 4, 6, 9])
            return np.clip(np.round((column + rng.uniform(-0.5, 1.8)) * top / 3), 0, top)
        case 4:  # a flag
            return (column > rng.normal() * 0.7).astype(float)
        case 5:  # often zero
            return np.maximum(column + rng.uniform(-0.7, 1), 0) ** rng.uniform(1, 2)
        case _:
            return column


def measurements(rng: Generator) -> Labelled:
    """A few hidden quantities, measured by several columns each."""
    k = int(rng.choice([2, 3, 4, 5, 6, 7, 8, 10], p=[0.3, 0.23, 0.11, 0.09, 0.1, 0.07, 0.05, 0.05]))
    width = log_integer(rng, 3, 45)
    hidden = int(np.clip(log_integer(rng, 2, 12), min(k - 1, 3), width))
    n_rows = max(25 * k, log_integer(rng, 120, 2500))
    latent, classes, _ = hidden_classes(rng, n_rows, k, hidden, log_uniform(rng, 2.3, 6.5))
    loadings = rng.normal(size=(hidden, width)) * np.exp(rng.normal(size=(hidden, width)) * rng.uniform(0, 1))
    values = common.standardised(latent @ loadings)
    values += rng.normal(size=values.shape) * log_uniform(rng, 0.04, 0.8) * rng.lognormal(0, 0.6, width)
    styles = rng.choice(6, width, p=rng.dirichlet([1.6, 0.5, 0.2, 0.25, 0.12, 0.15]))
    columns = common.standardised(values).T
    values = np.column_stack([as_recorded(rng, c, style) for c, style in zip(columns, styles, strict=True)])
    if rng.random() < 0.25:
        values = np.hstack([values, common.useless_columns(rng, len(values), log_integer(rng, 1, width))])
    if rng.random() < 0.25:
        values = common.with_coded_columns(rng, values)
    if rng.random() < 0.3:
        values = common.rounded(values, log_uniform(rng, 4, 30))
    if rng.random() < 0.15:  # slips of the pen
        values = values * np.where(rng.random(values.shape) < 0.02 / width, rng.uniform(3, 10), 1)
    return Labelled(common.in_mixed_units(rng, values) if rng.random() < 0.7 else values, classes)


def species(rng: Generator) -> Labelled:
    """Clean measurements of related kinds: overall size varies within each, and some kinds are close kin."""
    k, width = log_integer(rng, 2, 7), log_integer(rng, 3, 14)
    means = np.zeros((k, width))
    for new in range(1, k):
        step = rng.normal(size=width) * rng.lognormal(0, 0.8, width)
        means[new] = means[rng.integers(new)] + step / np.linalg.norm(step) * log_uniform(rng, 3.2, 11)
    growth, parts = rng.uniform(0.3, 1.5, width), []
    for mean, size in zip(means, common.class_sizes(rng, k * log_integer(rng, 35, 400), k, 20), strict=True):
        bulk = rng.normal(size=(size, 1)) * 0.75 + rng.choice([-1, 1], (size, 1)) * rng.uniform(0, 0.8)
        parts.append(mean + (rng.normal(size=(size, width)) + bulk * growth) * rng.lognormal(0, 0.15))
    values, classes, _ = common.stack(parts)
    if rng.random() < 0.5:
        values = common.rounded(values, log_uniform(rng, 6, 40))
    if rng.random() < 0.2:
        values = common.with_coded_columns(rng, values)
    return Labelled(common.in_mixed_units(rng, values) if rng.random() < 0.7 else values, classes)


def dimensions(rng: Generator) -> Labelled:
    """A few lengths of each object, and what is computed from them: areas, ratios. There may be one class."""
    k = int(rng.choice([1, 2, 3, 4, 5, 7], p=[0.15, 0.3, 0.25, 0.1, 0.1, 0.1]))
    hidden = log_integer(rng, 2, 6)
    n_rows = max(50 * k, log_integer(rng, 150, 3000))
    if k == 1:
        latent, classes = rng.normal(size=(n_rows, hidden)), np.zeros(n_rows, np.int64)
    else:
        latent, classes, _ = hidden_classes(rng, n_rows, k, hidden, log_uniform(rng, 2.6, 5.5))
    # Every length grows with the first quantity, which is the object's size.
    loadings = rng.normal(size=(hidden, hidden + 1)) * rng.uniform(0.2, 0.8)
    loadings[0] = rng.uniform(0.5, 1.5, hidden + 1)
    lengths = common.standardised(latent @ loadings) * log_uniform(rng, 0.04, 0.25)
    powers = rng.choice([-1, 0, 0.5, 1], (hidden + 1, log_integer(rng, 2, 18)), p=[0.15, 0.35, 0.2, 0.3])
    powers[rng.integers(hidden + 1, size=powers.shape[1]), np.arange(powers.shape[1])] = 1
    values = common.standardised(np.exp(np.hstack([lengths, lengths @ powers])))
    values += (
        rng.normal(size=values.shape) * log_uniform(rng, 0.01, 0.2) * rng.lognormal(0, 0.8, values.shape[1])
    )
    if rng.random() < 0.5:
        values = np.hstack([values, common.useless_columns(rng, len(values), log_integer(rng, 1, 2))])
    return Labelled(common.in_mixed_units(rng, values), classes)


def patterns(rng: Generator) -> Labelled:
    """Wide tables such as pixels, spectra and embeddings: each class is a curved sheet in many columns."""
    k = log_integer(rng, 3, 40 if rng.random() < 0.3 else 12)
    hidden, width = log_integer(rng, 8, 30), log_integer(rng, 30, 300)
    n_rows = min(2500, k * log_integer(rng, 10, 300))
    means = _class_means(rng, k, hidden, log_uniform(rng, 2.8, 7))
    shared = rng.normal(size=(3, hidden)) * rng.uniform(0, 0.5)
    parts = []
    for mean, size in zip(means, common.class_sizes(rng, n_rows, k), strict=True):
        freedoms = rng.integers(2, 7)
        pose = rng.normal(size=(size, freedoms)) * np.arange(1, freedoms + 1) ** -0.4
        styles = rng.normal(size=(rng.integers(1, 5), freedoms)) * rng.uniform(0, 1.2)
        pose += styles[rng.integers(len(styles), size=size)]
        waves = np.sin(pose @ rng.normal(size=(freedoms, hidden)) * 0.6 + rng.uniform(0, 6.3, hidden))
        sheet = waves @ common.rotation(rng, hidden) * rng.uniform(0.8, 1.4) * np.sqrt(20 / hidden)
        parts.append(mean + sheet - sheet.mean(axis=0) + rng.normal(size=(size, 3)) @ shared)
    latent, classes, _ = common.stack(parts)
    values = common.standardised(latent @ rng.normal(size=(hidden, width)))
    values += rng.normal(size=values.shape) * log_uniform(rng, 0.15, 1)
    if rng.random() < 0.6:  # saturating cells, some of them nearly always dark
        values = np.round(np.clip(values + rng.normal(-0.2, 1.3, width), 0, 1.6) * rng.choice([10, 160]))
    return Labelled(values, classes)
