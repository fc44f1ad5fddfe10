"""Use a running service from Python."""

import io
import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar
from urllib.parse import quote

import numpy as np
from pydantic import BaseModel

from autok.client.connection import Connection, error_from
from autok.comparison import Comparison, ComparisonSpec
from autok.errors import AutokError
from autok.monitor import Progress
from autok.result import Result
from autok.spec import Options, Spec
from autok.tables import ExportFormat, Table, as_table
from autok.tables.lookup import find_roles

if TYPE_CHECKING:  # the model loads numba, which only `Job.predict` and `Job.model` need
    from autok.model import Model, Prediction

Outcome = TypeVar("Outcome", Result, Comparison)
OnProgress = Callable[[Progress], object] | None
_FILE_TYPES = (bytes, str, os.PathLike)
_LONG_POLL_SECONDS = 25  # under the 30 after which many proxies drop a silent request


class Client:
    """`Client(url).cluster(frame)` gives what `AutoCluster().fit(frame).result_` gives.

    Data is an array, a frame, a list of rows, or a file as its path or bytes. `api_key` defaults to
    AUTOK_API_KEY. A service that is away or busy is tried again for `patience` seconds.
    """

    def __init__(
        self, url: str = "http://127.0.0.1:8000", api_key: str | None = None, *, patience: float = 60
    ) -> None:
        self._connection = Connection(url, api_key or os.environ.get("AUTOK_API_KEY"), patience)

    def cluster(self, data: Any, *, on_progress: OnProgress = None, **fields: Any) -> Result:
        """Cluster `data` by the spec `fields`, and wait for the result. Ctrl-C cancels the job."""
        job = self.submit(data, **fields)
        with job.canceled_if_interrupted():
            return job.wait(on_progress)

    def submit(self, data: Any, **fields: Any) -> "Job":
        """Start a job without waiting for it."""
        return self.job(self._post("jobs", data, Spec.parse(fields)))

    def job(self, job_id: str) -> "Job":
        """A job that was submitted earlier, by this client or any other."""
        return Job(self._connection, "jobs", job_id, _State[Result])

    def compare(self, data: Any, *, on_progress: OnProgress = None, **fields: Any) -> Comparison:
        """What `autok.compare` does, on the service's workers."""
        comparison_id = self._post("comparisons", data, ComparisonSpec.parse(fields))
        comparison = _Work(self._connection, "comparisons", comparison_id, _State[Comparison])
        with comparison.canceled_if_interrupted():
            return comparison.wait(on_progress)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _post(self, collection: str, data: Any, spec: Options) -> str:
        if not isinstance(data, _FILE_TYPES):
            data, spec = _as_the_library_reads_it(data, spec)
        answer = self._connection.request(
            "POST",
            collection,
            files=_as_form(data),
            data={"spec": spec.model_dump_json(exclude_unset=True)},
            params={"labels": False} if collection == "jobs" else None,
            headers={"Idempotency-Key": str(uuid.uuid4())},  # so a retry never starts a second job
        )
        return str(answer.json()["id"])


class _State(BaseModel, Generic[Outcome]):
    status: str
    progress: Progress | None = None
    result: Outcome | None = None
    error: dict[str, Any] | None = None


@dataclass(frozen=True, repr=False)
class _Work(Generic[Outcome]):
    """What a job and a comparison share."""

    _connection: Connection
    _collection: str
    id: str
    _state_type: type[_State[Outcome]]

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


class Job(_Work[Result]):
    """A job on the service. All but `wait`, `cancel` and `delete` need it to have succeeded."""

    def predict(self, data: Any) -> "Prediction":
        from autok.model import Prediction

        answer = self._connection.request("POST", f"{self._path}/predict", files=_as_form(data)).json()
        return Prediction(np.array(answer["labels"], np.int32), np.array(answer["distances"], np.float64))

    def model(self) -> "Model":
        """The fitted model, which predicts without the service."""
        from autok.model import Model

        return Model.model_validate_json(self._connection.request("GET", f"{self._path}/model").content)

    def rows(self, format: ExportFormat = "csv") -> bytes:
        """The uploaded table with a `cluster` column, as a file."""
        return self._connection.request("GET", f"{self._path}/rows", params={"format": format}).content

    def report(self) -> str:
        """One self-contained HTML page."""
        return self._connection.request("GET", f"{self._path}/report").text


def _as_the_library_reads_it(data: Any, spec: Options) -> tuple[Table, Options]:
    """Every column of an array is a measurement. In a file some would pass for ids, unless roles says so."""
    table = as_table(data)
    if table.origin.matrix:
        stated = find_roles(table.names, spec.roles)
        roles = {str(position): stated.get(position, "number") for position in range(len(table.names))}
        spec = spec.model_copy(update={"roles": roles})
    return table, spec


def _as_form(data: Any) -> dict[str, io.BytesIO]:
    """As a stream: given bytes, httpx copies all that is left of them after each partial send."""
    return {"file": io.BytesIO(_as_file(data))}


def _as_file(data: Any) -> bytes:
    """A file as it is; an array as NPY and any other table as Arrow, which keep every value exactly."""
    if isinstance(data, _FILE_TYPES):
        return data if isinstance(data, bytes) else Path(data).read_bytes()
    table, file = as_table(data), io.BytesIO()
    if table.origin.matrix:
        np.save(file, np.asarray(table.cells), allow_pickle=False)
    else:
        table.frame().write_ipc(file)
    return file.getvalue()
