"""A full disk is met with a 507, and never costs a job."""

import shutil

import pytest

from tests.service.calls import CSV, ended, problem, read, redis_of, run, submit
from tests.support import Stack, wait_for
from tests.support.disk import filled, small_disk
from tests.support.greedy import npy


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with (
        small_disk(100) as disk,
        Stack(tmp_path_factory.mktemp("disk"), data_folder=disk, concurrency=1) as stack,
    ):
        yield stack


def upload(stack):
    return stack.http.post("/datasets", content=npy(400_000))


def test_uploads_stop_before_the_disk_is_full_and_deleting_gives_the_room_back(stack):
    http, redis, counts = stack.http, stack.process("redis"), []
    for _ in range(3):  # in all, more than the disk holds
        kept = [wait_for(lambda: upload(stack).json().get("id"))]
        while (answer := upload(stack)).status_code == 201:
            kept.append(answer.json()["id"])
        assert "disk" in problem(answer, 507)["detail"]
        counts.append(len(kept))
        for dataset_id in kept:
            assert http.delete(f"/datasets/{dataset_id}").status_code == 204
        wait_for(lambda: shutil.disk_usage(stack.data_folder).free > 75 * 2**20)
    assert min(counts) >= 4
    assert str(stack.data_folder) in stack.log("api")
    assert redis.is_running()
    assert stack.processes["redis"].running


def test_a_disk_that_something_else_fills_is_named_and_loses_nothing(stack, capfd):
    http = stack.http
    done, datasets = run(http, method="kmeans"), [upload(stack).json()["id"] for _ in range(3)]
    stack.process("worker").suspend()
    waiting = submit(http, method="kmeans")
    with filled(stack.data_folder):
        wait_for(lambda: f"The disk that holds {stack.data_folder}/redis is full" in capfd.readouterr().err)
        if not stack.processes["redis"].running:  # a write fell in the instant before the ballast went
            stack.start("redis")
        stack.process("worker").resume()
        for answer in (upload(stack), http.post("/jobs", content=CSV)):
            problem(answer, 507)
        assert ended(http, waiting)["status"] == "succeeded"
        assert read(http, done["id"]) == done
        for dataset_id in datasets:
            assert http.delete(f"/datasets/{dataset_id}").status_code == 204
        wait_for(lambda: http.post("/jobs", content=CSV).status_code in (200, 202))
    assert redis_of(stack).info()["aof_last_write_status"] == "ok"
