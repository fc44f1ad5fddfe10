"""Stacks for the service's tests."""

import sys

import pytest

from autok_service.launch.process import ManagedProcess
from tests.service import misbehaving_worker
from tests.service.harness import Harness
from tests.support import Stack


@pytest.fixture
def http(service):
    return service.http


@pytest.fixture
def harness(redis_url):
    harness = Harness(redis_url)
    harness.redis.flushall()
    yield harness
    harness.loop.run(harness.store.redis.aclose(close_connection_pool=True))
    harness.loop.close()


@pytest.fixture(scope="session")
def one_slot_stack(tmp_path_factory):
    settings = {
        "lease_seconds": 4,
        "hung_seconds": 5,
        "max_job_memory_bytes": 600 * 2**20,
        "short_job_seconds": 8,
    }
    with Stack(tmp_path_factory.mktemp("one-slot"), workers=0, **settings) as stack:
        command = [sys.executable, "-P", misbehaving_worker.__file__, "1"]
        stack.processes["worker"] = ManagedProcess(
            "worker", command, stack.environment, stack.folder / "worker.log"
        )
        yield stack


@pytest.fixture
def one_slot(one_slot_stack):
    """A ready stack with no jobs, whose worker runs one at a time and can be made to misbehave."""
    stack = one_slot_stack
    for name in ("redis", "api", "worker"):
        if not stack.processes[name].running:
            stack.start(name)
    stack.wait_until_ready()
    yield stack
    for path in ("/jobs", "/comparisons"):
        for job in stack.http.get(path, params={"limit": 1000}).json()["items"]:
            stack.http.delete(f"{path}/{job['id']}")
