"""Defaults follow a container's CPU and memory limits."""

import pytest

from autok_jobs.settings import Settings
from autok_service.launch.serving import storage_setting
from autok_worker.main import default_slots
from tests.support.cgroups import container_limits

GIB = 2**30
pytestmark = pytest.mark.parametrize("version", [1, 2])


@pytest.mark.parametrize(
    ("cores", "memory", "slots"), [(None, None, 64), (4, 16 * GIB, 4), (None, 3 * GIB, 3), (4, GIB // 2, 1)]
)
def test_slots_fit_the_tighter_limit(tmp_path, version, cores, memory, slots):
    with container_limits(tmp_path, version, cores=cores, memory=memory):
        assert default_slots() == slots


def test_jobs_and_storage_stay_within_the_memory_limit_unless_set(tmp_path, version, monkeypatch):
    with container_limits(tmp_path, version, memory=10 * GIB):
        assert Settings.load().max_job_memory_bytes == 8 * GIB
        assert storage_setting() == {"AUTOK_MAX_STORAGE_BYTES": str(4 * GIB)}
        monkeypatch.setenv("AUTOK_MAX_STORAGE_BYTES", "5")
        assert storage_setting() == {"AUTOK_MAX_STORAGE_BYTES": "5"}


def test_without_a_limit_nothing_is_bounded(tmp_path, version):
    with container_limits(tmp_path, version):
        assert Settings.load().max_job_memory_bytes is None
        assert storage_setting() == {}
