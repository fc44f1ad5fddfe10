"""Follow work that a service has accepted: a job, a comparison, or the scoring of a source."""

import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from autok.client.connection import Connection, error_from
from autok.comparison import Comparison
from autok.errors import AutokError
from autok.monitor import Progress
from autok.prediction.outcome import Scoring
from autok.result import Result

Outcome = TypeVar("Outcome", Result, Comparison, Scoring)
OnProgress = Callable[[Progress], object] | None
_LONG_POLL_SECONDS = 25  # under the 30 after which many proxies drop a silent request


def idempotency_key() -> dict[str, str]:
    """The header that keeps a retry from making a second job or version."""
    return {"Idempotency-Key": str(uuid.uuid4())}


class State(BaseModel, Generic[Outcome]):
    status: str
    progress: Progress | None = None
    result: Outcome | None = None
    error: dict[str, Any] | None = None


@dataclass(frozen=True, repr=False)
class Work(Generic[Outcome]):
    """What all three share."""

    _connection: Connection
    _collection: str
    id: str
    _state_type: type[State[Outcome]]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.id!r})"

    @property
    def _path(self) -> str:
        return f"{self._collection}/{quote(self.id, safe='')}"

    def wait(self, on_progress: OnProgress = None, timeout: float | None = None) -> Outcome:
        """The result. After `timeout` seconds this raises `TimeoutError`, and the job goes on."""
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            seconds = max(0, min(1 if on_progress else _LONG_POLL_SECONDS, deadline - time.monotonic()))
            answer = self._connection.request("GET", self._path, headers={"Prefer": f"wait={seconds:.0f}"})
            state = self._state_type.model_validate_json(answer.content)
            if state.result is not None:
                return state.result
            if state.status in ("failed", "canceled"):
                error = state.error or {"code": state.status, "detail": "the job was canceled"}
                raise error_from(error)
            if on_progress:
                on_progress(state.progress or Progress(stage=state.status, fraction=0))
            if deadline - time.monotonic() <= 0.5:  # the next wait would round to no seconds
                raise TimeoutError(f"the job {self.id} is still {state.status}")

    def cancel(self) -> None:
        self._connection.request("POST", f"{self._path}/cancel")

    def delete(self) -> None:
        """Remove the job, and the data that only it used."""
        self._connection.request("DELETE", self._path)

    @contextmanager
    def canceled_if_interrupted(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            with suppress(AutokError):
                self._connection.request("POST", f"{self._path}/cancel", retry=False)
            raise


class ScoringJob(Work[Scoring]):
    """A job that labels a source into a destination with a fitted model."""

    def __init__(self, connection: Connection, job_id: str) -> None:
        super().__init__(connection, "jobs", job_id, State[Scoring])
