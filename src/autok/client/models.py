"""The models that a service holds: a job's, and those that have been published under a name."""

import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Literal, Self
from urllib.parse import quote

import httpx

from autok.client.connection import Connection
from autok.client.uploads import as_form
from autok.client.work import ScoringJob, idempotency_key
from autok.errors import InputError
from autok.prediction.outcome import WARNING_CODES, Prediction, PredictionWarning

if TYPE_CHECKING:  # the model loads numba, which only `model()` needs
    from autok.model import Model

CREATED_HEADER = "Autok-Created-At"  # tells a version from a later model's with the same number
_NAME = re.compile(r"\w([\w .-]{0,98}[\w.-])?")  # fits in a path, and leaves @ free to name a version


class Fitted(ABC):
    """What a job and a named model both offer."""

    _connection: Connection

    @abstractmethod
    def _request(self, method: str, part: str, **options: Any) -> httpx.Response:
        """A request to `part` below its path."""

    def predict(self, data: Any) -> Prediction:
        answer = self._request("POST", "/predict", files=as_form(data)).json()
        return Prediction.from_json(answer).warn()

    def predict_rows(self, data: Any, format: Literal["csv", "parquet"] = "csv") -> bytes:
        """The rows of `data` with their clusters, as a file."""
        answer = self._request("POST", "/predict", files=as_form(data), params={"format": format})
        if codes := [code for code in answer.headers["Autok-Notes"].split(", ") if code in WARNING_CODES]:
            message = f"The rows were labelled, but need a look ({', '.join(codes)}); predict() says why."
            warnings.warn(message, PredictionWarning, stacklevel=2)
        return answer.content

    def predict_source(self, source: str, destination: str, **fields: Any) -> ScoringJob:
        """Start a job that labels the files at `source` into the folder `destination`. Both are URLs."""
        body = {"source": source, "destination": destination, **fields}
        answer = self._request("POST", "/predict", json=body, headers=idempotency_key())
        return ScoringJob(self._connection, answer.json()["id"])

    def model(self) -> "Model":
        """The fitted model, which predicts without the service."""
        from autok.model import Model

        return Model.from_json(self._request("GET", "/model").content, "the service's answer")

    def to_sql(self, table: str, dialect: str = "duckdb") -> str:
        """One SELECT that labels `table` inside your database."""
        return self._request(
            "GET", "/model", params={"format": "sql", "table": table, "dialect": dialect}
        ).text


@dataclass
class NamedModel(Fitted):
    """One version of a named model. It stays that version when a newer one is published."""

    _connection: Connection = field(repr=False, compare=False)
    name: str
    version: int
    job_id: str | None
    clusters: list[int]
    cluster_names: dict[int, str]
    columns: list[str]
    created_at: str

    @classmethod
    def described(cls, connection: Connection, answer: Mapping[str, Any]) -> Self:
        stated = {each.name: answer[each.name] for each in fields(cls)[1:]}
        stated["cluster_names"] = {int(number): name for number, name in answer["cluster_names"].items()}
        return cls(connection, **stated)

    def name_clusters(self, names: Mapping[int, str | None]) -> None:
        """Name some clusters, by their numbers. None removes a name."""
        body = {"cluster_names": {str(number): name for number, name in names.items()}}
        answer = self._request("PATCH", "", json=body).json()
        self.cluster_names = self.described(self._connection, answer).cluster_names

    def _request(self, method: str, part: str, **options: Any) -> httpx.Response:
        params = {**options.pop("params", {}), "version": self.version}
        headers = {**options.pop("headers", {}), CREATED_HEADER: self.created_at}
        return self._connection.request(
            method, model_path(self.name) + part, params=params, headers=headers, **options
        )


def check_model_name(name: str) -> None:
    """The service's rule, for callers who would rather know before a long run."""
    if not _NAME.fullmatch(name):
        rule = "up to 100 letters, digits and underscores, with spaces, dots and hyphens between them"
        raise InputError(f"name: a model's name is {rule}", field="name")


def model_path(name: str) -> str:
    """Dots are escaped too, or the name `..` would lead to another path."""
    return f"models/{quote(name, safe='').replace('.', '%2E')}"


def publish(connection: Connection, name: str, body: bytes) -> NamedModel:
    headers = {"Content-Type": "application/json", **idempotency_key()}
    answer = connection.request("PUT", model_path(name), content=body, headers=headers)
    return NamedModel.described(connection, answer.json())
