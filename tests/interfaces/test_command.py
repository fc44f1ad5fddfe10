"""`autok cluster`, `predict` and `compare`, with no server."""

import json
from functools import partial

import polars as pl
import pytest

from autok import Spec
from autok.comparison import ComparisonSpec
from autok_service.cli import main
from autok_service.cli.parser import build_parser
from autok_service.cli.spec_flags import stated_fields
from tests.support import blobs_csv


@pytest.fixture
def run(capsys):
    def run(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    return run


def test_the_summary_gives_k_and_each_cluster(table, run):
    lines = run("cluster table.csv").out.splitlines()
    assert lines[0] == "3 clusters in 150 rows: strong structure"
    assert [line.split()[0] for line in lines if " 50 " in line and "33%" in line] == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("suffix", "read"),
    [("csv", pl.read_csv), ("parquet", pl.read_parquet), ("XLSX", partial(pl.read_excel, engine="openpyxl"))],
)
def test_the_output_holds_the_rows_and_their_labels(table, run, suffix, read):
    result = json.loads(run(f"cluster table.csv --json -o out.{suffix}").out)
    rows = read(f"out.{suffix}")
    assert rows["cluster"].cast(int).to_list() == result["labels"]
    assert rows["x0"].cast(float).equals(pl.read_csv(table)["x0"])


def test_a_saved_model_predicts_the_training_labels(table, run):
    labels = json.loads(run("cluster table.csv --json --model model.json --report report.html").out)["labels"]
    assert "<svg" in table.with_name("report.html").read_text()
    assert json.loads(run("predict model.json table.csv --json").out)["labels"] == labels
    assert pl.read_csv(run("predict model.json table.csv").out.encode())["cluster"].to_list() == labels
    run("predict model.json table.csv --output new.csv")
    assert pl.read_csv("new.csv")["cluster"].to_list() == labels


def test_compare_prints_a_row_for_each_method(table, run):
    line = "compare table.csv --methods tlbo,acde --runs 2 --max-evaluations 200"
    rows = [row.split()[:2] for row in run(f"{line} --report report.html").out.splitlines()]
    assert ["tlbo", "2"] in rows
    assert ["acde", "2"] in rows
    assert "acde" in table.with_name("report.html").read_text()
    assert len(json.loads(run(f"{line} --json").out)["runs"]) == 4


@pytest.mark.parametrize(("command", "model"), [("cluster", Spec), ("compare", ComparisonSpec)])
def test_every_spec_field_is_a_flag(command, model):
    flags = [f"--{name.replace('_', '-')}=1" for name in model.model_fields]
    assert (
        stated_fields(build_parser().parse_args([command, "-", *flags]), model).keys()
        == model.model_fields.keys()
    )


@pytest.mark.parametrize("flag", ["--no-refine", "--refine false", "--refine=false"])
def test_a_switch_turns_off_in_each_usual_way(flag):
    arguments = build_parser().parse_args(["cluster", "-", "--method", "tlbo", *flag.split()])
    assert Spec.parse(stated_fields(arguments, Spec)).refine is False


def test_columns_are_chosen_by_name_or_position(table, run):
    result = json.loads(run("cluster table.csv --json --columns x0,2 --columns x3").out)
    assert result["columns"] == ["x0", "x2", "x3"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cluster", "FILE"),
        ("cluster missing.csv", "no such file"),
        ("compare .", "folder"),
        ("cluster table.csv --k-mx 3", "--k-mx"),
        ("cluster table.csv --k three", "integer"),
        ("cluster table.csv --k-min 5 --k-max 2", "k_min"),
        ("cluster table.csv --population 10", "does not apply"),
        ("cluster table.csv --columns height", "height"),
        ("cluster table.csv --output out.doc", ".parquet"),
        ("cluster table.csv --output nowhere/out.csv", "no folder"),
        ("cluster table.csv --output out.csv --report ./out.csv", "overwrite"),
        ("cluster table.csv --url /jobs", "http://"),
        ("predict table.csv table.csv", "not a model"),
        ("serve --port 70000", "65535"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(table, run, line, cause):
    printed = run(line, status=2)
    assert not printed.out
    assert len(printed.err.splitlines()) == 1
    assert cause in printed.err
    assert list(table.parent.iterdir()) == [table]


@pytest.mark.parametrize("flag", ["--output", "--report", "--model"])
@pytest.mark.parametrize("name", ["./table.csv", "soft.csv", "hard.csv"])
def test_the_input_is_never_overwritten(table, run, flag, name):
    table.with_name("soft.csv").symlink_to(table)
    table.with_name("hard.csv").hardlink_to(table)
    assert "overwrite" in run(f"cluster table.csv {flag} {name}", status=2).err
    assert table.read_bytes() == blobs_csv()


@pytest.mark.parametrize("flags", ["", "--json"])
def test_column_names_cannot_drive_the_terminal(table, run, flags):
    table.write_bytes(blobs_csv().replace(b"x0,x1", "a\x1b[2Jb\x9b1m\u202e,[red]c[/]".encode()))
    printed = run(f"cluster table.csv {flags}").out
    assert not set(printed) & set("\x1b\x9b\u202e")
    assert "[red]c[/]" in printed
