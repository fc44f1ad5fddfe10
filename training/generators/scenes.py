"""Clusters with shapes: random scenes of figures, and motifs in which figures wind around each other."""

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from autok.numeric.arrays import Floats
from training.generators import common
from training.generators.common import Labelled, log_integer, log_uniform
from training.generators.figures import Figure, arc, fill, line_figure, solid_figure, stroke


def _spacing(points: Floats) -> float:
    """The longer distances from a point to its third neighbour: a gap narrower than this cannot be seen."""
    return float(np.quantile(KDTree(points).query(points, 4)[0][:, 3], 0.8))


def _sizes(rng: Generator, figures: list[Figure], n_rows: int) -> list[int]:
    """Rows for each figure, anywhere between equal density and equal counts."""
    masses = np.array([figure.area + 0.05 * figure.length for figure in figures]) ** rng.choice(
        [0, 0.5, 1, 1]
    )
    masses *= np.exp(rng.normal(size=len(figures)) * rng.choice([0, 0.3, 0.7]))
    shares = masses / masses.sum()
    return [max(60 if f.length else 15, int(n_rows * s)) for f, s in zip(figures, shares, strict=True)]


def _arrange(rng: Generator, parts: list[Floats], gap: float) -> list[Floats]:
    """Drop each part as near the middle as `gap` point spacings allow, which also nests it in hollows."""
    placed, spacings = [parts[0]], [_spacing(parts[0])]
    for part in parts[1:]:
        others = np.vstack(placed)
        tree, own = KDTree(others), _spacing(part)
        needed = gap * (own + np.repeat(spacings, [len(p) for p in placed])) / 2
        reach = 0.05
        while True:
            moved = part + rng.normal(size=2) * reach
            distances, nearest = tree.query(moved[:150])
            if np.mean(distances < needed[nearest]) < 0.01:
                break
            reach += 0.02
        placed.append(moved)
        spacings.append(own)
    return placed


