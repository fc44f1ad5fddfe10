"""What the page does when the service says no."""

import re

import pytest
from playwright.sync_api import expect

from tests.support import Stack, blobs_csv
from tests.web.steps import (
    CHOOSE_AGAIN,
    button,
    choose_file,
    copied_command,
    downloaded_rows,
    endless_job,
    expect_clusters,
    open_job,
    run,
    wide_csv,
)

KEY, OTHER_KEY = "the-right-key-for-this-test", "another-key-for-this-test"


def test_an_unreadable_file_says_why_and_another_can_be_chosen(page, service):
    page.goto(service.url)
    choose_file(page, b"a,b\n")
    expect(page.get_by_role("alert")).to_contain_text("no rows")
    choose_file(page, blobs_csv(), by=CHOOSE_AGAIN)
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


def test_messages_are_for_people_and_not_for_programs(page, service):
    page.goto(service.url)
    choose_file(page, b"")
    expect(page.get_by_role("alert")).to_have_text("The file is empty.")
    choose_file(page, blobs_csv(), by=CHOOSE_AGAIN)
    run(page, k=900)
    expect(page.get_by_role("alert")).to_contain_text(re.compile("^150 rows cannot"))


def test_a_message_is_in_view_at_the_foot_of_a_wide_table(page, service):
    page.goto(service.url)
    choose_file(page, wide_csv())
    page.get_by_label("x79", exact=True).uncheck()
    run(page, k=900)
    expect(page.get_by_role("spinbutton", name="Clusters")).to_be_focused()
    expect(page.get_by_role("alert")).to_be_in_viewport()


@pytest.mark.parametrize("kind", ["job", "model", "table"])
def test_an_unknown_address_is_explained(page, service, kind):
    page.goto(f"{service.url}/#{kind}=unknown")
    expect(page.get_by_role("alert")).to_contain_text("There is no such")
    expect(button(page, "Choose a file")).to_be_visible()


@pytest.fixture
def locked(tmp_path):
    with Stack(tmp_path, concurrency=1, api_keys=f"{KEY},{OTHER_KEY}") as stack:
        yield stack


def give_key(page, key):
    page.get_by_role("textbox", name="API key").fill(key)
    page.keyboard.press("Enter")


def test_a_key_is_asked_for_and_kept_private_and_another_starts_afresh(page, locked):
    page.goto(locked.url)
    button(page, "Not now").click()
    expect(page.get_by_role("alert")).to_contain_text("Give one under “API key”")
    button(page, "API key").click()
    give_key(page, "wrong")
    expect(page.get_by_text("not accepted")).to_be_visible()
    give_key(page, KEY)
    choose_file(page, blobs_csv(), "private.csv")
    run(page)
    expect_clusters(page, 3)
    page.reload()
    assert len(downloaded_rows(page)) == 150
    command = copied_command(page)
    assert "Bearer $AUTOK_API_KEY" in command
    assert KEY not in command

    button(page, "API key").click()
    with page.expect_response(re.compile(r"/jobs\?")) as listed:
        give_key(page, OTHER_KEY)
    assert listed.value.json()["items"] == []
    expect(button(page, "Choose a file")).to_be_visible()
    assert "private.csv" not in page.content()
    page.go_back()
    expect(page.get_by_role("alert")).to_contain_text("There is no such")
    assert "private.csv" not in page.content()


def test_a_failed_job_says_why_and_offers_the_settings_again(page, tmp_path):
    with Stack(tmp_path, concurrency=1, max_job_memory_bytes=1) as stack:
        open_job(page, stack, endless_job(stack, wide_csv()))
        expect(page.locator("#ending")).to_have_text("The job failed")
        expect(page.locator("#ending-reason")).to_contain_text("memory")
        expect(page.locator("#ending-reason")).to_be_in_viewport()
        expect(button(page, "Find clusters")).to_be_visible()
        expect(button(page, "Download labelled rows")).to_be_hidden()
