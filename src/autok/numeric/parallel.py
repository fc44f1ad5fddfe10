"""Spread work over cores with plain threads, which unlike OpenMP survive a fork."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from threading import Lock
from typing import Any, Generic, TypeVar, cast

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_BLOCK_CELLS = 2**19  # 4 MB of float64: worth a thread, and fixed so that sums never depend on the cores
_LONG_COLUMN = 50_000  # rows; a shorter one spends its time in Python, where threads take turns


def machine_cores() -> int:
    """The cores that this process may run on, or fewer if its container has a CPU limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, math.ceil(_cpu_limit() or cores))


@cache
def _cpu_limit() -> float | None:
    from proclimits import get_cpu_limit  # work that is never spread does not wait for the import

    return get_cpu_limit()


class _SpareCores:
    """The cores that a parallel step, and all steps inside it, are not using."""

    def __init__(self, count: int) -> None:
        self._count, self._lock = count, Lock()

    def take(self) -> bool:
        with self._lock:
            is_free = self._count > 0
            self._count -= is_free
            return is_free

    def add(self, count: int) -> None:
        with self._lock:
            self._count += count


_allowance: ContextVar[Callable[[], int]] = ContextVar("allowance", default=machine_cores)
_spare: ContextVar[_SpareCores | None] = ContextVar("spare", default=None)


@contextmanager
def core_allowance(allowance: Callable[[], int]) -> Iterator[None]:
    """Ask `allowance` how many cores to use before each parallel step. Results never depend on it."""
    with _setting(_allowance, allowance), _setting(_spare, None):
        yield


@contextmanager
def _setting(variable: ContextVar[Item], value: Item) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def parallel_map(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """Apply `work` to each item, and raise the error of the first that fails.

    The calling thread works too. Parallel steps inside `work` take up the cores that fall idle, so a few
    uneven items still keep all of them busy.
    """
    if len(items) < 2:
        return [work(item) for item in items]
    return _SharedMap(work, items, _spare.get() or _SpareCores(_allowance.get()() - 1)).run()


class _SharedMap(Generic[Item, Outcome]):
    """Threads take the items in order. Before each item, the caller starts a helper on any spare core."""

    def __init__(self, work: Callable[[Item], Outcome], items: Sequence[Item], spare: _SpareCores) -> None:
        self._work, self._waiting, self._spare = work, deque(enumerate(items)), spare
        self._outcomes: dict[int, Outcome] = {}
        self._errors: dict[int, Exception] = {}

    def run(self) -> list[Outcome]:
        pool = ThreadPoolExecutor(len(self._waiting), initializer=_spare.set, initargs=(self._spare,))
        helpers: list[Future[None]] = []
        try:
            with _setting(_spare, self._spare):
                for place, item in self._take():
                    for _ in range(len(self._waiting)):
                        if not self._spare.take():
                            break
                        helpers.append(pool.submit(self._help))
                    self._apply(place, item)
            if helpers:
                self._wait_for(helpers)
        finally:
            self._waiting.clear()
            pool.shutdown(wait=False)  # Ctrl-C must not wait for the running items
        if self._errors:
            raise self._errors[min(self._errors)]
        return [self._outcomes[place] for place in range(len(self._outcomes))]

    def _take(self) -> Iterator[tuple[int, Item]]:
        with suppress(IndexError):
            while not self._errors:
                yield self._waiting.popleft()

    def _apply(self, place: int, item: Item) -> None:
        try:
            self._outcomes[place] = self._work(item)
        except Exception as error:
            self._errors[place] = error

    def _help(self) -> None:
        try:
            for place, item in self._take():
                self._apply(place, item)
        finally:
            self._spare.add(1)

    def _wait_for(self, helpers: list[Future[None]]) -> None:
        """The caller's core is spare meanwhile. It takes it back unasked, since it may hold a lock."""
        self._spare.add(1)
        for helper in helpers:
            # polars installs a signal handler under which a wait without a timeout is deaf to Ctrl-C.
            while not helper.done():
                wait([helper], timeout=0.2)
            helper.result()
        self._spare.add(-1)


def side_by_side(first: Callable[[], Item], second: Callable[[], Outcome]) -> tuple[Item, Outcome]:
    """Run two steps that do not depend on each other."""
    one, other = parallel_map(lambda step: step(), (first, second))
    return cast(Item, one), cast(Outcome, other)


def map_blocks(work: Callable[[slice], Outcome], n_rows: int, width: int) -> list[Outcome]:
    """Apply `work` to consecutive blocks of rows, each of a few megabytes at `width` cells a row."""
    step = max(1, _BLOCK_CELLS // max(1, width))
    if 0 < n_rows <= step:  # a few rows to predict come here several times a request
        return [work(slice(0, n_rows))]
    return parallel_map(work, [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)])


def map_columns(work: Callable[[Item], Outcome], columns: Sequence[Item], n_rows: int) -> list[Outcome]:
    """Apply `work` to each column, with threads if the columns are long enough to be worth them."""
    return parallel_map(work, columns) if n_rows >= _LONG_COLUMN else [work(column) for column in columns]


class unlocked_property(Generic[Outcome]):
    """`cached_property` as Python 3.12 has it. In 3.11 all instances share a lock, so threads take turns."""

    def __init__(self, compute: Callable[[Any], Outcome]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> Outcome:
        value = vars(instance)[self._compute.__name__] = self._compute(instance)
        return value
