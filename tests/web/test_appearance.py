"""The page in the dark, on a phone and on paper."""

import re

import pypdfium2
import pytest
from playwright.sync_api import expect

from autok.registry import METHODS
from autok_service.web.sample import sample_csv
from tests.web.steps import button, choose_file, download, expect_clusters, finished_job, open_job, report

LEAST_CONTRAST = 4.5  # that WCAG asks of text
# Each visible text, with its colour and that of the nearest background behind it.
TEXT_COLOURS = """() => [...document.body.querySelectorAll("*")]
    .filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
    .map((e) => {
        let behind = e;
        while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
        return [e.textContent, getComputedStyle(e).color, getComputedStyle(behind).backgroundColor];
    })"""


def luminance(colour):
    channels = [float(part) / 255 for part in re.findall(r"[\d.]+", colour)[:3]]
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def expect_legible(page):
    for text, *colours in page.evaluate(TEXT_COLOURS):
        darker, lighter = sorted(map(luminance, colours))
        assert (lighter + 0.05) / (darker + 0.05) >= LEAST_CONTRAST, (text, colours)


def background(element):
    return element.evaluate("e => getComputedStyle(e).backgroundColor")


def printed_pages(page):
    pages = pypdfium2.PdfDocument(page.pdf(format="A4"))
    return [" ".join(each.get_textpage().get_text_bounded().split()) for each in pages]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_follows_the_colour_scheme_and_stays_legible(page, service, scheme):
    job = finished_job(service, sample_csv())
    page.emulate_media(color_scheme=scheme)
    open_job(page, service, job)
    page.locator("summary").click()
    for name in ("Not read correctly?", "Copy curl", "Name and save"):
        button(page, name).click()
    expect_legible(page)
    assert (luminance(background(page.locator("body"))) < 0.1) == (scheme == "dark")
    assert background(page.locator("#job")) == background(report(page).locator("body"))

    page.get_by_label("Model name").fill(f"page-{scheme}")
    button(page, "Save model").click()
    for content, outcome in ((sample_csv(), "#scored"), (b"a\n1\n", "#problem")):
        choose_file(page, content, by="Score a file")
        expect(page.locator(outcome)).to_be_visible()
        expect_legible(page)


def test_printing_the_page_gives_the_whole_report_as_it_prints_alone(page, service):
    job = finished_job(service, sample_csv(), k=12)
    page.emulate_media(color_scheme="dark")
    open_job(page, service, job)
    expect_clusters(page, 12)
    saved = download(page, "Save report").path()
    ending = " ".join(report(page).locator("footer").inner_text().split())
    printed = printed_pages(page)
    assert ending in printed[-1]
    page.goto(saved.rename(saved.with_suffix(".html")).as_uri())
    assert printed == printed_pages(page)


def test_a_phone_says_why_a_column_is_left_out(page, service):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(service.url)
    button(page, "Try the sample").click()
    expect(page.get_by_role("row", name="customer_id").locator("small")).to_be_in_viewport(ratio=1)


def test_every_method_is_offered_with_what_it_is_for(page, service):
    page.goto(service.url)
    options = page.locator("[name=method] option").evaluate_all("all => all.map(o => [o.value, o.text])")
    assert sorted(value for value, _ in options) == sorted(METHODS)
    assert all(re.fullmatch(r"[A-Z][^_]*: [^_]+", text) for _, text in options)


def test_the_apostrophe_in_csv_is_explained_while_csv_is_chosen(page, service):
    open_job(page, service, finished_job(service))
    note = page.locator("#outcome").get_by_text("CSV puts an apostrophe before text")
    expect(note).to_be_visible()
    page.get_by_label("File format").select_option("xlsx")
    expect(note).to_be_hidden()
