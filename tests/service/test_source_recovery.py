"""A job with a source on two workers of one slot each, with something going wrong in its last round."""

import json
import socket
import sys
import uuid
from collections import Counter

import pytest

from autok_service.launch.process import ManagedProcess
from tests.service import gated_worker
from tests.service.calls import WAIT, ended, leaked_keys, metric, problem, read, run, runners
from tests.support import Stack, wait_for
from tests.support.sources import ROWS_OF_A_PART, Folder

FILES = 6
HELD = 4  # the parts at the end of a job that a test holds back
WORKERS = ("worker", "worker2")
QUICK = {"method": "kmeans", "k": 3}


class Scene:
    """Runs one job at a time on the same source, and knows how an undisturbed one goes."""

    def __init__(self, stack, s3):
        self.stack, self.http, self.gate = stack, stack.http, gated_worker.Gate(stack.folder)
        self.folder = Folder(f"{s3.url}/recovery", s3)
        self.source = self.folder / "in"
        self.frame = self.source.fill(FILES, ROWS_OF_A_PART)
        self.restore()
        self.submit()
        self.result, self.labels = self._outcome()
        self.parts = len(self.gate.starts())
        self.restore()

    def restore(self):
        for job in self.http.get("/jobs").json()["items"]:
            self.http.delete(f"/jobs/{job['id']}")
        for name in WORKERS:
            if name not in self.stack.processes or not self.stack.processes[name].running:
                self.start(name)
        self.wait_for_slots(2)
        wait_for(lambda: not leaked_keys(self.stack))
        self.gate.reset()

    def start(self, name, **environment):
        folder = self.stack.folder
        command = [sys.executable, "-P", gated_worker.__file__, str(folder), name]
        environment = self.stack.environment | environment
        self.stack.processes[name] = ManagedProcess(name, command, environment, folder / f"{name}.log")
        self.stack.start(name)

    def wait_for_slots(self, slots):
        wait_for(lambda: metric(self.http, "autok_worker_slots") == slots, seconds=500)

    def submit(self):
        self.destination = self.folder / uuid.uuid4().hex
        self._finished_before = metric(self.http, "autok_parts_finished_total")
        spec = {"source": self.source.url, "destination": self.destination.url, **QUICK}
        self.job_id = self.http.post("/jobs", json=spec).json()["id"]

    def run_until_held(self, slots=2):
        """Each slot then holds a part."""
        self.gate.hold_after(self.parts - HELD)
        self.submit()
        wait_for(lambda: len(self.gate.starts()) == self.parts - HELD + slots)

    def coordinator_and_other(self):
        def coordinates(name):
            lines = map(json.loads, self.stack.log(name).splitlines())
            return any(line.get("job_id") == self.job_id and "step" not in line for line in lines)

        return sorted(WORKERS, key=coordinates, reverse=True)

    def held_by(self, worker):
        return [part for name, part in self.gate.starts() if name == worker][-1]

    def repeated(self):
        return [part for part, count in Counter(part for _, part in self.gate.starts()).items() if count > 1]

    def assert_ends_as_if_undisturbed(self):
        self.gate.open()
        result, labels = self._outcome()
        assert result == self.result
        assert labels.equals(self.labels)
        assert metric(self.http, "autok_parts_finished_total") - self._finished_before == self.parts

    def _outcome(self):
        job = ended(self.http, self.job_id)
        assert job["status"] == "succeeded", job["error"]
        rows = self.destination.rows()
        assert rows["id"].equals(self.frame["id"])
        return (job["result"]["sizes"], job["result"]["clusters"]), rows["cluster"]


@pytest.fixture(scope="module")
def shared_scene(tmp_path_factory, s3):
    settings = {"data_urls": f"{s3.url}/recovery", "lease_seconds": 3}
    with Stack(tmp_path_factory.mktemp("recovery"), workers=0, env=s3.environment, **settings) as stack:
        yield Scene(stack, s3)


@pytest.fixture
def scene(shared_scene):
    shared_scene.restore()
    return shared_scene


