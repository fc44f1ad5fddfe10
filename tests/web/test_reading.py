"""Setting how a file is read, and reading it again."""

import io

import pandas as pd
from playwright.sync_api import expect

from autok import Spec
from autok.tables import prepare, read_table
from tests.support import blobs, blobs_csv
from tests.web.steps import (
    CHOOSE_AGAIN,
    button,
    choose_file,
    choose_path,
    copied_command,
    expect_clusters,
    role_menu,
    run,
    shown_job,
)

SHEETS = ["Empty", "<b>Old", *(f"Week {week}" for week in range(1, 13)), "Q1 & Q2"]


def workbook():
    frames = {name: pd.DataFrame(blobs()[0][:30], columns=list("abcd")) for name in SHEETS}
    frames |= {"Empty": pd.DataFrame(), "Q1 & Q2": pd.DataFrame(blobs()[0], columns=list("wxyz"))}
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        for name, frame in frames.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return file.getvalue()


def set_some_settings(page):
    page.get_by_label("Method").select_option("ward")
    page.get_by_label("x1", exact=True).uncheck()
    role_menu(page, "x2").select_option("id")
    page.get_by_role("spinbutton", name="Clusters").fill("4")


def expect_those_settings(page):
    expect(button(page, "Read again")).to_be_hidden()
    expect(page.get_by_label("Method")).to_have_value("ward")
    expect(page.get_by_role("spinbutton", name="Clusters")).to_have_value("4")
    expect(role_menu(page, "x2")).to_have_value("id")
    expect(page.locator("summary")).to_contain_text("2 of 4 columns ticked")
    expect(page.get_by_label("x1", exact=True)).not_to_be_checked()


def test_a_workbooks_sheets_are_listed_and_the_chosen_one_is_clustered(page, service):
    page.goto(service.url)
    choose_file(page, workbook(), "book.xlsx")
    sheet = page.get_by_role("combobox", name="Sheet")
    expect(sheet.locator("option")).to_have_text(["detect", *SHEETS])
    page.get_by_label("a", exact=True).uncheck()
    sheet.select_option("Empty")
    button(page, "Read again").click()
    expect(page.get_by_role("alert")).to_contain_text("no rows")
    sheet.select_option("<b>Old")
    button(page, "Read again").click()
    expect(page.locator("summary")).to_contain_text("30 rows · 3 of 4 columns")
    sheet.select_option("Q1 & Q2")
    run(page)
    expect_clusters(page, 3)
    assert shown_job(page, service)["result"]["columns"] == list("wxyz")


def test_a_decimal_mark_and_a_header_row_are_used_without_reading_again(page, service):
    rows = [f"{row % 7};{1 + row % 2 * 7},{100 + row}" for row in range(60)]
    page.goto(service.url)
    choose_file(page, "\n".join(["first;second", "0;0", "size;mass", *rows]).encode())
    button(page, "Not read correctly?").click()
    page.get_by_label("Decimal mark").select_option(".")
    page.get_by_label("Names are in row").fill("3")
    run(page, k=2)
    expect_clusters(page, 2)
    result = shown_job(page, service)["result"]
    assert result["columns"] == ["size", "mass"]
    assert max(mass for _, mass in result["centers"]) > 1000
    assert '"header_row":3' in copied_command(page)


def test_reading_again_keeps_the_settings_and_another_file_does_not(page, service):
    page.goto(service.url)
    choose_file(page, blobs_csv())
    set_some_settings(page)
    button(page, "Not read correctly?").click()
    button(page, "Read again").click()
    expect_those_settings(page)
    button(page, "Not read correctly?").click()
    choose_file(page, blobs_csv(), "other.csv", by=CHOOSE_AGAIN)
    expect(page.locator("summary")).to_contain_text("other.csv150 rows · 4 of 4 columns")
    expect(page.get_by_label("Method")).to_have_value("auto")


def test_after_a_reload_the_file_is_asked_for_again(page, service):
    page.goto(service.url)
    choose_file(page, blobs_csv())
    expect(button(page, "Find clusters")).to_be_visible()
    page.reload()
    set_some_settings(page)
    button(page, "Not read correctly?").click()
    page.get_by_label("Names are in row").fill("1")
    for name in ("Read again", "Find clusters"):
        button(page, name).click()
        expect(page.get_by_role("alert")).to_contain_text("no longer has this table's file")
    choose_file(page, blobs_csv(), by=CHOOSE_AGAIN)
    expect_those_settings(page)
    expect(page.get_by_label("Names are in row")).to_have_value("1")


def test_a_file_that_changed_on_disk_is_asked_for_again(page, service, tmp_path):
    (file := tmp_path / "table.csv").write_bytes(blobs_csv())
    page.goto(service.url)
    choose_path(page, file)
    set_some_settings(page)
    file.write_bytes(blobs_csv() + b"\n1,2,3,4\n")
    button(page, "Not read correctly?").click()
    button(page, "Read again").click()
    expect(page.get_by_role("alert")).to_contain_text("The file has changed")
    choose_path(page, file, by=CHOOSE_AGAIN)
    expect(page.locator("summary")).to_contain_text("151 rows")
    expect_those_settings(page)


def test_only_columns_that_the_service_takes_can_be_ticked(page, service):
    frame = pd.DataFrame(blobs()[0][:, :2], columns=["x", "y"]).assign(
        joined=pd.date_range("2020-01-01", periods=150),
        customer_id=[f"C{row}" for row in range(150)],
        plan=["a", "b", "c"] * 50,
        same=1,
        blank=None,
    )
    content = frame.to_csv(index=False).encode()
    page.goto(service.url)
    choose_file(page, content)
    expect(page.get_by_label("joined", exact=True)).to_be_disabled()
    offered = [name for name in frame if page.get_by_label(name, exact=True).is_enabled()]
    assert {"x", "plan"} < set(offered)
    for name in offered:
        prepare(read_table(content), Spec(columns=[name]))
