"""Named models from the client and the command line."""

import shlex

import polars as pl
import pytest

from autok import Client, InputError, Model
from autok.client import ServiceError
from autok_service.cli import main
from tests.support import blobs


@pytest.fixture
def client(service):
    with Client(service.url) as client:
        yield client
        for model in client.models():
            client.delete_model(model.name)


@pytest.fixture
def run(service, capsys):
    def run(line, status=0):
        assert main(shlex.split(line.replace("URL", f"--url {service.url}"))) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_a_handle_stays_with_its_version(client, table):
    job = client.submit(table, k=3)
    labels = job.wait().labels
    first = job.publish("Kunden v1.0")
    first.name_clusters({0: "Regulars"})
    second = client.publish(first.name, job.model())
    assert client.models() == [second] == [client.model(first.name)]
    assert client.model(first.name, 1) == first
    assert (first.model().cluster_names, second.cluster_names) == ({0: "Regulars"}, {})
    assert first.predict(pl.read_csv(table)).labels.tolist() == labels
    assert pl.read_csv(first.predict_rows(table))["cluster"].to_list() == labels
    assert first.to_sql("people", "sqlite") == job.to_sql("people", "sqlite")
    client.delete_model(first.name, 1)
    with pytest.raises(ServiceError, match="no such model"):
        first.predict(table)
    assert client.models() == [second]


def test_a_name_cannot_lead_elsewhere(client, table):
    job = client.submit(table, k=3)
    job.wait()
    with pytest.raises(InputError, match="name"):
        job.publish("..")
    with pytest.raises(ServiceError):
        client.delete_model(f"../jobs/{job.id}")
    assert job.wait()


def test_any_kind_of_model_can_be_followed(client, tmp_path):
    points = blobs()[0]
    job = client.submit(points, k=3)
    labels = job.wait().labels
    named = job.publish("segments")
    job.model().save(tmp_path / "model.json")
    for previous in (job, job.id, named, named.name, job.model(), tmp_path / "model.json"):
        result = client.cluster(points, previous=previous)
        assert result.labels == labels
        assert result.changes is not None
    assert client.models() == [named]


def test_the_command_manages_models(client, table, run):
    run("cluster table.csv --k 3 --model model.json")
    assert run("models list URL") == "There are no models.\n"
    assert run("models publish segments model.json URL").startswith("segments, version 1,")
    job = client.submit(table, k=2)
    job.wait()
    run(f"models publish segments --job {job.id} URL")
    assert run("models list URL").split()[4:6] == ["2", "2"]

    run("models name segments '0=Big = good' 2=Lapsed --version 1 URL")
    assert "2  Lapsed" in run("models show segments --version 1 URL")
    assert "no cluster 2" in run("models name segments 2=Lapsed URL", 2)
    assert "0=Regulars" in run("models name segments Regulars URL", 2)
    run("models save segments saved.json --version 1 URL")
    assert Model.load("saved.json").cluster_names == {0: "Big = good", 2: "Lapsed"}

    sql = run("sql model.json --table people --dialect postgres")
    assert sql == client.model("segments", 1).to_sql("people", "postgres") + "\n"
    assert run("sql segments --version 1 --table people --dialect postgres URL") == sql
    assert "--url" in run("sql model.json --version 1", 2)

    run("models delete segments --version 2 URL")
    assert client.model("segments").version == 1
    run("models delete segments URL")
    assert "no such model" in run("models show segments URL", 1)
    run("models publish segments table.csv URL", 2)


def test_the_command_publishes_a_run_and_follows_a_file(client, table, run):
    assert "--url" in run("cluster table.csv --publish segments", 2)
    assert "name" in run("cluster table.csv --publish a/b URL", 2)
    run("cluster table.csv --k 3 --model model.json")
    run("cluster table.csv --previous model.json --publish segments URL")
    assert [model.name for model in client.models()] == ["segments"]
    assert run("predict segments table.csv URL") == run("predict model.json table.csv")


def test_a_deleted_model_never_answers_and_its_handle_takes_no_other(client, table):
    three, two = client.submit(table, k=3), client.submit(table, k=2)
    labels = three.wait().labels, two.wait().labels
    old = three.publish("segments")
    assert old.predict(table).labels.tolist() == labels[0]
    client.delete_model("segments")
    new = two.publish("segments")
    assert (new.version, new.predict(table).labels.tolist()) == (old.version, labels[1])
    with pytest.raises(ServiceError, match="no such model"):
        old.predict(table)


def test_scored_rows_have_their_confidence(client, run, table, tmp_path):
    job = client.submit(table, k=3)
    job.wait()
    confidence = job.publish("segments").predict(table).confidence
    run(f"predict segments {table} URL --output {tmp_path}/scored.parquet")
    assert pl.read_parquet(tmp_path / "scored.parquet")["confidence"].to_list() == pytest.approx(confidence)
