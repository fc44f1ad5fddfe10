"""The charts of a comparison: every run of every method."""

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from autok.comparison import Comparison
from autok.report.canvas import draw
from autok.report.curves import label_axes
from autok.report.palette import INK, mark

_DOTS_A_METHOD = 100  # more only overlap; the mean is still of all runs


def runs_chart(comparison: Comparison, field: str, target: float | None) -> Markup:
    """A strip for each method, with a dot at the `field` of each run and a stroke at their mean."""
    methods = [summary.method for summary in comparison.methods]

    def paint(axes: Axes) -> None:
        whole = True
        for place, method in enumerate(methods):
            figures = [getattr(run, field) for run in comparison.runs if run.method == method]
            values = [figure for figure in figures if figure is not None]
            if values:
                whole &= isinstance(values[0], int)
                dots = values[:_DOTS_A_METHOD]
                heights = place + np.linspace(-0.25, 0.25, len(dots) + 2)[1:-1]
                axes.plot(dots, heights, mark(place).marker, color=mark(place).colour, ms=6, mew=0, alpha=0.7)
                axes.plot([np.mean(values)] * 2, [place - 0.32, place + 0.32], color=INK, lw=1.8)
        if target is not None:
            axes.axvline(target, color=INK, lw=1, ls=(0, (3, 3)))
        axes.set_ylim(len(methods) - 0.5, -0.5)
        label_axes(axes, whole_x=whole)
        axes.set_yticks(range(len(methods)), methods)
        axes.grid(visible=False, axis="y")

    alt = "Every run of every method; the table above gives their means"
    return draw(field, alt, paint, size=(420, 60 + 38 * len(methods)))
