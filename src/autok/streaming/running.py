"""Run the parts of a round: on any worker, or on this process's threads."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Annotated

from pydantic import Field, TypeAdapter

from autok.fitting.search import one_native_thread
from autok.parts.tasks import in_order
from autok.streaming.indexing import Indexing
from autok.streaming.passing import Pass
from autok.streaming.rounds import Round

_TASKS: TypeAdapter[Indexing | Pass] = TypeAdapter(Annotated[Indexing | Pass, Field(discriminator="kind")])


def run_part(task: bytes, part: bytes, alive: Callable[[], None]) -> bytes:
    """The output of one part of a `Round`. `alive` is called after every batch of rows."""
    return _parsed(task).run(part, alive)


def work_here(round: Round) -> Iterator[bytes]:
    with one_native_thread():  # or the parts' threads would restore each other's limits
        yield from in_order(lambda part: run_part(round.task, part, lambda: None), round.parts)


@lru_cache(maxsize=1)  # the next part is likely to be of the same round
def _parsed(task: bytes) -> Indexing | Pass:
    return _TASKS.validate_json(task)
