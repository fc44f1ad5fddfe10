"""The report as a document: what it says, and that it stands alone."""

import html
import re
from concurrent.futures import ThreadPoolExecutor
from html.parser import HTMLParser

import matplotlib
import numpy as np
import pytest

from autok import compare
from autok.pipeline import cluster
from autok.profile.chart_data import ChartData
from autok.report.html import render_comparison, render_embedded, render_report
from autok.report.palette import mark
from autok.report.scatter import scatter_chart
from autok.result import Alternative, Changes, Move, Result, Rule
from autok.spec import Spec
from autok.tables import as_table
from autok_service.cli.summaries import result_lines
from tests.report.labellings import PLACE, across_the_date_line, around, chart_data_of, labelled
from tests.support import blobs

pytestmark = pytest.mark.filterwarnings("error")


class Document(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [value for key, value in self.attributes if key == name]


def stored(data, **fields):
    """A result and its chart_data after a trip through JSON, as the service keeps them."""
    run = cluster(as_table(data), Spec(**{"method": "kmeans"} | fields))
    chart_data = ChartData.model_validate_json(run.chart_data().model_dump_json())
    return Result.model_validate_json(run.result.model_dump_json(exclude={"labels"})), chart_data


@pytest.fixture(scope="module")
def three_blobs():
    return stored(blobs()[0])


def test_the_answer_comes_first_and_the_evidence_follows(three_blobs):
    result, chart_data = three_blobs
    other = Alternative(k=2, score=0.5, description="The nearest two merged.", spec={"k": 2})
    text = Document(render_report(result.model_copy(update={"alternatives": [other]}), chart_data)).text
    order = ["strong structure", result.explanation, result.clusters[0].description, "What sets them apart"]
    order += ["Cluster profiles", "Score for each K", "Elbow curve", "Silhouette plot", '{"k": 2}']
    places = [text.index(part) for part in order]
    assert places == sorted(places)
    assert "Convergence" not in text


def test_an_evolutionary_run_shows_its_convergence():
    assert (
        "Convergence" in Document(render_report(*stored(blobs()[0], method="tlbo", max_evaluations=300))).text
    )


def test_it_needs_nothing_from_outside_and_runs_nothing(three_blobs):
    source = render_report(*three_blobs)
    page = Document(source)
    identifiers = page.values("id")
    assert len(set(identifiers)) == len(identifiers)
    assert {link.removeprefix("#") for link in page.values("href")} <= {*identifiers, "data:,"}
    assert set(re.findall(r"url\(#?(.*?)\)", source)) <= set(identifiers)
    assert "script" not in page.tags
    assert page.values("src") == page.values("style") == []


def test_names_and_values_stay_text():
    names = ["<script>alert(1)</script>", r"$\frac{$ 价格 {{ 7 * 7 }}"]
    values, labels = around([[0, 0], [9, 9]])
    values[0, 0] = -60
    kinds = np.array(['"><img src=x>', "</td>&amp;"])[labels].tolist()
    rows = [
        {names[0]: x, names[1]: y, "<b>": kind} for (x, y), kind in zip(values.tolist(), kinds, strict=True)
    ]
    page = Document(render_report(*stored(rows, k=2)))
    assert not page.tags & {"script", "img"}
    assert all(text in page.text for text in [*names, *kinds, "<b>", "Most unusual in"])


def test_every_cluster_has_its_own_look_in_a_small_page():
    grid = 12 * np.indices((10, 5)).reshape(2, -1).T
    source = render_report(*stored(around(grid, each=200)[0], k=50))
    assert len({mark(cluster) for cluster in range(-1, 50)}) == 51
    scatter = re.search(r'aria-label="Scatter.*?</svg>', source, re.DOTALL)[0]
    assert all(mark(cluster).colour in scatter for cluster in range(50))
    assert "A sample of" in source
    assert len(source) < 300_000


@pytest.mark.parametrize(
    ("data", "fields", "said"),
    [
        ([[1.0, 2.0]], {}, "One group"),
        (np.ones((30, 3)), {}, "too few different rows"),
        (around([[0] * 5], 300)[0], {"method": "hdbscan"}, "no structure"),
        (blobs()[0][:, :1], {}, "Spread at random"),
        (blobs()[0][:, :2] * 1e200, {}, "e+201"),
        (np.vstack([blobs()[0], np.full(4, np.nan)]), {}, "1 row with no usable value"),
        (np.vstack([blobs()[0], np.full(4, 300)]), {"method": "hdbscan"}, "in no cluster (noise)"),
        (blobs(rows=600)[0], {"k": 200}, "The first 60 of the 200 clusters are numbered"),
        (blobs(columns=500)[0], {"k": 3}, "20 of 500 columns"),
    ],
)
def test_odd_results_are_reported(data, fields, said):
    text = Document(render_report(*stored(data, **fields))).text
    assert said in text
    assert not re.search(r"\b(nan|inf|None)\b", text)


def test_a_result_claims_only_what_was_found(three_blobs):
    result, chart_data = stored(blobs()[0], k=1)
    former = result.model_dump(exclude={"searched"})
    former["explanation"] = "All rows form one cluster: the spec allows no more."
    for asked in (result, Result.model_validate(former)):
        for text in (Document(render_report(asked, chart_data)).text, " ".join(result_lines(asked))):
            assert "no groups looked for" in text
            assert not re.search("no structure|were found", text)

    other = Alternative(k=4, score=0.5, description="Steady segments.", spec={"k": 4})
    plain = result.model_copy(update={"searched": True, "alternatives": [other]})
    text = Document(render_report(plain, chart_data)).text
    assert all(part in text for part in ["No natural groups were found", "all the same", "4 segments"])
    assert "To divide the rows all the same: K = 4" in result_lines(plain)

    weak = three_blobs[0].model_copy(update={"method": "auto", "structure": "weak"})
    assert "segments of a continuum" in Document(render_report(weak, three_blobs[1])).text
    assert "segments of a continuum" in " ".join(result_lines(weak))


def test_many_levels_leave_room_for_the_other_columns():
    values, labels = around([[0, 0], [9, 1], [0, 2]], each=600, spread=2)
    shops = labels * 15 + np.random.default_rng(0).integers(15, size=len(labels))
    rows = [
        {"x": x, "y": y, "shop": f"s{shop}", "till": f"t{shop}", "paid": "yes" if shop < 15 else "no"}
        for (x, y), shop in zip(values.tolist(), shops.tolist(), strict=True)
    ]
    result, chart_data = stored(rows, k=3, columns=list(rows[0]))
    source = render_report(result, chart_data)
    names = re.findall(r'<th scope="row" class="name">(.*?)</th>', source)
    assert sorted(name.partition(":")[0] for name in names) == [
        "paid",
        *["shop"] * 3,
        *["till"] * 3,
        "x",
        "y",
    ]
    assert "paid: yes" in names
    assert not re.search("(shop|till|paid)=", source + " ".join(result_lines(result)))
    typical = result.clusters[0].typical_row
    assert typical.words == {name: rows[typical.row - 1][name] for name in ("shop", "till", "paid")}


def test_a_column_that_a_cluster_lacks_is_shown_as_such():
    values, labels = around([[0, 0, 0], [30, 30, 9], [-30, 30, 0]])
    values[labels == 1, 2] = np.nan
    result, chart_data = stored(values, k=3)
    assert sum(center[2] is None for center in result.centers) == 1
    text = Document(render_report(result, chart_data)).text
    assert text.count("no value") == 2  # in the heat map and in the typical row
    assert not re.search(r"\b(nan|None)\b", text)


def test_long_names_can_be_told_apart():
    question = (
        "How did you like this part of your most recent stay: {} (on a scale that runs from none to all)?"
    )
    topics = ["the room", "the food", "the staff"]
    rows = [
        {question.format(t): x for t, x in zip(topics, row, strict=True)}
        for row in blobs()[0][:, :3].tolist()
    ]
    source = render_report(*stored(rows, k=3)).replace("<wbr>", "")
    names = re.findall(r'<th scope="row" class="name">(.*?)</th>', source)
    assert sorted(name.split("…")[1].split()[0] for name in names) == ["food", "room", "staff"]
    titles = " ".join(re.findall(r'<p class="axis [xy]">.*? direction: (.*?)</p>', source))
    assert titles.count("How did") == sum(map(titles.count, names)) > 1


def test_long_values_can_be_told_apart():
    values, labels = around([[0, 0], [9, 9], [0, 9]])
    towns = ["Leeds", "York", "Hull"]
    shops = [f"The large store beside the station in {town}, open on every day of the week" for town in towns]
    rows = [{"x": x, "y": y, "shop": shops[at]} for (x, y), at in zip(values.tolist(), labels, strict=True)]
    source = render_report(*stored(rows, k=3, columns=["x", "y"]))
    assert len(set(re.findall("shop: <b>(.*?)</b>", source))) == 3


def test_figures_that_leave_out_noise_say_so(three_blobs):
    far = np.random.default_rng(0).uniform(-300, 300, (7, 4))
    result, chart_data = stored(np.vstack([blobs()[0], far]), method="hdbscan")
    text = Document(render_report(result, chart_data)).text
    assert f"Shares are of the {sum(result.sizes)} clustered rows" in text
    assert f"leaves out the {chart_data.n_noise} noise rows" in text
    assert "All clusters" in text
    assert not re.search("Shares are|noise|All clusters", Document(render_report(*three_blobs)).text)


def test_shares_by_weight_say_so():
    values, labels = around([[0, 0], [9, 9]])
    rows = [
        {"x": x, "y": y, "w": 1 + 2 * at} for (x, y), at in zip(values.tolist(), labels.tolist(), strict=True)
    ]
    assert "of the weight of the 80 clustered rows" in render_report(*stored(rows, k=2, weight="w"))


def test_an_axis_says_which_way_each_column_goes():
    values = around([[0, 20, 0], [10, 10, 0], [20, 0, 0]])[0]
    result, chart_data = stored([dict(zip("abc", row, strict=True)) for row in values.tolist()], k=3)
    assert re.search("direction: (a rises, b|b rises, a) falls", render_report(result, chart_data))
    # Stored before the directions were: none is claimed.
    former = ChartData.model_validate(chart_data.model_dump(exclude={"x": {"trends"}}))
    assert re.search("First direction: . varies, . varies", render_report(result, former))


def test_a_map_is_marked_in_real_longitudes():
    chart_data = chart_data_of(labelled(*across_the_date_line(), layout=PLACE))
    ticks = [float(text) for text in re.findall(r">(-?\d+)</text>", scatter_chart(chart_data, []))]
    assert -180 == min(ticks) < max(ticks) < 180


def test_only_a_long_tailed_column_gets_a_log_scale():
    values = around([[3, 10], [6, 20], [9, 30]], spread=0.5)[0]
    values[:, 0] = np.exp(values[:, 0])
    text = Document(render_report(*stored(values))).text
    assert "column_0 (log scale)" in text
    assert "column_1 (log scale)" not in text


def test_threads_and_a_users_matplotlib_settings_change_nothing(three_blobs):
    expected = render_report(*three_blobs)
    with matplotlib.rc_context({"text.usetex": True, "lines.linewidth": 9}), ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda _: render_report(*three_blobs), range(3))) == {expected}
        assert matplotlib.rcParams["lines.linewidth"] == 9


