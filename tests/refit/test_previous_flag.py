"""`autok cluster --previous`."""

import pandas as pd
import pytest

from autok import AutoCluster
from autok_service.cli import main
from tests.support import blobs


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    values, groups = blobs(rows=400, k=4)
    frame = pd.DataFrame(values).add_prefix("x")
    frame.to_csv("now.csv", index=False)
    model = AutoCluster(method="kmeans").fit(frame[groups < 3]).model_
    model.model_copy(update={"cluster_names": {1: "Regulars"}}).save("old.json")

    def run(flags, status=0):
        assert main(f"cluster now.csv {flags}".split()) == status
        return capsys.readouterr()

    return run


def test_the_summary_shows_names_and_moves(run):
    lines = [line.split() for line in run("--previous old.json --model new.json").out.splitlines()]
    assert ["1", "Regulars", "100"] in [line[:3] for line in lines]
    assert ["3", "(new)", "100"] in [line[:3] for line in lines]
    assert lines[lines.index(["from", "to", "rows"]) + 1][1] == "3"
    again = run("--previous new.json").out
    assert "Regulars" in again
    assert "Moves" not in again


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--previous none.json", "none.json: no such file"),
        ("--previous now.csv", "is not a model"),
        ("--previous old.json --model old.json", "would overwrite an input"),
    ],
)
def test_a_wrong_file_is_refused(run, flags, message):
    assert message in run(flags, status=2).err
