"""From a file to labelled rows, in a browser, against the real service."""

import io
import json
import subprocess

import pandas as pd
from playwright.sync_api import expect

from autok import AutoCluster, Spec
from autok.registry import METHODS
from autok.tables import prepare, read_table
from autok_service.web.sample import sample_csv
from tests.support import blobs_csv
from tests.web.steps import (
    button,
    choose_file,
    copied_command,
    download,
    downloaded_rows,
    endless_job,
    expect_clusters,
    finished_job,
    fits,
    open_job,
    report,
    role_menu,
    run,
    shown_job,
    wide_csv,
)


def test_the_sample_gives_the_estimators_labels_and_its_alternatives(page, service, tmp_path):
    page.goto(service.url)
    button(page, "Try the sample").click()
    button(page, "Find clusters").click()
    expect_clusters(page, 5)
    rows = downloaded_rows(page)
    model = AutoCluster().fit(pd.read_csv(io.BytesIO(sample_csv())))
    assert rows["cluster"].tolist() == model.labels_.tolist()
    assert rows["customer_id"][0] == "0001"

    answer = subprocess.run(["sh", "-c", copied_command(page)], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(answer.stdout)["result"]["labels"] == model.labels_.tolist()

    other = model.result_.alternatives[0]
    button(page, f"{other.k} clusters").click()
    expect_clusters(page, other.k)
    assert downloaded_rows(page)["cluster"].nunique() == other.k
    page.go_back()
    expect_clusters(page, 5)


def test_columns_are_shown_as_read_and_ticks_choose_them(page, service):
    page.goto(service.url)
    button(page, "Try the sample").click()
    expect(page.get_by_role("row", name="customer_id")).to_contain_text("0001")
    expect(role_menu(page, "plan")).to_have_value("category")
    page.get_by_label("Method").select_option("kmeans")
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(4)
    page.get_by_label("age", exact=True).uncheck()
    run(page, k=4)
    expect_clusters(page, 4)
    assert shown_job(page, service)["result"]["columns"] == ["income", "orders_per_year", "basket_value"]

    page.get_by_role("heading", name="customers.csv").click()
    page.get_by_label("plan").check()
    run(page, k=3)
    expect_clusters(page, 3)
    assert shown_job(page, service)["spec"]["columns"] == [
        "income",
        "orders_per_year",
        "basket_value",
        "plan",
    ]


def test_untouched_ticks_follow_the_method_and_name_no_columns(page, service):
    page.goto(service.url)
    button(page, "Try the sample").click()
    table = read_table(sample_csv())
    for method in METHODS:
        page.get_by_label("Method").select_option(method)
        clustered = prepare(table, Spec(method=method))[0].positions
        for position, name in enumerate(table.names):
            expect(page.get_by_label(name, exact=True)).to_be_checked(checked=position in clustered)
    run(page, k=3)
    expect_clusters(page, 3)
    spec = shown_job(page, service)["spec"]
    assert not any(map(spec.get, ("columns", "exclude", "roles")))


def test_a_changed_role_moves_the_ticks_and_comes_back_with_its_job(page, service):
    page.goto(service.url)
    button(page, "Try the sample").click()
    role_menu(page, "age").select_option("id")
    role_menu(page, "customer_id").select_option("number")
    role_menu(page, "plan").select_option("number")
    run(page, k=3)
    expect(page.get_by_role("alert")).to_contain_text("'plan' cannot be a number")
    role_menu(page, "plan").select_option("category")
    run(page, k=3)
    expect_clusters(page, 3)
    job = shown_job(page, service)
    assert job["spec"]["roles"] == {"age": "id", "customer_id": "number"}
    assert not job["spec"].get("columns")
    assert job["result"]["columns"] == ["customer_id", "income", "orders_per_year", "basket_value"]

    page.reload()
    page.locator("summary").click()
    expect(role_menu(page, "age")).to_have_value("id")
    expect(page.get_by_label("age", exact=True)).to_be_disabled()
    expect(page.get_by_label("age", exact=True)).not_to_be_checked()
    expect(page.get_by_label("customer_id", exact=True)).to_be_checked()


def test_a_dropped_file_is_read(page, service):
    page.goto(service.url)
    script = (
        "text => { const d = new DataTransfer(); d.items.add(new File([text], 'dropped.csv')); return d; }"
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(script, blobs_csv().decode())})
    expect(page.locator("summary")).to_contain_text("dropped.csv150 rows")


