"""The charts that back a result up: scores over K, silhouettes and convergence."""

from collections.abc import Mapping

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from autok.profile.wording import tick_labels
from autok.report.canvas import draw
from autok.report.palette import ACCENT, INK, PAPER, mark
from autok.result import Result

_DOTTED_UP_TO = 60  # more dots than this run together
_NUMBERED_SHARE = 0.06  # a thinner band has no room for its number
_THINNEST_BAND = 0.02  # a thinner one could not be seen


def curve_over_k(name: str, title: str, by_k: Mapping[int, float], chosen: int) -> Markup:
    ks = sorted(by_k)

    def paint(axes: Axes) -> None:
        marker = "o" if len(ks) <= _DOTTED_UP_TO else ""
        axes.plot(ks, [by_k[k] for k in ks], marker=marker, color=ACCENT, lw=1.8, ms=4)
        axes.axvline(chosen, color=INK, lw=1, ls=(0, (3, 3)))
        if chosen in by_k:
            axes.plot(chosen, by_k[chosen], "o", ms=10, mfc=PAPER, mec=ACCENT, mew=2.4)
        axes.margins(0.04, 0.08)
        label_axes(axes)

    return draw(name, f"{title} for K from {ks[0]} to {ks[-1]}; {chosen} was chosen", paint)


def convergence_chart(result: Result) -> Markup:
    history = result.history
    spent = [step.fe_count for step in history] + [max(result.fe_count, history[-1].fe_count)]
    scores = [step.score for step in history] + [history[-1].score]

    def paint(axes: Axes) -> None:
        axes.plot(spent, scores, color=ACCENT, lw=1.8, drawstyle="steps-post")
        axes.plot(spent[-2], scores[-2], "o", ms=10, mfc=PAPER, mec=ACCENT, mew=2.4)
        axes.margins(0.04, 0.08)
        label_axes(axes)

    return draw("convergence", f"The best score over {spent[-1]:,} evaluations", paint)


def silhouette_chart(result: Result, silhouettes: list[list[float]]) -> Markup:
    """A band for each cluster, as tall as its share of the rows."""
    shares = np.array(result.sizes) / sum(result.sizes)
    shares = np.maximum(shares, min(_THINNEST_BAND, 1 / result.k))
    tops, numbers = np.cumsum(shares) - shares, [each.cluster for each in result.clusters]

    def paint(axes: Axes) -> None:
        for cluster, rising in enumerate(silhouettes):
            heights = tops[cluster] + np.linspace(0, 0.92, len(rising) + 1) * shares[cluster]
            outline = [0, *rising[::-1], rising[0], 0], [heights[0], *heights, heights[-1]]
            axes.fill(*outline, color=mark(numbers[cluster]).colour, lw=0)
        axes.axvline(result.silhouette or 0, color=INK, lw=1, ls=(0, (3, 3)))
        axes.set(
            xlim=(min(-0.1, min(rising[0] for rising in silhouettes) - 0.02), 1), ylim=(shares.sum(), -0.02)
        )
        numbered = np.flatnonzero(shares >= _NUMBERED_SHARE * shares.sum())
        label_axes(axes, whole_x=False)
        axes.set_yticks((tops + 0.46 * shares)[numbered], [str(numbers[cluster]) for cluster in numbered])
        axes.grid(visible=False, axis="y")

    return draw("silhouette", f"Silhouettes by cluster; the mean is {result.silhouette:.2f}", paint)


def label_axes(axes: Axes, *, whole_x: bool = True) -> None:
    """A few round ticks with short labels, in place of matplotlib's offsets and exponents."""
    for axis, whole, most in ((axes.xaxis, whole_x, 8), (axes.yaxis, False, 5)):
        low, high = sorted(axis.get_view_interval())
        locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole, min_n_ticks=1)
        ticks = [float(tick) for tick in locator.tick_values(low, high) if low <= tick <= high]
        axis.set_ticks(ticks, tick_labels(ticks))
