"""`autok cluster` and `autok predict` on folders, and on files over the limits."""

import json
from pathlib import Path

import polars as pl
import pytest

from autok.limits import DEFAULT_LIMITS
from autok_service.cli import main
from tests.streaming.sources import customers, in_memory, saved, written

pytestmark = pytest.mark.usefixtures("small_parts")
FRAME = customers()[0].with_columns(remark=pl.lit("=1+1"))


@pytest.fixture
def labels(tmp_path, monkeypatch, small_parts):
    monkeypatch.chdir(tmp_path)
    saved(FRAME, Path("in"))
    FRAME.write_parquet("all.parquet")
    (run := in_memory(FRAME)).model.save("model.json")
    return run.result.labels


@pytest.mark.parametrize(
    "line",
    [
        "cluster in --destination out --report report.html --model other.json",
        "cluster --source in -o out",
        "cluster all.parquet --destination out",
        "predict model.json --destination out in",
        "predict model.json --source {here}/in --destination {here}/out",
    ],
)
def test_rows_go_to_a_folder(labels, line):
    assert main(line.format(here=Path.cwd().as_uri()).split()) == 0
    assert written(Path("out"))["cluster"].to_list() == labels


@pytest.mark.parametrize("command", ["cluster", "predict model.json"])
@pytest.mark.parametrize("table", ["in", "all.parquet"])
def test_rows_go_to_one_file_and_nothing_is_left_beside_it(labels, command, table, monkeypatch):
    monkeypatch.setattr(DEFAULT_LIMITS, "max_rows", 100)
    before = set(Path().iterdir())
    for name in ("out.csv", "out.parquet"):
        assert main(f"{command} {table} -o {name}".split()) == 0
    as_text, typed = pl.read_csv("out.csv"), pl.read_parquet("out.parquet")
    assert as_text["cluster"].to_list() == typed["cluster"].to_list() == labels
    assert typed.select(FRAME.columns).equals(FRAME)
    assert set(as_text["remark"]) == {"'=1+1"}
    assert set(Path().iterdir()) - before == {Path("out.csv"), Path("out.parquet")}


def test_labels_and_drift_are_printed(labels, capsys):
    assert main(["predict", "model.json", "in"]) == 0
    assert pl.read_csv(capsys.readouterr().out.encode())["cluster"].to_list() == labels
    assert main(["predict", "model.json", "in", "-o", "out", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["drift"]["drifted"] is False
    assert main(["cluster", "in", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["labels"] == labels


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("cluster in --source in", "once"),
        ("cluster in --destination .", "already holds files"),
        ("cluster in -o out.xlsx", ".csv or .parquet"),
        ("cluster in -o in/out.parquet", "within the source"),
        ("cluster in -o in/rows-0.parquet", "within the source"),
        ("cluster in --model in/rows-0.parquet", "within the source"),
        ("cluster --source all.parquet -o all.parquet", "would overwrite"),
        ("cluster - --destination out", "needs a file"),
        ("predict model.json in --json", "needs --output"),
    ],
)
def test_what_cannot_work_is_refused(labels, capsys, line, said):
    assert main(line.split()) == 2
    assert said in capsys.readouterr().err