def test_hostile_names_stay_text_on_the_page_and_in_the_copied_command(page, service, tmp_path):
    names = ["<img src=x onerror=alert(1)>", "it's $(echo no) `echo no` \\ !", "</textarea>&amp;", "价格"]
    value = "<script>alert(2)</script>"
    frame = pd.read_csv(io.BytesIO(blobs_csv()), header=0, names=names).assign(kind=[value, "b", "c"] * 50)
    file = tmp_path / '-it\'s <b>$HOME; "a",b.csv'
    frame.to_csv(file, index=False)
    page.goto(service.url)
    choose_file(page, file.read_bytes(), file.name)
    expect(page.get_by_role("row", name="kind")).to_contain_text(value)
    page.get_by_label("Method").select_option("kmeans")
    page.get_by_label(names[1], exact=True).uncheck()
    run(page)
    expect_clusters(page, 3)
    for text in (names[0], value):
        expect(report(page).locator("body")).to_contain_text(text)
    expect(page.locator("#jobs a").first).to_contain_text(file.name)
    assert page.locator("main img").count() == 1
    assert report(page).locator("img, script").count() == 0

    answer = subprocess.run(["sh", "-c", copied_command(page)], cwd=tmp_path, capture_output=True, check=True)
    job = json.loads(answer.stdout)
    assert job["spec"]["columns"] == [names[0], *names[2:]]
    assert job["result"]["labels"] == downloaded_rows(page)["cluster"].tolist()


def test_a_running_job_shows_progress_through_an_outage_and_can_be_canceled(page, service):
    open_job(page, service, endless_job(service, wide_csv()))
    expect(page.get_by_text("candidates scored")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_role("heading", name="Reconnecting")).to_be_visible()
    page.context.set_offline(False)
    expect(page.get_by_text("candidates scored")).to_be_visible()
    button(page, "Cancel").click()
    expect(page.get_by_role("heading", name="Canceled")).to_be_in_viewport()
    expect(button(page, "Find clusters")).to_be_visible()
    assert shown_job(page, service)["status"] == "canceled"


def test_past_jobs_open_with_their_settings_and_a_report_to_keep(page, service):
    finished_job(service, method="ward", k=2, exclude="x1")
    page.goto(service.url)
    page.get_by_role("link", name="ward").first.click()
    expect_clusters(page, 2)
    page.reload()
    expect_clusters(page, 2)
    expect(page.locator("summary")).to_contain_text("3 of 4 columns")
    answer = subprocess.run(["sh", "-c", copied_command(page)], capture_output=True, check=True)
    assert json.loads(answer.stdout)["result"]["columns"] == ["x0", "x2", "x3"]

    saved = download(page, "Save report").path()
    page.context.set_offline(True)
    page.goto(saved.rename(saved.with_suffix(".html")).as_uri())
    expect(page.locator(".facts")).to_have_css("display", "flex")


def test_the_keyboard_alone_gets_from_the_sample_to_a_download(page, service):
    def tab_to(control):
        expect(control).to_be_visible()
        for _ in range(30):
            page.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return
        raise AssertionError(f"Tab does not reach {control}")

    page.goto(service.url)
    tab_to(button(page, "Try the sample"))
    page.keyboard.press("Enter")
    tab_to(page.get_by_label("income"))
    page.keyboard.press("Space")
    tab_to(page.get_by_label("Method"))
    page.keyboard.type("ward")
    page.keyboard.press("Tab")
    page.keyboard.type("4\n")
    expect_clusters(page, 4)
    tab_to(button(page, "Download labelled rows"))
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert started.value.suggested_filename == "customers-clusters.csv"
    columns = shown_job(page, service)["spec"]["columns"]
    assert "age" in columns
    assert "income" not in columns


def test_nothing_overflows_a_phone(page, service):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(service.url)
    assert fits(page.locator("html"))
    choose_file(page, blobs_csv().replace(b"x0", b"long" * 40), "long" * 40 + ".csv")
    expect(button(page, "Find clusters")).to_be_in_viewport()
    assert fits(page.locator("html"))
    run(page, k=12)
    expect_clusters(page, 12)
    assert fits(page.locator("html"))
    assert fits(report(page).locator("html"))
    button(page, "Name and save").click()
    assert fits(page.locator("html"))
    report(page).locator("footer").scroll_into_view_if_needed()
    assert report(page).locator("html").evaluate("e => e.scrollTop") == 0  # the page scrolled, not the frame


def test_the_policy_is_strict_and_only_assets_are_served(service):
    policy = service.http.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy
    assert service.http.get("/assets/routes.py").status_code == 404
