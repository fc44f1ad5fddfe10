"""The space of segments: what several columns have in common, rather than what one or two of them say."""

import numpy as np

from autok.numeric.arrays import Floats, Ints
from autok.preprocess.projection import MOST_COORDINATES, on_shared_variance
from autok.preprocess.scaling import Space

_FEWEST_COLUMNS = 3  # a relation between two needs a third to back it
_MOST_COORDINATES = 256  # the work grows with their square, and among so many no pair can rule
_WIDEST_STEP = 3**0.5  # from no to yes; the two halves of a standardised rank lie this far apart
_OWN_SHARE = 0.02  # in correlation; what a column shares with no other still counts this much


def on_common_factors(space: Space, cells: Floats, columns: Ints, seed: int) -> Space:
    """`space` on its principal factors, each stretched by the fourth root of the variance that is shared.

    `columns` gives each coordinate's column. k-means gladly splits on a yes/no column, or on two that state
    one fact, such as age and year of birth. So a pair counts no more than a third column backs it, and a
    column no more than its strongest pair.
    """
    used = np.flatnonzero(space.factor)
    names, owners = np.unique(columns[used], return_inverse=True)
    if len(names) < _FEWEST_COLUMNS or len(used) > _MOST_COORDINATES:
        return on_shared_variance(space, cells, seed, fewest=len(columns))
    points = space.transform(cells)[:, used]
    members = np.eye(len(names))[owners]
    weights = _flag_weights(points, members)[owners]
    covariances = points.T @ points / len(points) * np.outer(weights, weights)
    strengths = np.sqrt(members.T @ covariances**2 @ members)
    shares = _backed(strengths) / (strengths + 1e-12)
    variances, axes = np.linalg.eigh(covariances * shares[np.ix_(owners, owners)])
    chance = 2 * np.sqrt(len(names) / len(points))  # about the most that unrelated columns seem to share
    factors = (axes * ((variances - chance).clip(0) + _OWN_SHARE) ** 0.25)[:, ::-1][:, :MOST_COORDINATES]
    projection = np.zeros((len(columns), factors.shape[1]))
    projection[used] = weights[:, None] * factors
    return space.model_copy(update={"projection": projection})


def _flag_weights(points: Floats, members: Floats) -> Floats:
    """For each column, 1 unless it has two values that lie too far apart, as they do where one is rare."""
    low, high = points.min(axis=0), points.max(axis=0)
    is_graded = ((points > low) & (points < high)).any(axis=0) @ members > 0
    is_flag = ~is_graded & ((high > low) @ members <= 2)
    steps = np.sqrt((high - low) ** 2 @ members)
    return np.where(is_flag, _WIDEST_STEP / steps.clip(_WIDEST_STEP), 1)


def _backed(strengths: Floats) -> Floats:
    """Each pair's strength, cut to the second strongest that either of its columns has with another."""
    pairs = strengths - np.diag(strengths.diagonal())
    second = np.sort(pairs, axis=1)[:, -2]
    pairs = np.minimum(pairs, np.maximum(second, second[:, None]))
    return np.asarray(pairs + np.diag(pairs.max(axis=1)))
