"""Use a running service from Python."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import httpx
import orjson

from autok.client.connection import Connection
from autok.client.models import Fitted, NamedModel, model_path, publish
from autok.client.uploads import FILE_TYPES, as_form
from autok.client.work import OnProgress, ScoringJob, State, Work, idempotency_key
from autok.comparison import Comparison, ComparisonSpec
from autok.errors import AutokError, InputError
from autok.result import Result
from autok.spec import Options, Spec
from autok.tables import ExportFormat, Table, as_table
from autok.tables.lookup import find_roles

if TYPE_CHECKING:  # the model loads numba, which the client does not need
    from autok.model import Model

Previous: TypeAlias = "str | Job | NamedModel | Model | os.PathLike[str] | None"


class Client:
    """`Client(url).cluster(frame)` gives what `AutoCluster().fit(frame).result_` gives.

    Data is an array, a frame, a list of rows, or a file as its path or bytes; `source=` a URL takes its
    place. `api_key` defaults to AUTOK_API_KEY. A service that is away or busy is tried again for `patience`
    seconds.
    """

    def __init__(
        self, url: str = "http://127.0.0.1:8000", api_key: str | None = None, *, patience: float = 60
    ) -> None:
        self._connection = Connection(url, api_key or os.environ.get("AUTOK_API_KEY"), patience)

    def cluster(self, data: Any = None, *, on_progress: OnProgress = None, **fields: Any) -> Result:
        """Cluster `data` by the spec `fields`, and wait for the result. Ctrl-C cancels the job."""
        job = self.submit(data, **fields)
        with job.canceled_if_interrupted():
            return job.wait(on_progress)

    def submit(self, data: Any = None, *, previous: Previous = None, **fields: Any) -> "Job":
        """Start a job without waiting for it. `previous` is a name, a job's id, or any kind of model."""
        with self._on_the_service(previous) as reference:
            spec = Spec.parse(fields if reference is None else fields | {"previous": reference})
            return self.job(self._post("jobs", data, spec))

    def job(self, job_id: str) -> "Job":
        """A job that was submitted earlier, by this client or any other."""
        return Job(self._connection, "jobs", job_id, State[Result])

    def scoring_job(self, job_id: str) -> ScoringJob:
        """The same for a job that `predict_source` started."""
        return ScoringJob(self._connection, job_id)

    def compare(self, data: Any, *, on_progress: OnProgress = None, **fields: Any) -> Comparison:
        """What `autok.compare` does, on the service's workers."""
        comparison_id = self._post("comparisons", data, ComparisonSpec.parse(fields))
        comparison = Work(self._connection, "comparisons", comparison_id, State[Comparison])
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
        if data is None and getattr(spec, "source", None) is None:
            raise InputError("data: give a table, or the URL of a source", field="data")
        if data is not None and not isinstance(data, FILE_TYPES):
            data, spec = _as_the_library_reads_it(data, spec)
        answer = self._connection.request(
            "POST",
            collection,
            files=as_form(b"" if data is None else data),
            data={"spec": spec.model_dump_json(exclude_unset=True)},
            params={"labels": False} if collection == "jobs" else None,
            headers=idempotency_key(),
        )
        return str(answer.json()["id"])


class Job(Work[Result], Fitted):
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
