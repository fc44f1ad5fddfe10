"""What the page does when the service says no."""

import io

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support import Stack, blobs, blobs_csv
from tests.web.steps import (
    button,
    choose_file,
    copied_command,
    downloaded_rows,
    expect_clusters,
    run,
    shown_job,
)


def test_an_unreadable_file_says_why_and_another_can_be_chosen(page, service):
    page.goto(service.url)
    choose_file(page, b"a,b\n")
    expect(page.get_by_role("alert")).to_contain_text("no rows")
    choose_file(page, blobs_csv(), by="Choose another file")
    expect(button(page, "Find clusters")).to_be_visible()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_refused_setting_is_pointed_at(page, service):
    page.goto(service.url)
    choose_file(page, blobs_csv())
    run(page, k=900)
    expect(page.get_by_role("alert")).to_contain_text("900 clusters")
    expect(page.get_by_role("spinbutton", name="Clusters")).to_be_focused()
    for box in page.get_by_role("checkbox").all():
        box.uncheck()
    run(page)
    expect(page.get_by_role("alert")).to_contain_text("Tick at least one column")


def test_an_ambiguous_decimal_mark_can_be_settled(page, service):
    rows = [f"{row % 7};{1 + row % 2 * 7}.{100 + row * 7 % 50}" for row in range(60)]
    page.goto(service.url)
    choose_file(page, "\n".join(["size;mass", *rows]).encode())
    run(page, k=2)
    expect(page.get_by_role("alert")).to_contain_text("decimal")
    expect(page.get_by_label("Decimal mark")).to_be_focused()
    page.get_by_label("Decimal mark").select_option(".")
    button(page, "Read again").click()
    expect(button(page, "Read again")).to_be_hidden()
    run(page, k=2)
    expect_clusters(page, 2)
    assert '"decimal":"."' in copied_command(page)


def test_another_sheet_can_be_named(page, service):
    workbook = io.BytesIO()
    with pd.ExcelWriter(workbook) as writer:
        pd.DataFrame({"a": [1, 5, 2]}).to_excel(writer, sheet_name="Cover", index=False)
        pd.DataFrame(blobs()[0], columns=list("wxyz")).to_excel(writer, sheet_name="Q1 & Q2", index=False)
    page.goto(service.url)
    choose_file(page, workbook.getvalue(), "book.xlsx")
    button(page, "Not read correctly?").click()
    page.keyboard.type("Nope\n")
    expect(page.get_by_role("alert")).to_contain_text("Q1 & Q2")
    page.get_by_label("Sheet").fill("Q1 & Q2")
    page.keyboard.press("Enter")
    expect(page.locator("summary")).to_contain_text("150 rows")
    run(page)
    expect_clusters(page, 3)
    assert shown_job(page, service)["result"]["columns"] == list("wxyz")


def test_an_unknown_job_is_explained(page, service):
    page.goto(f"{service.url}/#job=unknown")
    expect(page.get_by_role("alert")).to_contain_text("job")
    expect(button(page, "Choose a file")).to_be_visible()


@pytest.fixture
def locked(tmp_path):
    with Stack(tmp_path, concurrency=1, api_keys="the-right-key-for-this-test") as stack:
        yield stack


def test_a_key_is_asked_for_and_kept_out_of_the_command(page, locked):
    page.goto(locked.url)
    page.get_by_role("textbox", name="API key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("not accepted")).to_be_visible()
    page.get_by_role("textbox", name="API key").fill("the-right-key-for-this-test")
    page.keyboard.press("Enter")
    choose_file(page, blobs_csv())
    run(page)
    expect_clusters(page, 3)
    page.reload()
    assert len(downloaded_rows(page)) == 150
    command = copied_command(page)
    assert "Bearer $AUTOK_API_KEY" in command
    assert "the-right-key" not in command


def test_a_failed_job_says_why_and_offers_the_settings_again(page, tmp_path):
    with Stack(tmp_path, concurrency=1, max_job_memory_bytes=1) as stack:
        hour_long = {"method": "tlbo", "max_evaluations": 10**10}
        job = stack.http.post("/jobs", content=blobs_csv(), params=hour_long).json()
        page.goto(f"{stack.url}/#job={job['id']}")
        expect(page.locator("#ending")).to_have_text("The job failed")
        expect(page.locator("#ending-reason")).to_contain_text("memory")
        expect(button(page, "Find clusters")).to_be_visible()
        expect(button(page, "Download labelled rows")).to_be_hidden()
