"""Real servers that a whole test session shares."""

import os
import signal

import pytest

from autok_service.launch.redis_server import running_redis
from tests.support import Stack
from tests.support.s3 import running_s3


def pytest_configure():
    """A developer's own settings, above all the address of their Redis, must not reach the tests."""
    for name in [name for name in os.environ if name.startswith("AUTOK_")]:
        del os.environ[name]
    # Nor may their cloud account, and no S3 client may ask a metadata service for one.
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
    # Started in the background, this process ignores Ctrl-C, and so would every command under test.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    """A Redis that no API or worker is attached to."""
    with running_redis(tmp_path_factory.mktemp("redis")) as server:
        yield server.url


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A ready service with default settings. A test that kills parts starts its own `Stack`."""
    with Stack(tmp_path_factory.mktemp("service")) as stack:
        yield stack


@pytest.fixture(scope="session")
def s3():
    """An S3-compatible server with one bucket. Each test keeps to a folder of its own in it."""
    with running_s3() as server:
        yield server
