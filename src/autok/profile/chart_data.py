"""What the charts need beyond the result: a flat picture of some rows, and their silhouettes."""

from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from autok.core.labelling import Labelling
from autok.core.numbering import numbered
from autok.numeric.arrays import Floats, Ints
from autok.numeric.pca import principal_axes
from autok.profile.columns import Columns, first_meridian, unwrapped
from autok.profile.profiler import Profiler
from autok.profile.tally import Tally
from autok.profile.topics.ordering import TopicOrder, order_topics

_DOTS = 1500  # more would only overlap, and swell the page
_NOISE_DOTS = 300  # noise must not hide the clusters
_SILHOUETTE_STEPS = 400  # over all clusters
_STEPS_ACROSS = 2**14  # finer than any screen, and few digits in JSON
_LONG_TAIL = 5  # a column whose upper half is this many times as long as its lower gets a log scale
_WITHIN_CLUSTERS = 0.4  # the weight of single rows in the projection, beside the clusters' means
_FOLLOWS = 0.5  # a column less correlated with an axis than this would be a misleading name for it


class Axis(BaseModel):
    """One direction of the picture."""

    kind: Literal["column", "longitude", "projection", "jitter"]
    columns: list[str] = Field(description="The column, or those that a projection follows most closely.")
    trends: dict[str, Literal["rises", "falls"]] = Field(
        default={}, description="What those columns do along a projection. A category does neither."
    )
    knee: float | None = Field(default=None, description="Set for a log scale, which is linear below it.")
    start: float | None = Field(default=None, description="The first longitude; values run on past the last.")
    values: list[float]


class ChartData(BaseModel):
    """Some tens of kilobytes, whatever the size of the data."""

    format_version: Literal[1] = 1
    n_rows: int = Field(description="In the table, usable or not.")
    n_noise: int
    rows: list[int] = Field(description="The number of each dot's row, from 1.")
    labels: list[int]
    x: Axis
    y: Axis
    silhouettes: list[list[float]] = Field(description="For each cluster, evenly spaced ranks, rising.")
    topics: TopicOrder | None = Field(default=None, description="Set for texts and embeddings.")


