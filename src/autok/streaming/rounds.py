"""How a job hands its parts to whatever runs them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Round:
    """One pass over a source. `run_part` does the `task` for one of the `parts`, and is safe to repeat."""

    stage: str
    task: bytes
    parts: list[bytes]


Workers = Callable[[Round], Iterable[bytes]]
"""Gives the output of each part, in their order."""
