"""Threads follow a container's CPU limit."""

import threading

import pytest

from autok.numeric.parallel import machine_cores, parallel_map
from tests.support.cgroups import container_limits

pytestmark = pytest.mark.parametrize("version", [1, 2])


@pytest.mark.parametrize(("limit", "cores"), [(None, 64), (0.25, 1), (2.5, 3), (8, 8), (100, 64)])
def test_the_limit_is_rounded_up_to_whole_cores(tmp_path, version, limit, cores):
    with container_limits(tmp_path, version, cores=limit):
        assert machine_cores() == cores


def test_a_limit_of_one_core_starts_no_thread(tmp_path, version):
    with container_limits(tmp_path, version, cores=1):
        assert set(parallel_map(lambda _: threading.get_ident(), range(8))) == {threading.get_ident()}
