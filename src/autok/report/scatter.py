"""The picture of the rows, coloured by cluster."""

from collections.abc import Collection

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.ticker import MaxNLocator

from autok.numeric.arrays import Floats, Mask
from autok.profile.chart_data import Axis, ChartData
from autok.profile.columns import wrapped
from autok.profile.wording import exact, tick_labels
from autok.report.canvas import draw
from autok.report.cluster_numbers import number_clusters
from autok.report.palette import INK, mark

_NEAR_POLE = 0.2  # the cosine of a latitude past which a map is stretched no further
_MARGIN = 0.05  # of each axis, so that a ring at the edge is drawn whole


def scatter_chart(chart_data: ChartData, outliers: Collection[int]) -> Markup:
    """`outliers` are row numbers. They are ringed, and held at the edge if they would squash the rest."""
    labels = np.array(chart_data.labels)
    ringed = np.isin(chart_data.rows, list(outliers))
    x, y = _positions(chart_data.x, ringed), _positions(chart_data.y, ringed)

    def paint(axes: Axes) -> None:
        size = float(np.clip(135 / np.sqrt(len(labels)), 4.4, 8))
        for look in dict.fromkeys(map(mark, np.unique(labels).tolist())):
            chosen = np.isin(labels, [c for c in np.unique(labels).tolist() if mark(c) == look])
            area = 0.85 if look.marker in "sD" else 1.05
            axes.plot(x[chosen], y[chosen], look.marker, color=look.colour, ms=size * area, mew=0, alpha=0.75)
        axes.plot(x[ringed], y[ringed], "o", ms=size + 7, mfc="none", mec=INK, mew=1)
        axes.margins(_MARGIN)
        if chart_data.x.kind == "projection":
            axes.set_aspect("equal", adjustable="datalim")
        elif chart_data.x.kind == "longitude":  # a degree east is shorter than a degree north
            axes.set_aspect(1 / max(np.cos(np.radians(np.median(y))), _NEAR_POLE), adjustable="datalim")
        is_map = chart_data.x.kind == "longitude"
        if is_map:
            axes.apply_aspect()  # which widens the view that ticks must cover
        _mark_axis(axes.xaxis, chart_data.x, x)
        _mark_axis(axes.yaxis, chart_data.y, y, limit=90 if is_map else np.inf)

    alt = f"Scatter plot of {len(labels):,} rows, with a colour and a shape for each cluster"
    return draw("scatter", alt, paint, (560, 420), overlay=lambda axes: number_clusters(axes, x, y, labels))


def _positions(axis: Axis, ringed: Mask) -> Floats:
    values = np.array(axis.values)
    if axis.knee:
        values = np.arcsinh(values / axis.knee)
    ordinary = values if ringed.all() else values[~ringed]
    reach = np.ptp(ordinary) / 4 or np.inf
    held: Floats = values.clip(ordinary.min() - reach, ordinary.max() + reach)
    return held


def _mark_axis(drawn: DrawnAxis, axis: Axis, positions: Floats, limit: float = np.inf) -> None:
    """Only a real column has units worth marking."""
    if axis.kind in ("projection", "jitter"):
        drawn.set_ticks([])
        return
    low, high = drawn.get_view_interval()
    if axis.knee:
        even = np.sinh(np.linspace(positions.min(), positions.max(), 6)) * axis.knee
        values = np.unique([float(f"{value:.1g}") for value in even])
        places = np.arcsinh(values / axis.knee)
    else:
        values = places = np.asarray(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high))
    seen = (low <= places) & (places <= high) & (abs(values) <= limit)
    if axis.start is None:
        drawn.set_ticks(places[seen], tick_labels(values[seen].tolist()))
    else:
        drawn.set_ticks(
            places[seen], [exact(round(at, 9)) for at in wrapped(values[seen], axis.start).tolist()]
        )
