"""The bare service that autok's is compared with, and a job by plain HTTP."""

import io
import sys
from contextlib import contextmanager
from pathlib import Path

from autok_service.launch.process import ManagedProcess
from autok_service.launch.redis_server import running_redis
from tests.support.stack import free_port, status_of


@contextmanager
def bare_service(folder):
    """Yields its URL and its API process. Its Redis is as durable as autok's."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [
        sys.executable,
        "-m",
        "uvicorn",
        "benchmarks.speed.bare:app",
        "--port",
        str(port),
        "--no-access-log",
    ]
    with running_redis(folder) as redis:
        environment = {"BARE_REDIS_URL": redis.url, "PYTHONPATH": str(Path(__file__).parents[2])}
        api = ManagedProcess("api", command, environment, folder / "api.log")
        try:
            api.start()
            api.wait_until(lambda: status_of(f"{url}/jobs/job") == 200, 60)
            yield url, api
        finally:
            api.kill()


def finished(http, content, path="/jobs", **fields):
    """POST a file, and return the job once it has succeeded."""
    if len(content) > 2**20:  # httpx copies all that is left of plain bytes after each partial send
        content = io.BytesIO(content)
    job = (
        http.post(path, content=content, params=fields, headers={"Prefer": "wait=100"})
        .raise_for_status()
        .json()
    )
    assert job["status"] == "succeeded", job
    return job
