"""Processes for heavy work, which would otherwise hold the interpreter's lock or exhaust the API's memory."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from autok_service.api.compute.child import Call, Child
from autok_service.api.compute.places import POOL_SIZE, Places

_SMALL_CPU_SECONDS = 3  # several times what a report takes
_TICK_SECONDS = 1  # a call that takes longer than this is likely to keep the next one waiting


class ProcessPool:
    """Unlike `ProcessPoolExecutor`, it passes open files, and a process's end fails only its own call."""

    def __init__(self, most_wait_seconds: float) -> None:
        self._idle: list[Child] = []  # the last is the likeliest to be warm
        self._places = Places(most_wait_seconds)
        self._threads = ThreadPoolExecutor(2 * POOL_SIZE)  # one waits on each process, and on each that dies

    async def warm_up(self) -> None:
        """Start the first process at full priority: a busy machine must not hold up readiness."""
        async with self._places.hold("", large=False):
            child = Child()
            try:
                await asyncio.wrap_future(self._threads.submit(child.call, Call(os.getpid)))
            except BaseException:
                child.kill()
                raise
            child.lower_priority()
            self._idle.append(child)

    async def run(self, call: Call, owner: str, *, large: bool) -> Any:
        """The call's answer. Cancelling this kills the process that works on it.

        A call that is not known to be `large` counts as that once it has computed for long.
        """
        async with self._places.hold(owner, large=large) as place:
            self._keep_a_spare()
            child = self._idle.pop()
            answer = asyncio.wrap_future(self._threads.submit(child.call, call))
            try:
                while not (await asyncio.wait([answer], timeout=_TICK_SECONDS))[0]:
                    if len(self._places) < POOL_SIZE:
                        self._keep_a_spare()
                    if not place.large and child.cpu_seconds_of_call() > _SMALL_CPU_SECONDS:
                        self._places.enlarge(place)
                answer.result()
            except BaseException:
                child.kill()
                await asyncio.gather(answer, return_exceptions=True)  # its thread may be using the file
                raise
            self._idle.append(child)
        if isinstance(answer.result(), Exception):
            raise answer.result()
        return answer.result()

    def close(self) -> None:
        for child in self._idle:
            child.kill()

    def _keep_a_spare(self) -> None:
        """A process takes seconds to start."""
        self._idle = [child for child in self._idle if child.usable]
        if not self._idle:
            self._idle.append(Child())
            self._idle[0].lower_priority()
