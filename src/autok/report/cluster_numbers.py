"""The clusters' numbers on the scatter, placed so that none covers another."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from autok.numeric.arrays import Floats, Ints
from autok.report.palette import INK, PAPER, mark

NUMBERED_CLUSTERS = 60  # more numbers would cover the dots
_DIAMETER, _PER_DIGIT = 18, 2  # points: of the disc that holds a number
_CLEARANCE = 3  # points between two discs, which their rims fill
_GRID = 4  # points between the places tried for a number that has no room on its cluster


def number_clusters(axes: Axes, x: Floats, y: Floats, labels: Ints) -> None:
    """A number that had to move aside has a line to its cluster."""
    clusters = np.unique(labels[labels >= 0])[:NUMBERED_CLUSTERS].tolist()
    if len(clusters) < 2:
        return
    dots = axes.transData.transform(np.column_stack([x, y]))
    own = [_by_distance(each, np.median(each, axis=0)) for each in (dots[labels == c] for c in clusters)]
    diameter = _DIAMETER + _PER_DIGIT * len(str(clusters[-1]))
    left, bottom, right, top = axes.bbox.padded(-diameter / 2).extents
    grid = np.mgrid[left:right:_GRID, bottom:top:_GRID].reshape(2, -1).T
    places = _places(own, grid, diameter + _CLEARANCE)
    to_data = axes.transData.inverted().transform
    for cluster, place, candidates in zip(clusters, places, own, strict=True):
        colour, (across, up) = mark(cluster).colour, to_data(place)
        # Added as artists, which leave the axes' limits as they are.
        if not (candidates == place).all(axis=1).any():
            axes.add_artist(Line2D(*to_data([place, candidates[0]]).T, color=colour, lw=1.2, zorder=3))
        disc = Line2D([across], [up], marker="o", ms=diameter, mfc=PAPER, mec=colour, mew=2, zorder=4)
        axes.add_artist(disc).set_clip_on(False)
        axes.text(across, up, str(cluster), ha="center", va="center_baseline", color=INK, zorder=4)


def _places(own: list[Floats], grid: Floats, apart: float) -> Floats:
    """The free dot nearest each cluster's middle, so that a ring's number is on it; or a place nearby."""
    places = np.full((len(own), 2), np.inf)
    for cluster, dots in enumerate(own):
        free = dots[np.linalg.norm(dots[:, None] - places, axis=2).min(axis=1) >= apart]
        if len(free):
            places[cluster] = free[0]
            grid = grid[np.linalg.norm(grid - free[0], axis=1) >= apart]
    for cluster in np.flatnonzero(np.isinf(places[:, 0])).tolist():
        places[cluster] = _by_distance(grid, own[cluster][0])[0]
        grid = grid[np.linalg.norm(grid - places[cluster], axis=1) >= apart]
    return places


def _by_distance(points: Floats, target: Floats) -> Floats:
    return points[np.argsort(np.linalg.norm(points - target, axis=1), kind="stable")]
