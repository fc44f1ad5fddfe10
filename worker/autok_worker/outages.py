"""Wait for a store that is away. `alive` is called meanwhile, so that the task does not count as hung."""

import time
from collections.abc import Callable
from typing import TypeVar

from autok.errors import AutokError, StorageError
from autok_jobs.errors import REDIS_AWAY

Answer = TypeVar("Answer")

_RETRY_SECONDS = 0.25  # between tries while Redis is away; each failure is cheap
_LONGEST_PAUSE = 4  # a try at a source may repeat much work, yet its return should be noticed soon


class StorageGoneError(AutokError):
    """The storage of a source or a destination stayed away for longer than a task waits."""


def despite_redis(action: Callable[[], Answer], alive: Callable[[], None]) -> Answer:
    """For as long as it takes: without Redis, the job could not even fail."""
    while True:
        try:
            return action()
        except REDIS_AWAY:
            alive()
            time.sleep(_RETRY_SECONDS)


def despite_storage(action: Callable[[], Answer], alive: Callable[[], None], seconds: float) -> Answer:
    """Only the pauses count towards `seconds`, since `action` may work for hours between two outages."""
    waited = 0.0
    while True:
        try:
            return action()
        except StorageError as error:
            if waited >= seconds:
                raise StorageGoneError(f"{error}, though it was tried for {seconds:g} seconds") from None
        pause = min(max(1, waited), _LONGEST_PAUSE, seconds - waited)
        alive()
        time.sleep(pause)
        waited += pause
