"""Flat figures, each about a unit across, and ways to fill them with points."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicSpline
from scipy.spatial import KDTree

from autok.numeric.arrays import Floats
from training.generators.common import log_uniform

_POOL = 2500


class Figure(NamedTuple):
    """A pool of points drawn from a figure, in random order, with its area and its length if it is a line."""

    pool: Floats
    area: float
    length: float = 0.0

    def scaled(self, factor: float) -> "Figure":
        return Figure(self.pool * factor, self.area * factor**2, self.length * factor)


def stroke(rng: Generator, path: Floats, half_width: float, soft: bool) -> Figure:
    """The band around a polyline in two or three columns, with a sharp or a Gaussian edge."""
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1)))
    # Some lines thin out towards one end.
    places = rng.random(_POOL) ** (rng.uniform(1, 1.5) if rng.random() < 0.25 else 1) * along[-1]
    spine = np.column_stack([np.interp(places, along, column) for column in path.T])
    offsets = rng.normal(size=spine.shape) / 1.7 if soft else rng.uniform(-1, 1, spine.shape)
    return Figure(spine + offsets * half_width, 2 * half_width * along[-1], along[-1])


def arc(start: float, end: float, radius: float | Floats = 1.0) -> Floats:
    angles = np.linspace(start, end, 200)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def _path(rng: Generator) -> Floats:
    steps = np.linspace(-1, 1, 200)
    match rng.integers(8):
        case 0:
            return arc(0, 2 * np.pi) * [1, rng.choice([1, rng.uniform(0.4, 1)])]
        case 1:
            return arc(0, rng.uniform(0.6, 1.7) * np.pi)
        case 2:
            return np.array([[-1.0, 0], [1, 0]])
        case 3:
            return np.column_stack([steps, rng.uniform(0.2, 0.8) * np.sin(steps * rng.uniform(2, 7))])
        case 4:  # an L, a U or a frame
            corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
            return corners[: rng.integers(3, 6)] * np.array([1, rng.uniform(0.4, 1)])
        case 5:  # a zigzag
            turns = np.arange(rng.integers(3, 7))
            return np.column_stack([np.linspace(-1, 1, len(turns)), (turns % 2 - 0.5) * rng.uniform(0.6, 2)])
        case 6:  # a T, an E or a comb
            height = rng.uniform(0.5, 1.3)
            teeth = [[[x, 0], [x, height], [x, 0]] for x in np.linspace(-1, 1, rng.integers(3, 5))]
            return np.concatenate(teeth) - [0, height / 2]
        case _:
            knots = np.cumsum(rng.normal(size=(rng.integers(3, 7), 2)), axis=0)
            curve = CubicSpline(np.linspace(-1, 1, len(knots)), knots)(steps)
            return np.asarray((curve - curve.mean(axis=0)) / np.ptp(curve, axis=0).max() * 2)


def line_figure(rng: Generator, half_width: float) -> Figure:
    return stroke(rng, _path(rng), half_width, soft=rng.random() < 0.45)


def solid_figure(rng: Generator, soft: bool = True) -> Figure:
    """A disc, a box, a triangle or, if `soft` edges may be, a Gaussian spot; round or stretched."""
    stretch = rng.choice([1, log_uniform(rng, 0.2, 1)])
    square = rng.uniform(-1, 1, (2 * _POOL, 2))
    match rng.choice(4, p=[0.35, 0.35, 0.22, 0.08] if soft else [0, 0.5, 0.4, 0.1]):
        case 0:
            pool, area = rng.normal(size=(_POOL, 2)) * 0.42, 2.2
        case 1:
            pool, area = square[np.linalg.norm(square, axis=1) < 1], np.pi
        case 2:
            pool, area = square, 4.0
        case _:
            pool, area = square[2 * np.abs(square[:, 0]) < 1 - square[:, 1]], 2.0
    return Figure(pool[:_POOL] * [1, stretch], area * stretch)


def fill(figure: Figure, size: int, evenly: bool) -> Floats:
    """`size` points of a figure: at random, or evenly spread as when someone draws them."""
    if not evenly or size > _POOL // 2:
        return figure.pool[:size]
    points = figure.pool[: 5 * size]
    while len(points) > size:
        gaps, nearest = KDTree(points).query(points, 2)
        crowded = np.flatnonzero(nearest[:, 1] > np.arange(len(points)))
        crowded = crowded[np.argsort(gaps[crowded, 1])][: min(len(points) - size, 1 + len(points) // 5)]
        points = np.delete(points, crowded, axis=0)
    return points
