"""Start a worker: compile, fork the pool, then take tasks."""

import gc
import signal
import time
from ctypes import c_bool
from functools import cache
from importlib import import_module
from multiprocessing.sharedctypes import RawValue
from typing import Any

import billiard
from celery import signals
from celery.utils.log import get_multiprocessing_logger
from celery.worker import state
from celery.worker.consumer import Consumer

from autok.errors import AutokError
from autok.numeric.parallel import machine_cores
from autok.warmup import warm_up
from autok_jobs.logs import configure_logging, log
from autok_jobs.queue import TASK, make_celery, publish
from autok_jobs.server.checks import wait_for_redis
from autok_jobs.settings import Settings, share_of_memory_limit
from autok_worker.heartbeats import Heartbeats
from autok_worker.presence import presence_step
from autok_worker.slot import Slot

_RECONNECT_SECONDS = 0.5  # so that jobs resume within a second of Redis's return
_REMINDER_SECONDS = 30  # between log lines during an outage
_CHILD_START_SECONDS = 30  # Celery's 4 s is too short on a busy machine
_SLOT_BYTES = 2**30  # what a slot may hold between jobs


def default_slots() -> int:
    """One for each core, as far as a container's memory allows."""
    cores, memory = machine_cores(), share_of_memory_limit(1)
    return min(cores, max(1, memory // _SLOT_BYTES)) if memory else cores


def run_worker(concurrency: int | None = None) -> int:
    """Run until SIGTERM or SIGINT, and return the exit status."""
    settings = Settings.load()
    slots = default_slots() if concurrency is None else concurrency
    if slots < 1:
        raise AutokError("the concurrency must be at least 1")
    configure_logging(settings.log_level)
    wait_for_redis(settings.redis_url)
    log("worker is loading its kernels; the first start after installing compiles them")
    warm_up()
    import_module("polars")  # once for all runners; importing it before a fork is safe, running it is not
    gc.freeze()  # so that collections in the children do not copy the pages that they share

    # The children need the loaded kernels and this function's state. On macOS, billiard would spawn them.
    billiard.set_start_method("fork", force=True)
    app = make_celery(settings)
    stopping, heartbeats = RawValue(c_bool), Heartbeats(slots)

    @cache
    def slot_of_this_process() -> Slot:
        return Slot(settings, lambda due: publish(app, due), lambda: bool(stopping.value), heartbeats.beat)

    def run(task_id: str) -> None:
        with heartbeats.busy():
            slot_of_this_process().run(task_id)

    def stop(*_: Any) -> None:
        stopping.value = True  # the slots see this, and hand their tasks back
        state.should_stop = 0  # the exit status

    class QuietWorker(app.Worker):  # type: ignore[misc, name-defined]
        def install_platform_tweaks(self, _: Any) -> None:
            """In place of Celery's handlers, which print outside the log."""
            signal.signal(signal.SIGTERM, stop)
            signal.signal(signal.SIGINT, stop)
            get_multiprocessing_logger().propagate = True  # or the pool's own log would bypass ours too

    app.task(run, name=TASK, lazy=False)
    app.conf.update(worker_consumer=_ReconnectingConsumer, worker_proc_alive_timeout=_CHILD_START_SECONDS)
    app.steps["consumer"].add(presence_step(settings, heartbeats))
    signals.worker_process_init.connect(lambda **_: heartbeats.start_in_child(), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)  # having a receiver keeps our format
    quiet = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True, "quiet": True}
    worker = QuietWorker(concurrency=slots, pool_cls="prefork", redirect_stdouts=False, **quiet)
    worker.start()
    return int(worker.exitcode or 0)


class _ReconnectingConsumer(Consumer):  # type: ignore[misc]
    """Reconnects at a steady pace. Celery's back-off would idle for up to 30 s after Redis is back."""

    def ensure_connected(self, conn: Any) -> Any:
        pace = {"interval_start": _RECONNECT_SECONDS, "interval_step": 0, "interval_max": _RECONNECT_SECONDS}
        told = time.monotonic()

        def on_error(*_: Any) -> None:
            nonlocal told
            state.maybe_shutdown()
            if time.monotonic() >= told:
                log("worker is waiting for Redis")
                told = time.monotonic() + _REMINDER_SECONDS

        return conn.ensure_connection(on_error, None, **pace)
