"""Spread work over cores with plain threads, which unlike OpenMP survive a fork."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_BLOCK_CELLS = 2**19  # 4 MB of float64: worth a thread, and fixed so that sums never depend on the cores


def machine_cores() -> int:
    """The cores that this process may run on, or fewer if its container has a CPU limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, math.ceil(_cpu_limit() or cores))


@cache
def _cpu_limit() -> float | None:
    from proclimits import get_cpu_limit  # work that is never spread does not wait for the import

    return get_cpu_limit()


_allowance: ContextVar[Callable[[], int]] = ContextVar("allowance", default=machine_cores)


@contextmanager
def core_allowance(allowance: Callable[[], int]) -> Iterator[None]:
    """Ask `allowance` how many cores to use before each parallel step. Results never depend on it."""
    token = _allowance.set(allowance)
    try:
        yield
    finally:
        _allowance.reset(token)


def parallel_map(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """Apply `work` to each item, in order. Parallel steps inside `work` run on their own thread alone."""
    threads = min(len(items), _allowance.get()()) if len(items) > 1 else 1
    if threads <= 1:
        return [work(item) for item in items]
    pool = ThreadPoolExecutor(threads, initializer=_allowance.set, initargs=(lambda: 1,))
    try:
        return [_outcome(future) for future in [pool.submit(work, item) for item in items]]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for the running items


def _outcome(future: Future[Outcome]) -> Outcome:
    # polars installs a signal handler under which a wait without a timeout is deaf to Ctrl-C.
    while not future.done():
        wait([future], timeout=0.2)
    return future.result()


def map_blocks(work: Callable[[slice], Outcome], n_rows: int, width: int) -> list[Outcome]:
    """Apply `work` to consecutive blocks of rows, each of a few megabytes at `width` cells a row."""
    step = max(1, _BLOCK_CELLS // max(1, width))
    if 0 < n_rows <= step:  # a few rows to predict come here several times a request
        return [work(slice(0, n_rows))]
    return parallel_map(work, [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)])
