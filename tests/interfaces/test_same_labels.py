"""Every interface gives the same labels for the same file."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest

from autok import AutoCluster, Client
from tests.support import blobs
from tests.support.command import autok


@pytest.mark.parametrize("fields", [{}, {"method": "tlbo", "max_evaluations": 500}], ids=["auto", "tlbo"])
def test_every_door_agrees(service, table, fields):
    points, truth = blobs(240)
    points += np.random.default_rng(1).normal(scale=3, size=points.shape)  # so that borders matter
    points[::37, 1] = np.nan
    frame = pd.DataFrame(points.round(2), columns=["length", "depth", "span", "mass"])
    frame.assign(id=range(1, 241), island=np.array(["a", "b", "c"])[truth]).to_csv(table, index=False)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in fields.items()]

    answer = service.http.post(
        "/jobs", content=table.read_bytes(), params=fields, headers={"Prefer": "wait=100"}
    )
    expected = answer.json()["result"]["labels"]
    assert len(expected) == 240
    assert len(set(expected)) > 1
    with Client(service.url) as client:
        assert client.cluster(table, **fields).labels == expected
        assert client.cluster(pd.read_csv(table), **fields).labels == expected
    for read in (pd.read_csv, pl.read_csv):
        assert AutoCluster(**fields).fit(read(table)).labels_.tolist() == expected
    for name, place in {"here": [], "there": ["--url", service.url]}.items():
        files = ["--output", f"{name}.csv", "--model", f"{name}.json", "--report", f"{name}.html"]
        assert (
            json.loads(autok("cluster", table, "--json", *flags, *files, *place).stdout)["labels"] == expected
        )
    assert table.with_name("here.csv").read_bytes() == table.with_name("there.csv").read_bytes()
    assert json.loads(autok("predict", "there.json", table, "--json").stdout)["labels"] == expected


def test_roles_mean_the_same_in_every_interface(service, table):
    sizes = pd.Categorical(["gold", "tin", "silver"] * 20, ["tin", "silver", "gold"], ordered=True)
    frame = pd.DataFrame(
        {"id": np.arange(60), "x": np.arange(60) % 7 / 2, "shop": [1, 2] * 30, "tier": sizes}
    )
    frame.to_parquet(table)
    roles, content = {"id": "number", "x": "text", "shop": "category"}, table.read_bytes()
    fields = {"method": "kmeans", "k": 2, "columns": ["id", "shop", "tier"]}
    spec, expected = fields | {"roles": roles}, ["id", "shop=1", "shop=2", "tier"]
    assert AutoCluster(**spec).fit(frame).result_.columns == expected

    dataset_id = service.http.post("/datasets", content=content).json()["id"]
    for request in (
        {"json": spec | {"dataset_id": dataset_id}},
        {"files": {"file": content}, "data": {"spec": json.dumps(spec)}},
        {"content": content, "params": fields | {"roles": json.dumps(roles)}},
        {"content": content, "params": fields | {"roles": ["id:number,x:text", "shop=category"]}},
    ):
        job = service.http.post("/jobs", headers={"Prefer": "wait=100"}, **request).json()
        assert (job["spec"]["roles"], job["result"]["columns"]) == (roles, expected)
    refused = service.http.post("/jobs", content=content, params={"roles": "shops:id"})
    assert (refused.status_code, refused.json()["field"]) == (422, "roles")

    with Client(service.url) as client:
        assert client.cluster(frame, **spec).columns == expected
        array = frame.iloc[:, :3].to_numpy()
        assert client.cluster(array, method="kmeans", roles={1: "id"}).columns == ["column_0", "column_2"]
    flags = ["--method=kmeans", "--columns=id,shop,tier", "--roles=id=number,x=text", "--roles=shop=category"]
    assert json.loads(autok("cluster", table, "--json", *flags).stdout)["columns"] == expected
