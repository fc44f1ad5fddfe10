"""`autok serve` as a person runs it."""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress

import psutil

from autok import Client
from autok_service.launch.redis_server import running_redis
from tests.support import blobs_csv, free_port, wait_for
from tests.support.command import AUTOK, autok
from tests.support.stack import READY_SECONDS


@contextmanager
def serving(folder, port, data="data"):
    log = folder / "serve.log"
    command = [AUTOK, "serve", "--port", str(port), "--data-dir", data, "--workers", "1"]
    with log.open("w") as output:
        server = psutil.Popen(command, cwd=folder, stdout=output, stderr=subprocess.STDOUT, process_group=0)
    try:
        wait_for(lambda: "is ready" in log.read_text() or server.poll() is not None, READY_SECONDS)
        assert server.poll() is None, log.read_text()
        with Client(f"http://127.0.0.1:{port}") as client:
            yield server, client
    finally:
        with suppress(psutil.NoSuchProcess):
            server.kill()
        server.wait()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ctrl_c_stops_everything_and_the_jobs_survive(tmp_path):
    for module in ("celery", "celeryconfig", "autok_worker", "numpy", "random", "worker"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('a module of the user was imported')")
    port, data = free_port(), "a folder whose name is too long for a socket " * 3
    with serving(tmp_path, port, data) as (server, client):
        job = client.submit(blobs_csv())
        result = job.wait()
        family = server.children(recursive=True)
        os.killpg(server.pid, signal.SIGINT)
        assert server.wait(60) == 0
        wait_for(lambda: all(map(is_gone, family)), 5)
    assert "Traceback" not in (tmp_path / "serve.log").read_text()
    with serving(tmp_path, port, data) as (_, client):
        assert client.job(job.id).wait() == result


def test_dead_parts_come_back_and_none_outlives_a_kill(tmp_path):
    with serving(tmp_path, free_port()) as (server, client):
        processes = [child for child in server.children() if child.name() != "sh"]
        assert len(processes) == 3
        family = server.children(recursive=True)
        job = client.submit(blobs_csv())
        for process in processes:
            process.kill()
        assert job.wait().k == 3
        assert client.cluster(blobs_csv(k=2)).k == 2
        assert all(map(is_gone, family))

        family = server.children(recursive=True)
        server.kill()
        wait_for(lambda: all(map(is_gone, family)), 5)


def test_a_data_folder_in_use_is_refused(tmp_path):
    with running_redis(tmp_path):
        assert (
            "another autok" in autok("serve", "--port", free_port(), "--data-dir", tmp_path, status=1).stderr
        )


def test_a_busy_port_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        message = autok("serve", "--port", port, "--data-dir", tmp_path, status=1).stderr
    assert message == f"autok: port {port} is in use; stop what holds it, or pass another --port\n"


def test_an_open_address_needs_keys_or_the_flag(tmp_path):
    refusal = autok(
        "serve", "--host", "0.0.0.0", "--port", free_port(), "--data-dir", tmp_path, status=1, timeout=60
    )
    assert "AUTOK_API_KEYS" in refusal.stderr
    assert "--allow-open-access" in refusal.stderr
    assert not list(tmp_path.iterdir())
