"""The page shows jobs that read a source, though it cannot start one."""

from playwright.sync_api import expect

from tests.support import Stack
from tests.support.sources import Folder
from tests.web.steps import button, expect_clusters, open_job


def test_jobs_with_a_source_say_where_their_rows_are(page, tmp_path):
    folder, wait = Folder(f"file://{tmp_path}/data"), {"Prefer": "wait=120"}
    (folder / "sales").fill()
    with Stack(tmp_path, concurrency=1, data_urls=folder.url) as stack:

        def post(path, source, destination, **spec):
            urls = {"source": (folder / source).url, "destination": (folder / destination).url}
            return stack.http.post(path, json=urls | spec, headers=wait).json()

        fitted = post("/jobs", "sales", "clustered", method="kmeans", k=3)
        post(f"/jobs/{fitted['id']}/predict", "sales", "scored")
        post("/jobs", "missing", "unused")

        open_job(page, stack, fitted)
        expect_clusters(page, 3)
        expect(page.get_by_text(f"The labelled rows are in {folder.url}/clustered")).to_be_visible()
        expect(button(page, "Name and save")).to_be_visible()
        expect(button(page, "Download labelled rows")).to_be_hidden()
        expect(page.get_by_text("table has been deleted")).to_be_hidden()
        page.get_by_role("link", name="scoring with").click()
        expect(page.get_by_role("heading", name="Scored 300 rows. No drift was found.")).to_be_visible()
        expect(page.locator("#ended")).to_contain_text(f"{folder.url}/scored")
        page.get_by_role("link", name="missing").click()
        expect(page.locator("#ended")).to_contain_text("no such file or folder")
