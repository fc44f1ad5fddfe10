"""Means and spreads of longitudes, whose ends meet."""

import numpy as np

from autok.core.labelling import Labelling
from autok.numeric.arrays import Floats, Ints
from autok.profile.columns import wrapped
from autok.profile.moments import ClusterMoments, measure_moments

N_TERMS = 4  # the columns of `terms`


def find_bearings(labelling: Labelling) -> Floats:
    """For each place: every cluster's mean longitude, then that of all. Offsets are summed about them."""
    features = labelling.problem.features
    bearings = np.empty((len(features.layout.sphere), labelling.k + 1))
    for own, (_, column) in zip(bearings, features.layout.sphere, strict=True):
        vectors = _unit_vectors(features.values[:, column])
        circle = measure_moments(vectors, labelling.labels, labelling.weights, labelling.k)
        stated = circle.weights * (labelling.shares / labelling.cluster_weights)[:, None]
        sums = stated * np.nan_to_num(circle.means)
        own[:] = np.nan_to_num(direction(np.vstack([circle.means, sums.sum(axis=0)]))[:, 0])
    return bearings


def terms(degrees: Floats, labels: Ints, bearings: Floats) -> Floats:
    """For each row: its unit vector, and the shorter way round to its cluster's bearing and to all's."""
    offsets = [wrapped(degrees - about) for about in (bearings[labels], bearings[-1])]
    return np.column_stack([_unit_vectors(degrees), *offsets])


def direction(vectors: Floats, start: float = -180.0) -> Floats:
    angles = np.degrees(np.arctan2(vectors[..., 1:], vectors[..., :1]))
    return wrapped(np.where(vectors.any(axis=-1, keepdims=True), angles, np.nan), start)


def mean_squares(offsets: ClusterMoments, bearings: Floats, means: Floats) -> Floats:
    """Of the way round to `means`, which lie close to the `bearings` that the `offsets` are from."""
    squares: Floats = (offsets.means - wrapped(means - bearings)) ** 2 + offsets.spreads**2
    return squares.round(18)  # what is left of a round trip by sines


def _unit_vectors(degrees: Floats) -> Floats:
    radians = np.radians(degrees)
    return np.column_stack([np.cos(radians), np.sin(radians)])
