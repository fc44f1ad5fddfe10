"""The main path in Firefox. Playwright drives only a build of its own, so these tests use Selenium."""

import shutil
from base64 import b64decode

import pandas as pd
import pypdfium2
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import element_to_be_clickable
from selenium.webdriver.support.wait import WebDriverWait

from autok_service.launch.programs import conda_program
from tests.support import blobs, blobs_csv, wait_for

PATIENCE_SECONDS = 120


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    assert program, "Firefox is not on the PATH; `make test` gets it"
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    options.set_preference("browser.download.folderList", 2)  # the folder below
    options.set_preference("browser.download.dir", str(downloads))
    driver = shutil.which("geckodriver") or str(conda_program("geckodriver"))
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


def shown(firefox, text, tag="*"):
    path = f'//{tag}[starts-with(normalize-space(text()), "{text}")]'
    return WebDriverWait(firefox, PATIENCE_SECONDS, 0.1).until(
        element_to_be_clickable((By.XPATH, path)), text
    )


def press(firefox, name):
    shown(firefox, name, "button").click()


def choose(firefox, file):
    firefox.find_element(By.ID, "file").send_keys(str(file))


def downloaded_rows(file):
    # Firefox holds the name with an empty file until the download is whole.
    wait_for(lambda: file.exists() and file.stat().st_size, PATIENCE_SECONDS)
    return pd.read_csv(file)


def test_a_file_is_clustered_printed_saved_as_a_model_and_scored(firefox, service, downloads, tmp_path):
    (file := tmp_path / "january.csv").write_bytes(blobs_csv())
    firefox.get(service.url)
    choose(firefox, file)
    press(firefox, "Find clusters")
    press(firefox, "Download labelled rows")
    labels = downloaded_rows(downloads / "january-clusters.csv")["cluster"]
    assert labels.nunique() == len(set(zip(labels, blobs()[1], strict=True))) == 3

    firefox.switch_to.frame("report")
    shown(firefox, "3 clusters", "h1")
    wait_for(lambda: firefox.execute_script("return document.body.offsetHeight <= innerHeight"))
    ending = firefox.find_element(By.TAG_NAME, "footer").text.split()
    firefox.switch_to.default_content()
    pages = list(pypdfium2.PdfDocument(b64decode(firefox.print_page())))
    assert pages[-1].get_textpage().get_text_bounded().split()[-len(ending) :] == ending

    press(firefox, "Name and save")
    firefox.switch_to.active_element.send_keys("Regulars")
    firefox.find_element(By.NAME, "model").send_keys("from-firefox")
    press(firefox, "Save model")
    shown(firefox, "Score a file")
    choose(firefox, file)
    shown(firefox, "Scored 150 rows. No drift")
    shown(firefox, "Regulars")
    press(firefox, "Download scored rows")
    assert downloaded_rows(downloads / "january-scored.csv")["cluster"].equals(labels)


def test_a_file_that_grew_on_disk_is_not_read_in_part(firefox, service, tmp_path):
    (file := tmp_path / "table.csv").write_bytes(blobs_csv())
    firefox.get(service.url)
    choose(firefox, file)
    press(firefox, "Not read correctly?")
    file.write_bytes(blobs_csv(rows=200, seed=1))
    press(firefox, "Read again")
    shown(firefox, "The file has changed")
