"""The faults of the fault run. Each returns once it is over and the service's processes are back."""

import time
from contextlib import ExitStack, suppress
from functools import partial

import psutil

from tests.support import blobs_csv, wait_for
from tests.support.disk import filled
from tests.support.greedy import begin_export
from tests.support.stack import status_of

STUCK_SECONDS = 120
FREEZE_SECONDS = 6, 12  # on either side of a lease, and past Redis's timeout


def kill(names, stack, rng):
    for name in names:
        stack.process(name).kill()
    time.sleep(rng.uniform(0, 2))
    for name in names:
        stack.start(name, wait=False)
    # Not /readyz, which for a few seconds still counts a dead worker.
    wait_for(lambda: stack.pool_children() and status_of(f"{stack.url}/jobs") == 200, STUCK_SECONDS, 0.2)


def kill_a_pool_child(stack, rng):
    """The worker replaces it."""
    with suppress(psutil.NoSuchProcess):
        _pool_child(stack, rng).kill()


def freeze(name, stack, rng):
    parent = stack.process(name)
    with ExitStack() as frozen:
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.suspend()
                frozen.callback(_resume, process)
        time.sleep(rng.uniform(*FREEZE_SECONDS))


def freeze_a_pool_child(stack, rng):
    """It is never resumed: the worker must replace it."""
    child = _pool_child(stack, rng)
    child.suspend()
    wait_for(lambda: child not in stack.pool_children(), STUCK_SECONDS)


def fail_over(stack, _):
    """The old primary stays up until a job has run without it."""
    with stack.failed_over():
        accepted = wait_for(lambda: stack.http.post("/jobs", content=blobs_csv()).headers.get("location"))
        wait_for(lambda: stack.http.get(accepted).json().get("status") == "succeeded", STUCK_SECONDS, 0.2)
        stack.http.delete(accepted).raise_for_status()


def fill_the_disk(stack, rng):
    def uploads_are_refused():
        stack.processes["redis"].restart_if_ended()  # as `autok serve` does
        return stack.http.post("/datasets", content=blobs_csv()).status_code == 507

    with filled(stack.data_folder):
        wait_for(uploads_are_refused, STUCK_SECONDS)
        time.sleep(rng.uniform(1, 3))
        wait_for(uploads_are_refused, STUCK_SECONDS)

    def takes_writes():
        stack.processes["redis"].restart_if_ended()  # one that started on the full disk may end again
        answer = stack.http.post("/datasets", content=blobs_csv())
        return answer.is_success and stack.http.delete(f"/datasets/{answer.json()['id']}").is_success

    wait_for(takes_writes, STUCK_SECONDS, 0.2)


def abandon_exports(stack, rng):
    """`stack.large_job` must still be exported for a caller who waits."""
    with ExitStack() as links:
        for _ in range(3):
            links.enter_context(begin_export(stack.url, stack.large_job))
        time.sleep(rng.uniform(1, 3))
    stack.http.get(f"/jobs/{stack.large_job}/rows").raise_for_status()


FAULTS = {
    "killed pool child": kill_a_pool_child,
    **{f"killed {name}": partial(kill, [name]) for name in ("worker", "api", "redis")},
    "all killed": partial(kill, ["redis", "worker", "api"]),
    "frozen pool child": freeze_a_pool_child,
    **{f"frozen {name}": partial(freeze, name) for name in ("worker", "api", "redis")},
    "failover": fail_over,
    "full disk": fill_the_disk,
    "abandoned exports": abandon_exports,
}


def _pool_child(stack, rng):
    """One that is computing, if there is one."""
    children = wait_for(stack.pool_children)
    return rng.choice([child for child in children if _is_busy(child)] or children)


def _is_busy(process):
    with suppress(psutil.NoSuchProcess):
        return any(each.status() == psutil.STATUS_RUNNING for each in (process, *process.children()))
    return False


def _resume(process):
    with suppress(psutil.NoSuchProcess):
        process.resume()
