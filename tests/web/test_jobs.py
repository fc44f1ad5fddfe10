"""What the page shows of a job is that job's, and is current."""

from playwright.sync_api import expect

from tests.support import blobs_csv
from tests.web.steps import (
    button,
    choose_file,
    downloaded_rows,
    endless_job,
    expect_clusters,
    finished_job,
    open_job,
    run,
)

# Runs before each change is painted, so it sees even what shows for a moment.
RECORD_RESULTS = """() => {
    const byId = (id) => document.getElementById(id);
    window.seen = new Set();
    new MutationObserver(() => {
        if (!byId("download-rows").checkVisibility()) return;
        const headline = byId("report").contentDocument.querySelector("h1")?.textContent;
        seen.add(`${byId("table-name").textContent}: ${headline}`);
    }).observe(document.body, { subtree: true, attributes: true, childList: true });
}"""


def test_a_report_never_shows_under_another_files_name(page, service):
    page.goto(service.url)
    page.evaluate(RECORD_RESULTS)
    for name, k in (("first.csv", 2), ("second.csv", 4)):
        choose_file(page, blobs_csv(), name)
        run(page, k=k)
        expect_clusters(page, k)
        expect(button(page, "Download labelled rows")).to_be_visible()
        page.get_by_role("link", name="New table").click()
    page.get_by_role("link", name="first.csv").first.click()
    expect_clusters(page, 2)
    expect(button(page, "Download labelled rows")).to_be_visible()
    assert page.evaluate("[...seen]") == ["first.csv: 2 clusters", "second.csv: 4 clusters"]


def test_past_jobs_follow_their_state(page, service):
    job = endless_job(service, name="nightly", roles="x0:id")
    page.goto(service.url)
    entry = page.get_by_role("link", name="nightly").first
    expect(entry).to_contain_text("running")
    expect(entry).to_contain_text("roles x0 as id")
    service.http.post(f"/jobs/{job['id']}/cancel")
    expect(entry).to_contain_text("canceled")


def test_a_job_has_its_name_in_a_browser_that_never_saw_its_file(page, service):
    page.goto(service.url)
    choose_file(page, blobs_csv(), "march 😀" + "x" * 200 + ".csv")
    run(page)
    expect_clusters(page, 3)
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.locator("#jobs a").first).to_contain_text("march 😀")
    expect(page.locator("summary")).to_contain_text("march 😀")


def test_a_result_opens_after_its_dataset_is_deleted(page, service):
    job = finished_job(service)
    service.http.delete(f"/datasets/{job['dataset_id']}").raise_for_status()
    open_job(page, service, job)
    expect_clusters(page, 3)
    assert len(downloaded_rows(page)) == 150
    expect(page.get_by_text("table has been deleted")).to_be_visible()
    for needs_the_table in (page.get_by_role("group", name="Alternatives"), button(page, "Copy curl")):
        expect(needs_the_table).to_be_hidden()
    expect(page.get_by_role("alert")).to_be_hidden()
