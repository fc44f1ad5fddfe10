"""Naming clusters, saving a model and scoring new files with it, on the page."""

import io

import pandas as pd
from playwright.sync_api import expect

from autok_service.web.sample import sample_csv
from tests.web.steps import button, choose_file, download, downloaded_rows, finished_job, fits, open_job

SCORE = "Score a file"
HOSTILE = "<img src=x onerror=alert(1)>"


def customers():
    return pd.read_csv(io.BytesIO(sample_csv()), dtype={"customer_id": str})


def score(page, frame, name="february.csv", **options):
    choose_file(page, frame.to_csv(index=False, **options).encode(), name, by=SCORE)


def name_box(page, cluster):
    return page.get_by_role("textbox", name=f"Cluster {cluster}", exact=True)


def open_model(page, service, name):
    job = finished_job(service, sample_csv())
    service.http.put(f"/models/{name}", json={"job_id": job["id"], "cluster_names": {"0": "Regulars"}})
    page.goto(service.url)
    page.get_by_role("link", name=name).click()
    return job


def test_a_model_is_named_and_saved_and_scores_files_with_their_drift(page, service):
    job = finished_job(service, sample_csv(), k=5)
    open_job(page, service, job)
    button(page, "Name and save").click()
    expect(page.locator("#saving")).to_contain_text(job["result"]["clusters"][4]["description"])
    name_box(page, 0).fill("Regulars")
    name_box(page, 2).fill(HOSTILE)
    page.get_by_label("Model name").fill("Kundschaft für 2027")
    button(page, "Save model").click()
    expect(page.get_by_role("heading", name="Kundschaft für 2027")).to_be_visible()
    saved = service.http.get("/models/Kundschaft für 2027").json()
    assert saved["cluster_names"] == {"0": "Regulars", "2": HOSTILE}

    score(page, customers()[:300])
    expect(page.get_by_role("heading", name="Scored 300 rows. No drift was found.")).to_be_visible()
    labels = job["result"]["labels"]
    shares = f"{labels[:300].count(2) / 300:.1%}{labels.count(2) / 600:.1%}"
    expect(page.get_by_role("row", name=HOSTILE)).to_contain_text(shares)
    rows = downloaded_rows(page, "Download scored rows")
    assert rows["cluster"].tolist() == labels[:300]
    assert rows["customer_id"][0] == "0001"

    score(page, customers().eval("basket_value = basket_value * 100"), "pence.csv")
    expect(page.get_by_role("heading", name="They have drifted")).to_be_visible()
    expect(page.locator("#scored-notes")).to_contain_text("'basket_value' has drifted")
    page.get_by_label("Format of the scored rows").select_option("parquet")
    file = download(page, "Download scored rows")
    assert file.suggested_filename == "pence-scored.parquet"
    assert len(pd.read_parquet(file.path())) == 600
    page.set_viewport_size({"width": 360, "height": 740})
    assert fits(page.locator("html"))


def test_a_refused_file_leaves_no_former_score_and_can_be_read_another_way(page, service):
    open_model(page, service, "page-refusals")
    score(page, customers())
    expect(button(page, "Download scored rows")).to_be_visible()
    score(page, customers().assign(income="REDACTED"), "redacted.csv")
    expect(page.get_by_role("alert")).to_contain_text("income")
    expect(button(page, "Download scored rows")).to_be_hidden()

    choose_file(page, customers().to_csv(index=False).encode("utf-16-le"), by=SCORE)
    button(page, "Not read correctly?").click()
    page.get_by_label("Encoding").fill("no-such-encoding")
    button(page, "Read again").click()
    expect(page.get_by_label("Encoding")).to_be_focused()
    page.get_by_label("Encoding").fill("utf-16-le")
    button(page, "Read again").click()
    assert len(downloaded_rows(page, "Download scored rows")) == 600


def test_a_model_outlives_its_job_and_its_clusters_can_be_renamed(page, service):
    job = open_model(page, service, "page-renaming")
    expect(page.get_by_role("link", name="Its report")).to_be_visible()
    service.http.delete(f"/jobs/{job['id']}")
    page.reload()
    expect(name_box(page, 0)).to_have_value("Regulars")
    expect(page.get_by_role("link", name="Its report")).to_be_hidden()
    name_box(page, 0).fill("")
    name_box(page, 1).fill("Lapsed")
    button(page, "Save names").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert service.http.get("/models/page-renaming").json()["cluster_names"] == {"1": "Lapsed"}


def test_a_name_that_is_taken_gets_a_new_version_only_on_purpose(page, service):
    open_model(page, service, "page-versions")
    page.get_by_role("link", name="Its report").click()
    button(page, "Name and save").click()
    page.get_by_label("Model name").fill("page-versions")
    button(page, "Save model").click()
    expect(page.get_by_text("A model has this name already")).to_be_visible()
    assert service.http.get("/models/page-versions").json()["versions"] == [1]
    button(page, "Save as a new version").click()
    expect(page.get_by_text("Version 2 ·")).to_be_visible()