def _with_bridges(rng: Generator, data: Labelled) -> Labelled:
    """Thin trails of noise from one place to another."""
    ends = data.values[rng.choice(len(data.values), (rng.integers(1, 4), 2))]
    steps = rng.random((len(data.values) // rng.integers(50, 150), 1))
    bridges = np.vstack([start + steps * (end - start) for start, end in ends])
    bridges += rng.normal(size=bridges.shape) * data.values.std() * 0.01
    return Labelled(np.vstack([data.values, bridges]), np.append(data.classes, np.full(len(bridges), -1)))


def _finish(rng: Generator, data: Labelled) -> Labelled:
    """Add what scenes come with: bridges, background noise, more columns, other units."""
    if len(data.values) > 500 and rng.random() < 0.15:
        data = _with_bridges(rng, data)
    if rng.random() < 0.27:
        data = common.with_noise_rows(rng, data, log_uniform(rng, 0.01, 0.25), rng.uniform(0, 0.12))
    values = data.values
    if values.shape[1] == 2 and rng.random() < 0.1:
        depth = rng.normal(size=len(values)) * _spacing(values) * rng.uniform(0.3, 1.5)
        values = np.column_stack([values, depth + rng.uniform(0, 0.3) * values[:, 0] ** 2])
    if rng.random() < 0.04:
        thin = rng.normal(size=(len(values), log_integer(rng, 2, 20))) * _spacing(values) * 0.4
        values = np.hstack([values, thin]) @ common.rotation(rng, values.shape[1] + thin.shape[1])
    if rng.random() < 0.4:
        values = values @ common.rotation(rng, values.shape[1])
    if rng.random() < 0.05:
        values = np.hstack([values, common.useless_columns(rng, len(values), log_integer(rng, 1, 6))])
    if rng.random() < 0.04:
        values = common.with_coded_columns(rng, values)
    return Labelled(common.in_mixed_units(rng, values) if rng.random() < 0.15 else values, data.classes)


def scene(rng: Generator) -> Labelled:
    k = log_integer(rng, 2, 11)
    n_rows = min(9000, k * log_integer(rng, 45, 1100 if rng.random() < 0.6 else 250))
    line_share, half_width = rng.choice([0, 0.35, 0.7, 1]), log_uniform(rng, 0.015, 0.2)
    figures = [
        line_figure(rng, half_width * rng.uniform(0.7, 1.3)).scaled(rng.uniform(0.5, 1.3))
        if rng.random() < line_share
        else solid_figure(rng).scaled(log_uniform(rng, 0.15, 0.8))
        for _ in range(k)
    ]
    figures.sort(key=lambda figure: -figure.pool.var(axis=0).sum())
    evenly, upright = rng.random(2) < [0.25, 0.4]
    parts = [
        fill(figure, size, evenly) @ (np.eye(2)[rng.permutation(2)] if upright else common.rotation(rng, 2))
        for figure, size in zip(figures, _sizes(rng, figures, n_rows), strict=True)
    ]
    # Solid figures may touch, as their outlines still tell them apart.
    gap = log_uniform(rng, 1.3, 6) if line_share else log_uniform(rng, 0.7, 3)
    return _finish(rng, common.stack(_arrange(rng, parts, gap)))


def crowded_scene(rng: Generator) -> Labelled:
    """Thick figures of one density, close together in background noise."""
    k, half_width = log_integer(rng, 3, 10), rng.uniform(0.1, 0.25)
    figures = [
        line_figure(rng, half_width * rng.uniform(0.6, 1.3))
        if rng.random() < 0.5
        else solid_figure(rng, soft=False).scaled(rng.uniform(0.25, 0.9))
        for _ in range(k)
    ]
    figures.sort(key=lambda figure: -figure.area)
    density = log_integer(rng, 1200, 8000) / sum(figure.area for figure in figures)
    parts = [fill(f, 20 + int(density * f.area), evenly=False) @ common.rotation(rng, 2) for f in figures]
    data = common.stack(_arrange(rng, parts, rng.uniform(1.5, 4.5)))
    return common.with_noise_rows(rng, _with_bridges(rng, data), rng.uniform(0.05, 0.25), 0.03)


def _motif_paths(rng: Generator) -> tuple[list[Floats], float]:
    """Paths that keep a steady distance from each other, and that distance."""
    k = int(rng.choice([2, 2, 2, 3, 3, 4, 5]))
    steps = np.linspace(-1, 1, 200)
    match rng.choice(6, p=[0.27, 0.2, 0.18, 0.2, 0.07, 0.08]):
        case 0:  # rings
            first, squash = rng.choice([0.01, rng.uniform(0.4, 2)]), rng.choice([1, 1, rng.uniform(0.6, 1)])
            return [arc(0, 2 * np.pi, first + ring) * [1, squash] for ring in range(k)], squash
        case 1:  # spiral arms
            k, turns, start = min(k, 4), rng.uniform(0.6, 2.4), rng.uniform(0.5, 1.2)
            radii = start + np.linspace(0, turns * k, 200)
            return [arc(2 * np.pi * arm / k, 2 * np.pi * (arm / k + turns), radii) for arm in range(k)], 1.0
        case 2:  # moons
            lift = rng.uniform(0.2, 0.65)
            return [arc(0, np.pi), np.array([1, lift]) - arc(0, np.pi)], 1 - lift
        case 3:  # stripes, straight or waved
            wave = rng.choice([0, rng.uniform(0.3, 1.2)]) * np.sin(steps * rng.uniform(1.5, 5))
            length = rng.uniform(2, 6)
            return [np.column_stack([steps * length, wave + row]) for row in range(k)], 0.8
        case 4:  # a chain
            ring = np.column_stack([arc(0, 2 * np.pi), np.zeros(200)])
            return [ring[:, [0, 1 + link % 2, 2 - link % 2]] + [1.3 * link, 0, 0] for link in range(k)], 0.6
        case _:  # helices
            turns = rng.uniform(0.7, 2)
            coils = [arc(2 * np.pi * arm / k, 2 * np.pi * (arm / k + turns)) for arm in range(k)]
            return [np.column_stack([coil, steps * turns * k / 2]) for coil in coils], 0.8


def _shells(rng: Generator) -> Labelled:
    """A core inside one or two spheres, or a dense spot inside a thin cloud."""
    width, size = int(rng.choice([2, 3, 3])), log_integer(rng, 120, 1500)
    parts = [rng.normal(size=(int(size * log_uniform(rng, 0.3, 1.2)), width)) * rng.uniform(0.05, 0.18)]
    thickness = rng.uniform(0.02, 0.4)
    for radius in range(1, rng.choice([2, 2, 3])):
        rays = rng.normal(size=(size * radius, width))
        radii = radius * 1.2 + rng.uniform(-1, 1, (len(rays), 1)) * thickness
        parts.append(rays / np.linalg.norm(rays, axis=1, keepdims=True) * radii)
    return common.stack(parts)


def _crossing_lines(rng: Generator) -> Labelled:
    k, size = rng.integers(2, 6), log_integer(rng, 80, 500)
    thickness, apart = log_uniform(rng, 0.02, 0.15), rng.uniform(0.3, 1.6)
    along = rng.normal(size=(k, size)) if rng.random() < 0.6 else rng.uniform(-1.7, 1.7, (k, size))
    clouds = [
        np.column_stack([a, rng.normal(size=size) * thickness]) @ common.rotation(rng, 2) for a in along
    ]
    return common.stack([cloud + rng.normal(size=2) * apart for cloud in clouds])


def _islands(rng: Generator) -> Labelled:
    """Dense figures in a sparse field, which is a cluster too."""
    sea = fill(solid_figure(rng, soft=False), log_integer(rng, 80, 900), evenly=rng.random() < 0.4)
    islands: list[Floats] = []
    for _ in range(log_integer(rng, 1, 4)):
        figure = solid_figure(rng).scaled(rng.uniform(0.25, 0.5) * sea.std(axis=0).min())
        island = fill(figure, int(len(sea) * rng.uniform(0.4, 1.5)), evenly=False) + 0.7 * rng.choice(sea)
        if all(KDTree(other).query(island)[0].min() > _spacing(sea) / 2 for other in islands):
            islands.append(island)
    ashore = KDTree(np.vstack(islands)).query(sea)[0] < _spacing(sea) * rng.uniform(0.2, 0.8)
    return common.stack([sea[~ashore], *islands])


def _necklace(rng: Generator) -> Labelled:
    """Discs or diamonds in a row, of which neighbours touch or hang together by a neck."""
    power, evenly, density = rng.choice([1, 2, 2]), rng.random() < 0.5, log_uniform(rng, 40, 300)
    parts, edge = [], 0.0
    for _ in range(log_integer(rng, 2, 6)):
        radius, square = rng.choice([1, rng.uniform(0.5, 1.3)]), rng.uniform(-1, 1, (4000, 2))
        pool = square[np.linalg.norm(square, power, axis=1) < 1]
        gap = rng.choice([0, rng.uniform(0, 0.4), rng.uniform(0.5, 2)])
        neck = np.column_stack([rng.uniform(-gap, 0, 4 * (gap < 0.4)), np.zeros(4 * (gap < 0.4))])
        body = fill(Figure(pool, 0), int(3 * density * radius**2), evenly) * radius + [radius, 0]
        parts.append(np.vstack([body, neck]) + np.array([edge + gap, 0]))
        edge += gap + 2 * radius
    return common.stack(parts)


def motif(rng: Generator) -> Labelled:
    if rng.random() < 0.32:
        return _finish(rng, (_shells, _crossing_lines, _islands, _necklace)[rng.integers(4)](rng))
    paths, distance = _motif_paths(rng)
    soft, evenly = rng.random(2) < [0.6, 0.35]
    half_width = distance * rng.choice(
        [log_uniform(rng, 0.02, 0.3), rng.uniform(0.15, 0.48 if soft else 0.4)]
    )
    figures = [stroke(rng, path, half_width, soft) for path in paths]
    # Enough rows that no gap along a path is as wide as the one between paths.
    density = log_uniform(rng, 0.7, 5) * (4 if evenly else 9) / max(distance - 2 * half_width, distance / 4)
    lengths = np.array([figure.length for figure in figures])
    if rng.random() < 0.5:
        lengths[:] = lengths.max()
    parts = [
        fill(f, max(50, int(density * length)), evenly) for f, length in zip(figures, lengths, strict=True)
    ]
    return _finish(rng, common.stack(parts))
