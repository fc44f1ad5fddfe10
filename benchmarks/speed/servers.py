"""The bare service that autok's is compared with, and a job by plain HTTP."""

import io
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autok_service.launch.part import Part
from autok_service.launch.redis_server import running_redis
from tests.support.stack import free_port, status_of

_BARE = "benchmarks.speed.bare"


@contextmanager
def bare_service(folder):
    """Yields its URL and its parts by name. Its Redis is as durable as autok's."""
    port = free_port()
    commands = {
        "worker": ["celery", "--app", f"{_BARE}:celery", "worker", "--concurrency", "2"],
        "api": ["uvicorn", f"{_BARE}:app", "--port", str(port), "--no-access-log"],
    }
    with ExitStack() as running:
        redis = running.enter_context(running_redis(folder))
        environment = {"BARE_REDIS_URL": redis.url, "PYTHONPATH": str(Path(__file__).parents[2])}
        parts = {"redis": redis.part}
        for name, command in commands.items():
            parts[name] = Part(name, [sys.executable, "-m", *command], environment, folder / f"{name}.log")
            running.callback(parts[name].kill)
            parts[name].start()
        url = f"http://127.0.0.1:{port}"
        parts["api"].wait_until(lambda: status_of(f"{url}/jobs/job") == 200, 60)
        yield url, parts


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
