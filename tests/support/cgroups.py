"""Files that stand in for the kernel's, so that a test can have limits without changing the machine's."""

from contextlib import contextmanager

import proclimits
import pytest
from proclimits import _cgroup

from autok.numeric import parallel

_PERIOD = 100_000  # microseconds


@contextmanager
def container_limits(folder, version, *, cores=None, memory=None):
    """Put this process, on a machine of 64 cores and 256 GiB, in a group whose parent has these limits."""
    quota = cores and round(cores * _PERIOD)
    if version == 2:
        mount, membership = "cgroup2 cgroup rw", "0::/pod/container"
        files = {"cgroup.controllers": "cpu memory", "cpu.max": f"{quota or 'max'} {_PERIOD}"}
        files |= {"memory.max": memory or "max", "memory.current": 1, "memory.stat": "inactive_file 0"}
    else:
        mount, membership = "cgroup cgroup rw,cpu,memory", "1:cpu,memory:/pod/container"
        files = {"cpu.cfs_quota_us": quota or -1, "cpu.cfs_period_us": _PERIOD}
        files |= {"memory.limit_in_bytes": memory or 2**63 - 4096, "memory.usage_in_bytes": 1}
        files |= {"memory.stat": "total_inactive_file 0"}
    (folder / "groups/pod/container").mkdir(parents=True)
    for name, content in files.items():
        (folder / "groups/pod" / name).write_text(f"{content}\n")
    machine = {
        "_PROC_SELF_CGROUP": membership,
        "_PROC_SELF_MOUNTINFO": f"30 20 0:25 / {folder}/groups rw - {mount}",
        "_PROC_MEMINFO": f"MemTotal: {256 * 2**20} kB",
        "_SYS_CPU_ONLINE": "0-63",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, content in machine.items():
            (folder / name).write_text(f"{content}\n")
            patch.setattr(_cgroup, name, folder / name)
        patch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
        _forget_limits()
        try:
            yield
        finally:
            _forget_limits()


def _forget_limits():
    proclimits.clear_cache()
    parallel._cpu_limit.cache_clear()