def test_a_lost_part_is_repeated_alone(scene):
    scene.run_until_held()
    _, other = scene.coordinator_and_other()
    lost = scene.held_by(other)
    scene.stack.kill(other)
    scene.assert_ends_as_if_undisturbed()
    assert scene.repeated() == [lost]
    assert read(scene.http, scene.job_id)["attempts"] == 1


def test_a_lost_coordinator_repeats_no_finished_part(scene):
    scene.run_until_held()
    coordinator, _ = scene.coordinator_and_other()
    lost = scene.held_by(coordinator)
    scene.stack.kill(coordinator)
    scene.assert_ends_as_if_undisturbed()
    assert scene.repeated() == [lost]
    assert read(scene.http, scene.job_id)["attempts"] == 2


def test_one_slot_is_enough_and_a_worker_that_joins_gets_parts(scene):
    scene.stack.stop("worker2")
    scene.wait_for_slots(1)
    scene.run_until_held(slots=1)
    scene.start("worker2")
    wait_for(lambda: scene.gate.starts()[-1][0] == "worker2")
    scene.assert_ends_as_if_undisturbed()
    assert scene.repeated() == []


def test_a_short_job_passes_and_a_cancel_stops_every_part(scene):
    scene.run_until_held()
    holders = [runner for name in WORKERS for runner in runners(scene.stack, name)]
    run(scene.http, method="kmeans")
    assert scene.http.post(f"/jobs/{scene.job_id}/cancel").json()["status"] == "canceled"
    wait_for(lambda: not any(runner.is_running() for runner in holders))
    assert len(scene.gate.starts()) == scene.parts - HELD + 2
    assert "_SUCCESS" not in scene.destination.names()
    assert [key for key in leaked_keys(scene.stack) if scene.job_id in key] == [f"autok:job:{scene.job_id}"]


def test_a_job_outlasts_a_restart_of_redis(scene):
    scene.run_until_held()
    scene.stack.kill("redis")
    scene.gate.open()
    wait_for(lambda: sum(name.startswith("part") for name in scene.destination.names()) == FILES - HELD + 2)
    scene.stack.start("redis")
    wait_for(lambda: scene.http.get("/jobs").is_success)
    scene.assert_ends_as_if_undisturbed()


def test_a_job_outlasts_a_restart_of_the_store(scene, s3):
    scene.run_until_held()
    s3.kill()
    try:
        scene.gate.open()
        wait_for(lambda: len(scene.repeated()) == 2)
        spec = {"source": scene.source.url, "destination": (scene.folder / "unused").url}
        assert problem(scene.http.post("/jobs", json=spec), 503)["code"] == "storage_unavailable"
    finally:
        s3.start()
    scene.assert_ends_as_if_undisturbed()


def test_a_file_that_changes_meanwhile_fails_the_job_by_name(scene):
    name, rows = f"{FILES - 1}.parquet", scene.frame.tail(ROWS_OF_A_PART)
    scene.run_until_held()
    scene.source.write(name, rows.reverse())
    try:
        scene.gate.open()
        job = ended(scene.http, scene.job_id)
    finally:
        scene.source.write(name, rows)
    assert (job["status"], job["error"]["code"]) == ("failed", "invalid_input")
    assert f"{scene.source.url}/{name} changed" in job["error"]["detail"]
    assert "_SUCCESS" not in scene.destination.names()


def test_a_worker_keeps_to_its_own_prefixes_and_gives_up_on_a_store_that_it_cannot_reach(scene):
    for name in WORKERS:
        scene.stack.stop(name)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        scene.start(
            "worker",
            AUTOK_DATA_URLS=scene.source.url,
            AUTOK_DATA_OUTAGE_SECONDS="0.1",
            AWS_ENDPOINT_URL=f"http://127.0.0.1:{closed.getsockname()[1]}",
        )
        scene.submit()
        refused = ended(scene.http, scene.job_id)["error"]
        given_up = scene.http.post("/jobs", json={"source": scene.source.url}, headers=WAIT).json()["error"]
        scene.stack.stop("worker")
    assert (refused["field"], given_up["code"]) == ("destination", "storage_unavailable")
    assert "AUTOK_DATA_URLS" in refused["detail"]
    assert scene.source.url in given_up["detail"]
