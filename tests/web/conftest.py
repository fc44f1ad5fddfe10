"""A real browser, in which any script error or breach of the content security policy fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MILLISECONDS = 120_000  # a first job may wait for the compiler


@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(PATIENCE_MILLISECONDS)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    # Chromium logs every refused request too; the tests provoke those on purpose.
    page.on("console", lambda line: "Failed to load resource" in line.text or faults.append(line.text))
    yield page
    context.close()
    assert faults == []
