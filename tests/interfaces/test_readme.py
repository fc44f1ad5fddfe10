"""The README's examples run, and give what it shows."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from autok_service.web.sample import sample_csv
from tests.support.command import AUTOK

ROOT = Path(__file__).parents[2]


def blocks(language, text):
    return re.findall(rf"(?s)```{language}\n(.*?)```", text)


@pytest.fixture
def readme(service, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(AUTOK).parent}{os.pathsep}{os.environ['PATH']}")
    return (ROOT / "README.md").read_text().replace("http://127.0.0.1:8000", service.url)


def run(readme, program):
    [command] = [
        line for block in blocks("sh", readme) for line in block.splitlines() if line.startswith(program)
    ]
    return subprocess.run(command, shell=True, check=True, capture_output=True, text=True).stdout


def assert_shows(shown, real):
    """`shown` is `real` cut short: some of its keys, the start of its lists, and its numbers rounded."""
    if isinstance(shown, dict):
        for key, value in shown.items():
            assert_shows(value, real[key])
    elif isinstance(shown, list):
        for place, value in enumerate(shown):
            assert_shows(value, real[place])
    elif isinstance(shown, str):
        assert shown == real
    else:
        # Another processor rounds differently, which may change a few of the candidates.
        assert shown == pytest.approx(real, rel=0.1)


def test_the_curl_gives_the_output_shown(readme):
    [shown] = blocks("json", readme)
    assert_shows(json.loads(re.sub(r",\s*…", "", shown)), json.loads(run(readme, "curl")))


def test_the_command_writes_its_files(readme):
    assert run(readme, "autok cluster").startswith("5 clusters")
    assert len(Path("labelled.csv").read_text().splitlines()) == 601
    assert "<svg" in Path("report.html").read_text()


def test_the_python_runs(readme):
    [code], names = blocks("python", readme), {}
    exec(code, names)
    assert names["model"].n_clusters_ == 5
    assert names["result"].labels == names["model"].labels_.tolist()


def test_the_example_file_is_the_pages_sample():
    assert (ROOT / "examples/customers.csv").read_bytes() == sample_csv()


def test_links_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())
    ]
    assert links
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), (page.name, link)
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}, link
