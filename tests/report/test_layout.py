"""The saved report in a real browser, on a screen and on paper."""

import re
import shutil
from functools import cache

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import sync_playwright
from pypdfium2 import PdfDocument
from scipy.spatial.distance import pdist

from autok.report.heat_map import cell_lines
from autok.report.html import render_report
from tests.report.labellings import around
from tests.report.test_html import stored
from tests.text.corpora import embedded_topics

NAMES = ["age", "customer_lifetime_value_in_euros", "Kundenzufriedenheitsindex"]
# For each match of a pattern in the text of some elements: its text, and a box for each line that it is on.
FIND = """(elements, pattern) => elements.flatMap((element) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode()) for (const match of walker.currentNode.data.matchAll(new RegExp(pattern, "gu"))) {
    const range = new Range();
    range.setStart(walker.currentNode, match.index);
    range.setEnd(walker.currentNode, match.index + match[0].length);
    found.push([match[0], [...range.getClientRects()].map((box) => box.toJSON())]);
  }
  return found;
})"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1200, "height": 800}) as context:
        yield context.new_page()


@cache
def clustered(k, names=tuple(NAMES), scale=1.0):
    """Clusters that crowd each other on the scatter, beside one that is far away."""
    centers = 9 * np.random.default_rng(0).normal(size=(k, len(names)))
    centers[0] = 150
    frame = pl.DataFrame(scale * around(centers, each=4)[0], schema=names)
    return stored(frame, method="ward", k=k, min_cluster_size=2)


def printed(page, paper="A4"):
    """The text on paper, without white space. What falls off a page is not in it."""
    with PdfDocument(page.pdf(format=paper)) as pages:
        return "".join("".join(each.get_textpage().get_text_bounded().split()) for each in pages)


def find(page, selector, pattern):
    return page.locator(selector).evaluate_all(FIND, pattern)


@pytest.mark.parametrize(
    ("k", "scale", "paper"), [(8, 1e9, "A5"), (12, 1, "A4"), (40, 1e4, "Letter"), (300, 1, "A4")]
)
def test_every_profile_and_every_cell_of_the_heat_map_is_printed(page, k, scale, paper):
    result, chart_data = clustered(k, scale=scale)
    page.set_content(render_report(result, chart_data))
    heat_map, rest = printed(page, paper).split("Whatsetsthemapart")[1].split("Clusterprofiles")
    for cluster in result.clusters:
        for column in result.separating_columns:
            lines = cell_lines(column, cluster.center[column.column], cluster.spread[column.column])
            assert "".join(lines).replace(" ", "") in heat_map
        assert "".join(cluster.description.split()) in rest
        assert f"Row{cluster.typical_row.row}" in rest
    assert heat_map.count("AllSeparation") == page.locator(".heat").count()
    assert re.search("Theevidence.*scoredin", rest)


def test_the_tables_fit_on_paper_without_shrinking_it(page):
    page.set_viewport_size({"width": 703, "height": 800})  # A4 within its margins
    page.emulate_media(media="print")
    for report in (clustered(40), clustered(40, scale=1e4), clustered(12, ("W" * 60, "b", "c"))):
        page.set_content(render_report(*report))
        assert page.evaluate("document.documentElement.scrollWidth") == 703


def test_a_tall_map_of_topics_is_printed_whole(page):
    result, chart_data = stored(embedded_topics(500, each=2)[0], method="ward", k=500, min_cluster_size=2)
    page.set_content(render_report(result, chart_data))
    drawn, listed = printed(page).split("Allclusters")
    assert all("".join(line.split()) in drawn for line in page.locator(".map tspan").all_text_contents())
    assert all("".join(each.typical_texts[0].split()) in listed for each in result.clusters)


@pytest.mark.parametrize("k", [12, 40, 300])
def test_no_cluster_is_hidden_and_no_number_covers_another(page, k):
    page.set_content(render_report(*clustered(k)))
    numbers = [str(cluster) for cluster in range(k)]
    for part in (".legend", ".heat", ".profiles"):
        assert page.locator(f"{part} .badge").all_text_contents() == numbers
    scrolls = "e => e.scrollHeight > e.clientHeight + 1 || e.scrollWidth > e.clientWidth + 1"
    assert not page.locator(".legend, .scroll").evaluate_all(f"all => all.some({scrolls})")
    drawn = find(page, ".scatter .chart", r"\d+")
    assert [text for text, _ in drawn] == numbers[:60]
    boxes = np.array([[box["x"], box["y"], box["width"], box["height"]] for _, (box,) in drawn])
    corners, sizes = boxes[:, :2], boxes[:, 2:]
    assert pdist(corners + sizes / 2).min() > np.hypot(*sizes.max(axis=0))


@pytest.mark.parametrize("width", [360, 800, 1200])
def test_no_name_is_broken_inside_a_word(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.set_content(render_report(*clustered(12)))
    words = find(page, "main", "[A-Za-z]{5,}")
    assert NAMES[2] in dict(words)
    assert [word for word, lines in words if len({round(line["y"]) for line in lines}) > 1] == []
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_axis_titles_are_upright_and_whole(page):
    names = ("年齢", "過去十二か月の間に当店でお買い上げいただいた商品の合計金額")
    page.set_viewport_size({"width": 360, "height": 800})
    page.set_content(render_report(*clustered(3, names)))
    letters = find(page, ".axis.y", r"\p{L}")
    assert "".join(letter for letter, _ in letters).startswith(names[1])
    places = [(round(box["y"]), box["x"]) for _, (box,) in letters[: len(names[1])]]
    assert places == sorted(places)
    assert places[0][0] == places[1][0]
    assert max(x for _, x in places) < 360


def test_arabic_and_hebrew_names_stay_before_their_figures(page):
    result, chart_data = clustered(3, ("גיל", "الدخل", "ערוץ"))
    page.set_viewport_size({"width": 760, "height": 800})  # profiles take the whole width, so none wraps
    page.set_content(render_report(result, chart_data))
    lines = page.locator(".profiles :is(.description, code, li), .scatter .axis")
    assert lines.count() > 20
    for line in lines.all():
        across = [box["x"] for _, (box,) in line.evaluate_all(FIND, r"\p{L}+|\d+")]
        assert across == sorted(across), line.inner_text()


def luminance(colour):
    channels = np.array(re.findall(r"\d+", colour)[:3], float) / 255
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


def contrast(one, other):
    """As WCAG defines it."""
    darker, lighter = sorted([luminance(one), luminance(other)])
    return (lighter + 0.05) / (darker + 0.05)


def styles(page, selector, *names):
    read = "(all, names) => all.map((e) => names.map((name) => getComputedStyle(e)[name]))"
    return {tuple(each) for each in page.locator(selector).evaluate_all(read, names)}


def test_the_dark_theme_is_legible_and_prints_as_the_light_one(page):
    page.set_content(render_report(*clustered(12)))
    page.emulate_media(media="print")
    on_paper = styles(page, "body, body *", "color", "backgroundColor", "fill", "stroke")
    page.emulate_media(color_scheme="dark")
    assert styles(page, "body, body *", "color", "backgroundColor", "fill", "stroke") == on_paper
    assert styles(page, "body", "backgroundColor") == {("rgb(255, 255, 255)",)}

    page.emulate_media(media="screen")
    ((paper,),) = styles(page, "body", "backgroundColor")
    assert luminance(paper) < 0.02
    text = styles(page, "p, th, dt, footer", "color") | styles(page, ".chart text", "fill")
    assert min(contrast(colour, paper) for (colour,) in text) >= 4.5
    shaded = styles(page, ".heat td:not(.all, .separation), .structure", "color", "backgroundColor")
    assert min(contrast(*pair) for pair in shaded) >= 4.5
    marks = styles(page, ".swatch path", "fill")
    assert min(contrast(colour, paper) for (colour,) in marks) >= 3
    assert marks <= styles(page, ".scatter use", "fill")
