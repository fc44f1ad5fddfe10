"""The report: one page that needs no network and runs no script."""

import json
from bisect import bisect
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autok.comparison import Comparison
from autok.profile import findings, wording
from autok.profile.chart_data import ChartData
from autok.profile.columns import wrapped
from autok.report.columns import column_names, shown_columns
from autok.report.curves import convergence_chart, curve_over_k, silhouette_chart
from autok.report.palette import mark
from autok.report.runs import runs_chart
from autok.report.scatter import scatter_chart
from autok.report.stylesheet import CONTENT_SECURITY_POLICY, STYLESHEET
from autok.report.topic_map import topic_map
from autok.result import Result, SeparatingColumn

__all__ = ["CONTENT_SECURITY_POLICY", "render_comparison", "render_embedded", "render_report"]

_SHOWN_CLUSTERS = 60  # in tables and charts, which more would make unreadable; a list then has them all
_FEW_TOPICS = 8  # a flat picture of the rows can show so many apart; more get a map, and a search
_SHADES = (0.2, 0.5, 0.9, 1.5)  # standard deviations from the overall mean


class Chart(NamedTuple):
    title: str
    caption: str
    x_label: str
    svg: Markup


def render_report(result: Result, chart_data: ChartData) -> str:
    """Safe to call from several threads."""
    topics, outliers = chart_data.topics, [outlier.row for outlier in result.outliers.rows]
    is_long = result.k > (_FEW_TOPICS if topics else _SHOWN_CLUSTERS)
    tiles = topic_map(result, topics) if topics and is_long else None
    return _render(
        "report.html",
        result=result,
        chart_data=chart_data,
        clusters=result.clusters[:_SHOWN_CLUSTERS],
        columns=shown_columns(result),
        names=column_names(result),
        is_long=is_long,
        map=tiles,
        scatter=None if tiles else scatter_chart(chart_data, outliers),
        moves=[move for move in result.changes.moves if move.previous != move.cluster]
        if result.changes
        else [],
        evidence=_evidence(result, chart_data),
    )


def render_embedded(result: Result, chart_data: ChartData) -> str:
    """The report in a frame, for a notebook: neither's styles reach the other."""
    frame = Markup(
        '<iframe title="Clustering report" sandbox srcdoc="{}" '
        'style="width: 100%; height: 760px; border: 0; border-radius: 8px; resize: vertical"></iframe>'
    )
    return str(frame.format(render_report(result, chart_data)))


def render_comparison(comparison: Comparison) -> str:
    caption = "A mark for each run, and a stroke at the mean."
    panels = [
        ("cs", "CS measure", "CS; lower is better", comparison.target_cs),
        ("k", "Clusters found", "K", comparison.target_k),
        ("seconds", "Time", "Seconds", None),
    ]
    if any(method.fe_to_target for method in comparison.methods):
        panels.append(("fe_to_target", "Effort to reach the target", "FEs", None))
    charts = []
    for field, title, x_label, target in panels:
        full = caption if target is None else f"{caption} The target is dashed."
        charts.append(Chart(title, full, x_label, runs_chart(comparison, field, target)))
    return _render("comparison.html", comparison=comparison, charts=charts)


def _evidence(result: Result, chart_data: ChartData) -> list[Chart]:
    charts = []
    name, direction = wording.objective(result.objective, result.method)
    scores = {each.k: each.score for each in result.scores if each.score is not None}
    inertias = {each.k: each.inertia for each in result.scores if each.inertia is not None}
    if len(scores) > 1:
        caption = f"{name}; {direction} is better. The dashed line is the K that was chosen."
        svg = curve_over_k("score", name, scores, result.k)
        charts.append(Chart("Score for each K", caption, "Number of clusters, K", svg))
    if len(inertias) > 1:
        caption = "Summed squared distance to the cluster means. Past a sharp bend, more clusters add little."
        svg = curve_over_k("elbow", "Inertia", inertias, result.k)
        charts.append(Chart("Elbow curve", caption, "Number of clusters, K", svg))
    if chart_data.silhouettes and not (chart_data.topics and result.k > _FEW_TOPICS):
        caption = "Near 1, a row is deep in its cluster; below 0, it is nearer another. The mean is dashed."
        svg = silhouette_chart(result, chart_data.silhouettes[:_SHOWN_CLUSTERS])
        charts.append(Chart("Silhouette plot", caption, "Silhouette", svg))
    if result.history:
        caption = f"{name} of the best candidate so far; {direction} is better."
        charts.append(Chart("Convergence", caption, "Candidates scored", convergence_chart(result)))
    return charts


def _shade(mean: float, column: SeparatingColumn) -> str:
    """The heat map's class for a cluster's `mean`."""
    gap = float(wrapped(np.array(mean - column.mean))) if column.circular else mean - column.mean
    step = bisect(_SHADES, abs(gap) / column.spread) if column.spread else 0
    return f"{'high' if gap > 0 else 'low'}{step}" if step else "level"


def _render(template: str, **context: object) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("autok.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=wording.number, rough=wording.rough, percent=wording.percent)
    environment.filters.update(counted=wording.counted, as_json=partial(json.dumps, ensure_ascii=False))
    environment.filters.update(shortened=lambda text: wording.shortened([text])[0])
    environment.globals.update(mark=mark, shade=_shade, findings=findings)
    environment.globals.update(stylesheet=Markup(STYLESHEET), policy=CONTENT_SECURITY_POLICY)
    return environment
