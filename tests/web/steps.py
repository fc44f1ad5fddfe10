"""What a person does on the page."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.support import blobs_csv

CHOOSE_AGAIN = "Choose the file again, or another"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def choose_file(page, content, name="table.csv", by="Choose a file"):
    with page.expect_file_chooser() as chooser:
        button(page, by).click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})


def choose_path(page, path, by="Choose a file"):
    """Unlike `choose_file`, this leaves the browser to read the disk."""
    with page.expect_file_chooser() as chooser:
        button(page, by).click()
    chooser.value.set_files(path)


def finished_job(stack, content=None, **spec):
    query, wait = {"method": "kmeans", "k": 3} | spec, {"Prefer": "wait=120"}
    return stack.http.post("/jobs", params=query, content=content or blobs_csv(), headers=wait).json()


def endless_job(stack, content=None, **spec):
    query = {"method": "tlbo", "max_evaluations": 10**11, "time_limit": 120} | spec
    return stack.http.post("/jobs", params=query, content=content or blobs_csv()).json()


def open_job(page, stack, job):
    page.goto(f"{stack.url}/#job={job['id']}")


def wide_csv():
    """Its list of columns is several screens long."""
    return (
        pd.DataFrame(np.random.default_rng(0).normal(size=(60, 80)))
        .add_prefix("x")
        .to_csv(index=False)
        .encode()
    )


def fits(root):
    return root.evaluate("e => e.scrollWidth <= e.clientWidth")


def role_menu(page, column):
    header = page.get_by_role("rowheader", name=column, exact=True)
    return page.get_by_role("row").filter(has=header).get_by_label("Read as")


def report(page):
    return page.frame_locator("#report")


def expect_clusters(page, k):
    expect(report(page).get_by_role("heading", level=1)).to_have_text(f"{k} clusters")


def run(page, method="kmeans", k=""):
    page.get_by_label("Method").select_option(method)
    page.get_by_role("spinbutton", name="Clusters").fill(str(k))
    button(page, "Find clusters").click()


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value


def downloaded_rows(page, by="Download labelled rows"):
    content = download(page, by).path().read_bytes()
    return pd.read_csv(io.BytesIO(content), dtype={"customer_id": str})


def shown_job(page, stack, **request):
    return stack.http.get(f"/jobs/{page.url.partition('#job=')[2]}", **request).json()


def copied_command(page):
    button(page, "Copy curl").click()
    expect(page.get_by_text("Copied.")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")
