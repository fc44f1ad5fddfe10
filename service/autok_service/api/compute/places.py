"""Who may use the process pool now. No caller, and no amount of large work, can hold all of it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from autok_jobs.errors import BusyError

POOL_SIZE = 4
_MOST_LARGE = POOL_SIZE - 1  # each may hold a table of the largest size in memory
_MOST_ALIKE = 2  # one caller's large calls, or its small ones, leave a place for another caller's


@dataclass(eq=False)
class Place:
    owner: str
    large: bool


class Places:
    def __init__(self, most_wait_seconds: float) -> None:
        self._most_wait_seconds = most_wait_seconds
        self._held: list[Place] = []
        self._changed = asyncio.Event()

    def __len__(self) -> int:
        return len(self._held)

    @asynccontextmanager
    async def hold(self, owner: str, *, large: bool) -> AsyncIterator[Place]:
        """Calls that wait are served in the order that they came, as far as each is allowed."""
        try:
            async with asyncio.timeout(self._most_wait_seconds):
                while len(self) == POOL_SIZE or not self._allows(owner, large):
                    await self._changed.wait()
        except TimeoutError:
            raise BusyError from None
        self._held.append(place := Place(owner, large))
        try:
            yield place
        finally:
            self._held.remove(place)
            self._wake_waiters()

    def enlarge(self, place: Place) -> None:
        """For a call that was taken for small. It cannot wait, since it holds a process meanwhile."""
        if not self._allows(place.owner, large=True):
            raise BusyError
        place.large = True
        self._wake_waiters()

    def _allows(self, owner: str, large: bool) -> bool:
        owners = [place.owner for place in self._held if place.large == large]
        return owners.count(owner) < _MOST_ALIKE and not (large and len(owners) >= _MOST_LARGE)

    def _wake_waiters(self) -> None:
        self._changed.set()
        self._changed.clear()
