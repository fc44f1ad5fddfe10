"""Use a running service from Python."""

import os
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Self, TypeAlias, TypeVar
from urllib.parse import quote

import httpx
import orjson
from pydantic import BaseModel

from autok.client.connection import Connection, error_from
from autok.client.models import Fitted, NamedModel, model_path, publish
from autok.client.uploads import FILE_TYPES, as_form
from autok.comparison import Comparison, ComparisonSpec
from autok.errors import AutokError
from autok.monitor import Progress
from autok.result import Result
from autok.spec import Options, Spec
from autok.tables import ExportFormat, Table, as_table
from autok.tables.lookup import find_roles

if TYPE_CHECKING:  # the model loads numba, which the client does not need
    from autok.model import Model

Outcome = TypeVar("Outcome", Result, Comparison)
OnProgress = Callable[[Progress], object] | None
Previous: TypeAlias = "str | Job | NamedModel | Model | os.PathLike[str] | None"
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

    def submit(self, data: Any, *, previous: Previous = None, **fields: Any) -> "Job":
        """Start a job without waiting for it. `previous` is a name, a job's id, or any kind of model."""
        with self._on_the_service(previous) as reference:
            spec = Spec.parse(fields if reference is None else fields | {"previous": reference})
            return self.job(self._post("jobs", data, spec))

    def job(self, job_id: str) -> "Job":
        """A job that was submitted earlier, by this client or any other."""
        return Job(self._connection, "jobs", job_id, _State[Result])

    def compare(self, data: Any, *, on_progress: OnProgress = None, **fields: Any) -> Comparison:
        """What `autok.compare` does, on the service's workers."""
        comparison_id = self._post("comparisons", data, ComparisonSpec.parse(fields))
        comparison = _Work(self._connection, "comparisons", comparison_id, _State[Comparison])
        with comparison.canceled_if_interrupted():
            return comparison.wait(on_progress)

    def publish(self, name: str, model: "Job | Model | str | os.PathLike[str]") -> NamedModel:
        """Store the next version of `name`: a job's model, a `Model`, or a saved model's file."""
        if isinstance(model, Job):
            return model.publish(name)
        if isinstance(model, str | os.PathLike):
            return publish(self._connection, name, Path(model).read_bytes())
        return publish(self._connection, name, model.model_dump_json().encode())

    def model(self, name: str, version: int | None = None) -> NamedModel:
        """That version of a named model, or the one that is now the newest."""
        answer = self._connection.request("GET", model_path(name), params=_version(version))
        return NamedModel.described(self._connection, answer.json())

    def models(self) -> list[NamedModel]:
        """The newest version of each, the last published first."""
        found: list[NamedModel] = []
        params = {"limit": "1000"}
        while True:
            page = self._connection.request("GET", "models", params=params).json()
            found += [NamedModel.described(self._connection, item) for item in page["items"]]
            if page["next_cursor"] is None:
                return found
            params["cursor"] = page["next_cursor"]

    def delete_model(self, name: str, version: int | None = None) -> None:
        """Remove that version, or every version."""
        self._connection.request("DELETE", model_path(name), params=_version(version))

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _on_the_service(self, previous: Previous) -> Iterator[str | None]:
        """What the service calls `previous`. A local model is there only until the job has its own copy."""
        if previous is None or isinstance(previous, str):
            yield previous
        elif isinstance(previous, Job):
            yield previous.id
        elif isinstance(previous, NamedModel):
            yield f"{previous.name}@{previous.version}"
        else:
            name = self.publish(f"previous-{uuid.uuid4().hex}", previous).name
            try:
                yield name
            finally:
                with suppress(AutokError):  # the caller must still learn of the job
                    self.delete_model(name)

    def _post(self, collection: str, data: Any, spec: Options) -> str:
        if not isinstance(data, FILE_TYPES):
            data, spec = _as_the_library_reads_it(data, spec)
        answer = self._connection.request(
            "POST",
            collection,
            files=as_form(data),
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


class Job(_Work[Result], Fitted):
    """A job on the service. All but `wait`, `cancel` and `delete` need it to have succeeded."""

    def publish(self, name: str) -> NamedModel:
        """Keep its model as the next version of `name`, which outlives the job."""
        return publish(self._connection, name, orjson.dumps({"job_id": self.id}))

    def rows(self, format: ExportFormat = "csv") -> bytes:
        """The uploaded table with a `cluster` column, as a file."""
        return self._request("GET", "/rows", params={"format": format}).content

    def report(self) -> str:
        """One self-contained HTML page."""
        return self._request("GET", "/report").text

    def _request(self, method: str, part: str, **options: Any) -> httpx.Response:
        return self._connection.request(method, self._path + part, **options)


def _version(version: int | None) -> dict[str, int]:
    return {} if version is None else {"version": version}


def _as_the_library_reads_it(data: Any, spec: Options) -> tuple[Table, Options]:
    """Every column of an array is a measurement. In a file some would pass for ids, unless roles says so."""
    table = as_table(data)
    if table.origin.matrix:
        stated = find_roles(table.names, spec.roles)
        roles = {str(position): stated.get(position, "number") for position in range(len(table.names))}
        spec = spec.model_copy(update={"roles": roles})
    return table, spec