def make_chart_data(profiler: Profiler, tally: Tally) -> ChartData:
    labelling = profiler.labelling
    rows, topics = _dots(labelling), order_topics(labelling.means) if profiler.has_topics else None
    if topics:  # no column is worth naming
        x, y = (Axis(kind="projection", columns=[], values=_coarse(at)) for at in _project(labelling, rows).T)
    else:
        rows, x, y = _picture(profiler.columns, rows)
    steps = max(3, _SILHOUETTE_STEPS // labelling.k)
    return ChartData(
        n_rows=tally.n_rows,
        n_noise=tally.counts[0],
        rows=(labelling.problem.features.positions_of(rows) + 1).tolist(),
        labels=numbered(labelling.labels[rows], labelling.numbers).tolist(),
        x=x,
        y=y,
        silhouettes=[_spaced(each, steps).round(3).tolist() for each in labelling.silhouettes],
        topics=topics,
    )


def _spaced(items: Floats, most: int) -> Floats:
    return np.interp(np.linspace(0, len(items) - 1, min(most, len(items))), np.arange(len(items)), items)


def _dots(labelling: Labelling) -> Ints:
    """Every row of a small table. Otherwise each cluster, and noise, is thinned alike but keeps a row."""
    keys, labels = labelling.problem.keys, labelling.labels
    if len(labels) <= _DOTS:
        return np.argsort(keys)
    rows = labelling.sample[np.lexsort((keys[labelling.sample], labels[labelling.sample]))]
    firsts = np.flatnonzero(np.diff(labels[rows], prepend=-1))
    rows = rows[np.union1d(firsts, np.arange(_DOTS) * len(rows) // _DOTS)]
    if n_noise := len(labels) - int(labelling.sizes.sum()):
        noise = np.flatnonzero(labels < 0)
        count = min(_NOISE_DOTS, -(-n_noise * _DOTS // len(labels)))
        rows = np.append(rows, noise[np.argpartition(keys[noise], count - 1)[:count]])
    return rows[np.argsort(keys[rows])]


def _picture(columns: Columns, rows: Ints) -> tuple[Ints, Axis, Axis]:
    """The columns themselves where the clustering used one or two numbers; otherwise a projection.

    A row that lacks one of the two has no place among real units, and is left out.
    """
    labelling, used = columns.labelling, np.flatnonzero(columns.used).tolist()
    values = labelling.problem.features.values[rows]
    stated = ~np.isnan(values[:, used]).any(axis=1)
    hides_a_cluster = len(np.unique(labelling.labels[rows[stated]])) < len(np.unique(labelling.labels[rows]))
    if len(used) > 2 or columns.is_category[used].any() or hides_a_cluster:
        for _, longitude in columns.layout.sphere:
            values[:, longitude] = unwrapped(values[:, longitude])
        cells = columns.layout.features(values)
        x, y = (_projected_axis(positions, cells, columns) for positions in _project(labelling, rows).T)
        return rows, x, y
    rows, values = rows[stated], values[stated]
    for latitude, longitude in columns.layout.sphere:
        if latitude in used:
            east, start = unwrapped(values[:, longitude]).tolist(), first_meridian(values[:, longitude])
            x = Axis(kind="longitude", columns=[columns.names[longitude]], start=start, values=east)
            return (
                rows,
                x,
                Axis(kind="column", columns=[columns.names[latitude]], values=values[:, latitude].tolist()),
            )
    axes = [_column_axis(columns.names[column], values[:, column]) for column in used]
    jitter = Axis(kind="jitter", columns=[], values=_coarse(np.random.default_rng(0).random(len(rows))))
    return rows, axes[0], [*axes, jitter][1]


def _column_axis(name: str, values: Floats) -> Axis:
    """A long-tailed amount gets a log scale, or most of its rows would be drawn on one spot."""
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    tailed = high - middle > _LONG_TAIL * (middle - low) > 0 and high > _LONG_TAIL * middle
    knee = np.quantile(values[values > 0], 0.05) if tailed and values.min() >= 0 else None
    return Axis(kind="column", columns=[name], knee=knee, values=values.tolist())


def _project(labelling: Labelling, rows: Ints) -> Floats:
    """Orthogonally onto the plane that best spreads the clusters' means and, with less weight, the rows."""
    points = labelling.points[rows]
    middle = points.mean(axis=0)
    points -= middle
    shares = np.sqrt(labelling.sizes / labelling.sizes.sum())[:, None]
    means, weight = (labelling.means - middle) * shares, _WITHIN_CLUSTERS / np.sqrt(len(rows))
    plane = principal_axes(np.vstack([means, weight * points]), 2)[0]
    flat = np.zeros((len(rows), 2))
    flat[:, : plane.shape[1]] = points @ plane
    return flat


def _projected_axis(positions: Floats, cells: Floats, columns: Columns) -> Axis:
    """Named after the two columns that change most along it, and turned so that the first of them rises."""
    stated = ~np.isnan(cells)
    centred = np.nan_to_num(cells - np.fmin.reduce(cells))
    centred /= np.maximum(centred.max(axis=0), np.finfo(float).tiny)
    centred = (centred - centred.sum(axis=0) / np.maximum(stated.sum(axis=0), 1)) * stated
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred)) * np.linalg.norm(positions)
    correlations = (positions @ centred / np.where(lengths > 0, lengths, 1)).round(4)
    closest = np.argsort(-np.abs(correlations), kind="stable")
    turn = -1 if correlations[closest[0]] < 0 else 1
    strongest: dict[int, float] = {}
    for feature in closest[abs(correlations[closest]) >= _FOLLOWS]:
        strongest.setdefault(columns.layout.columns[feature], turn * correlations[feature])
    followed = list(strongest)[:2]
    return Axis(
        kind="projection",
        columns=[columns.names[column] for column in followed],
        trends={
            columns.names[column]: "rises" if strongest[column] > 0 else "falls"
            for column in followed
            if not columns.is_category[column]
        },
        values=_coarse(turn * positions),
    )


def _coarse(positions: Floats) -> list[float]:
    step = np.ptp(positions) / _STEPS_ACROSS or 1.0
    coarse: list[float] = positions.round(-int(np.floor(np.log10(step)))).tolist()
    return coarse
