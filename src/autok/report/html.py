"""The report: one page that needs no network and runs no script."""

import json
from functools import cache, partial
from math import isclose
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autok.comparison import Comparison
from autok.profile import findings, wording
from autok.profile.chart_data import ChartData
from autok.report import heat_map
from autok.report.cluster_numbers import NUMBERED_CLUSTERS
from autok.report.curves import convergence_chart, curve_over_k, silhouette_chart
from autok.report.palette import mark, themed
from autok.report.runs import runs_chart
from autok.report.scatter import scatter_chart
from autok.report.stylesheet import CONTENT_SECURITY_POLICY, STYLESHEET
from autok.report.topic_map import topic_map
from autok.report.user_text import Names, sentence
from autok.result import Result

__all__ = ["CONTENT_SECURITY_POLICY", "render_comparison", "render_embedded", "render_report"]

_FEW = 8  # clusters that a list beside the scatter can hold; more topics than this get a map instead


class Chart(NamedTuple):
    title: str
    caption: str
    x_label: str
    svg: Markup


def render_report(result: Result, chart_data: ChartData) -> str:
    """Safe to call from several threads."""
    topics, outliers = chart_data.topics, [outlier.row for outlier in result.outliers.rows]
    is_long, clustered = result.k > _FEW, sum(result.sizes)
    tiles = topic_map(result, topics) if topics and is_long else None
    return _render(
        "report.html",
        result=result,
        chart_data=chart_data,
        names=Names(result),
        clustered=clustered,
        is_long=is_long,
        is_weighted=not all(isclose(c.share * clustered, c.size) for c in result.clusters),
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
    if chart_data.silhouettes and not (chart_data.topics and result.k > _FEW):
        caption = "Near 1, a row is deep in its cluster; below 0, it is nearer another. The mean is dashed."
        svg = silhouette_chart(result, chart_data.silhouettes)
        charts.append(Chart("Silhouette plot", caption, "Silhouette", svg))
    if result.history:
        caption = f"{name} of the best candidate so far; {direction} is better."
        charts.append(Chart("Convergence", caption, "Candidates scored", convergence_chart(result)))
    return charts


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
    environment.filters.update(common_decimals=wording.common_decimals, sentence=sentence, themed=themed)
    environment.globals.update(
        mark=mark, heat_map=heat_map, findings=findings, most_numbered=NUMBERED_CLUSTERS
    )
    environment.globals.update(stylesheet=Markup(STYLESHEET), policy=CONTENT_SECURITY_POLICY)
    return environment