def test_a_notebook_gets_a_frame_and_no_styles(three_blobs):
    embedded = render_embedded(*three_blobs)
    assert Document(embedded).tags == {"iframe"}
    assert render_report(*three_blobs) in html.unescape(embedded)


@pytest.mark.parametrize("fields", [{"runs": 3, "target_k": 3}, {"runs": 1}])
def test_a_comparison_gets_its_table_charts_and_test(fields):
    comparison = compare(blobs()[0], methods=["tlbo", "kmeans"], max_evaluations=200, **fields)
    text = Document(render_comparison(comparison)).text
    assert all(part in text for part in [comparison.explanation, "tlbo", "kmeans", "Clusters found"])
    assert ("95% interval" in text) == ("Effort to reach the target" in text) == (fields["runs"] > 1)


def test_a_comparisons_column_has_one_precision_that_tells_its_figures_apart():
    comparison = compare(blobs()[0], methods=["kmeans", "ward", "gmm"], runs=1)
    for method, mean in zip(comparison.methods, [1.01497, 1.01516, 1.01993], strict=True):
        method.cs = method.cs.model_copy(update={"mean": mean})
    firsts = re.findall(r'</th>\s*<td class="number">(\S+) .*?± (.*?)<', render_comparison(comparison))
    assert firsts == [("1.0150", "0.0000"), ("1.0152", "0.0000"), ("1.0199", "0.0000")]


def test_names_rules_and_changes_are_shown_under_numbers_that_skip(three_blobs):
    result, chart_data = (each.model_copy(deep=True) for each in three_blobs)
    result.name, last = "March <b>run</b>", result.clusters[2]
    last.cluster, last.name = 77, "Regulars"
    last.rule = Rule(text='plan is "<gold>"', precision=0.91, recall=0.84)
    moves = [Move(previous=0, cluster=0, rows=90), Move(previous=2, cluster=77, rows=1234)]
    result.changes = Changes(kept_share=0.62, moves=moves, new=[77], gone=[2])
    chart_data.labels = [77 if label == 2 else label for label in chart_data.labels]
    source = render_report(result, chart_data)
    said = [result.name, "Regulars", last.rule.text, "91%", "84%", "62% of the rows keep", "1,234"]
    assert all(part in Document(source).text for part in [*said, "New: cluster 77", "Gone: cluster 2"])
    for chart in ("Scatter", "Silhouettes"):
        drawn = re.search(rf'aria-label="{chart}.*?</svg>', source, re.DOTALL)[0]
        assert ">77</text>" in drawn
        assert mark(2).colour not in drawn
