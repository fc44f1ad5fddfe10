"""Text on the page."""

import io

import numpy as np
from playwright.sync_api import expect

from tests.text.corpora import embedded_topics, questions
from tests.web.steps import choose_file, expect_clusters, report, role_menu, run


def test_a_text_column_can_be_ticked_in_place_of_numbers(page, service):
    page.goto(service.url)
    choose_file(page, questions()[0].with_columns(hours=np.linspace(0.5, 9, 160)).write_csv().encode())
    question, hours = (page.get_by_role("checkbox", name=name) for name in ("question", "hours"))
    expect(question).not_to_be_checked()
    question.check()
    hours.uncheck()
    run(page, k=4)
    expect_clusters(page, 4)
    expect(report(page).locator(".legend")).to_contain_text("courier")
    expect(page.get_by_role("searchbox")).to_be_hidden()


def test_a_lone_text_starts_ticked(page, service):
    page.goto(service.url)
    choose_file(page, questions()[0].write_csv().encode())
    expect(role_menu(page, "question")).to_have_value("text")
    expect(page.get_by_role("checkbox", name="question")).to_be_checked()


def test_a_long_list_of_topics_can_be_searched(page, service):
    embedded_topics(30)[0].write_parquet(file := io.BytesIO())
    page.goto(service.url)
    choose_file(page, file.getvalue(), "notes.parquet")
    run(page, "ward", k=30)
    listed, search = report(page).locator(".topics > li:visible"), page.get_by_role("searchbox")
    expect(listed).to_have_count(30)
    search.fill("NOTE topic17x")
    expect(listed).to_have_count(1)
    expect(page.get_by_text("1 of 30 clusters")).to_be_visible()
    search.fill("")
    expect(listed).to_have_count(30)
    expect(report(page).locator(".map")).to_be_visible()
