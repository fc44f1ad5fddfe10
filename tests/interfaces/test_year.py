"""A segmentation's whole year, against real processes."""

import io
import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from autok import Client
from autok.prediction.outcome import PredictionWarning
from tests.service.calls import problem
from tests.support import Stack
from tests.support.command import autok

PAGE = Path(__file__).parents[2] / "docs/segments.md"
# Days since the last order, orders a year, and pounds spent.
GROUPS = {"Regulars": (20, 30, 900), "Lapsed": (250, 4, 150), "Big spenders": (60, 12, 5000)}


def customers(seed, sizes=(300, 200, 100)):
    """A month's table, and each customer's true group."""
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat(list(GROUPS), sizes))
    values = np.array([GROUPS[group] for group in groups]) * rng.lognormal(0, 0.12, (len(groups), 3))
    table = pl.DataFrame(values.round(2), ["recency", "orders", "spend"], orient="row")
    return table.insert_column(0, pl.Series("customer", [f"C{n:05}" for n in range(len(groups))])), groups


def labelled_by(sql, table):
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE customers (customer TEXT, recency REAL, orders REAL, spend REAL)")
        database.executemany("INSERT INTO customers VALUES (?, ?, ?, ?)", table.rows())
        return [cluster for (cluster,) in database.execute(f"SELECT cluster FROM ({sql}) ORDER BY customer")]


def test_a_year_of_segments(tmp_path):
    with Stack(tmp_path, concurrency=1) as stack, Client(stack.url) as client:
        # January: fit, publish and name. The job then goes, and everything is killed.
        january, groups = customers(1)
        job = client.submit(january, name="January")
        names = dict(zip(job.wait().labels, groups.tolist(), strict=True))
        assert sorted(names.values()) == sorted(GROUPS)
        job.publish("segments").name_clusters(names)
        job.delete()
        stack.kill_all()
        for process in ("redis", "worker", "api"):
            stack.start(process)

        # February: score, and get the customers' ids back.
        february, groups = customers(2)
        segments = client.model("segments")
        scored = segments.predict(february)
        assert [segments.cluster_names[label] for label in scored.labels] == groups.tolist()
        assert not scored.drift.drifted
        assert np.median(scored.confidence) > 0.9
        rows = pl.read_csv(io.BytesIO(segments.predict_rows(february)))
        assert rows.select("customer", "cluster").equals(february.select("customer", cluster=scored.labels))

        # March: one export is in pence, and another has lost its amounts.
        in_pence = february.with_columns(pl.col("spend") * 100)
        with pytest.warns(PredictionWarning, match="drift"):
            segments.predict_rows(in_pence)
        with pytest.warns(PredictionWarning, match="spend"):
            drift = segments.predict(in_pence).drift
        assert (drift.drifted, drift.columns) == (True, ["spend"])
        redacted = february.with_columns(spend=pl.lit("REDACTED")).write_csv()
        assert (
            problem(stack.http.post("/models/segments/predict", content=redacted), 422)["column"] == "spend"
        )

        # June: refit. The groups' order of size is reversed, which would renumber a fresh fit.
        june, groups = customers(6, sizes=(120, 200, 280))
        refit = client.submit(june, previous="segments")
        result = refit.wait()
        assert {each.cluster: each.name for each in result.clusters} == names
        assert [names[label] for label in result.labels] == groups.tolist()
        assert (result.changes.kept_share, result.changes.new, result.changes.gone) == (1, [], [])
        refitted = refit.publish("segments")
        assert (refitted.version, refitted.cluster_names) == (2, names)
        assert client.model("segments", 1).predict(february).labels.tolist() == scored.labels.tolist()

        # December: the database labels its own table.
        december, groups = customers(12)
        labels = labelled_by(refitted.to_sql("customers", "sqlite"), december)
        assert [names[label] for label in labels] == groups.tolist()


def test_the_commands_in_the_manual_do_the_same(service, tmp_path):
    months = {name: customers(seed)[0] for seed, name in enumerate(("january", "february", "june"))}
    for name, table in months.items():
        table.write_csv(tmp_path / f"{name}.csv")
    lines = "".join(re.findall(r"(?s)```sh\n(.*?)```", PAGE.read_text())).replace("$URL", service.url)
    commands = [shlex.split(line)[1:] for line in lines.splitlines() if line.startswith("autok ")]
    *_, refit, sql = (autok(*command, cwd=tmp_path).stdout for command in commands)
    assert "Regulars" in refit
    scored = pl.read_csv(tmp_path / "scored.csv")
    assert labelled_by(sql, months["february"]) == scored["cluster"].to_list()
    assert service.http.get("/models/segments").json()["versions"] == [1, 2]
    service.http.delete("/models/segments")
