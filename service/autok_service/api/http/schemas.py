"""The shapes of the answers. They document the API; `responses` writes the answers themselves."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from autok.comparison import Comparison, ComparisonSpec
from autok.monitor import Progress
from autok.notes import Note
from autok.prediction.outcome import Drift, Scoring
from autok.result import Result
from autok.spec import Spec
from autok.tables import Preview
from autok_jobs.record import Failure, Status

_ID = ["3f6c2a9e5b1d4c7f8a0e9d2b6c4f1a73"]


class WebhookState(BaseModel):
    status: Literal["pending", "delivered", "failed"]
    attempts: int
    error: str | None = Field(description="Why the last attempt failed.")
    next_attempt_at: datetime | None


class _Work(BaseModel):
    id: str = Field(examples=_ID)
    name: str | None = Field(description="The spec's.")
    status: Status = Field(description="The last three never change.")
    dataset_id: str | None = Field(
        description="Send this with another spec to use the same data again. Null with a `source`."
    )
    scored_with: str | None = Field(
        description="If it only labels a source, the model that it uses: `name@version`, or a job's id."
    )
    progress: Progress | None
    attempts: int = Field(description="How many times a worker has started it.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    expires_at: datetime | None = Field(description="When it will be removed; null until it has ended.")
    error: Failure | None = Field(description="Why it failed.")
    webhook: WebhookState | None = Field(description="The delivery to the spec's `webhook_url`.")


class Job(_Work):
    """One clustering, or the labelling of a source by a model."""

    spec: Spec
    result: Result | Scoring | None = Field(description="Set once it has succeeded, though never in a list.")


class ComparisonJob(_Work):
    """Several methods, each run with many seeds."""

    spec: ComparisonSpec
    result: Comparison | None = Field(description="Set once it has succeeded, though never in a list.")


class _Page(BaseModel):
    next_cursor: str | None = Field(description="Send this as `cursor` for the next page; null on the last.")


class JobPage(_Page):
    items: list[Job]


class ComparisonPage(_Page):
    items: list[ComparisonJob]


class ModelVersion(BaseModel):
    """One version of a named model. Only the names of its clusters can change."""

    name: str = Field(examples=["segments"])
    version: int = Field(description="From 1.")
    job_id: str | None = Field(description="The job that fitted it; null if it was uploaded.", examples=_ID)
    k: int
    clusters: list[int] = Field(description="Their numbers.", examples=[[0, 1, 2]])
    columns: list[str] = Field(description="Those that new rows need.")
    bytes: int = Field(description="Its size as JSON.")
    cluster_names: dict[int, str] = Field(examples=[{"0": "Regulars"}])
    created_at: datetime


class NamedModel(ModelVersion):
    versions: list[int] = Field(description="All that the name has.", examples=[[1, 2]])


class ModelPage(_Page):
    items: list[ModelVersion]


class Dataset(Preview):
    """A stored table, and how its columns were read."""

    id: str = Field(examples=_ID)
    created_at: datetime
    expires_at: datetime | None = Field(description="Each use puts it off. Null if only its jobs keep it.")


class Prediction(BaseModel):
    labels: list[int] = Field(description="Each row's cluster, or -1.", examples=[[0, 2]])
    distances: list[float | None] = Field(
        description="To the cluster's mean, in the clustered space; null beside -1.", examples=[[0.41, 1.2]]
    )
    confidence: list[float | None] = Field(
        description="The probability of the row's cluster; null beside -1.", examples=[[0.98, 0.61]]
    )
    notes: list[Note]
    drift: Drift


class Health(BaseModel):
    status: str = Field(examples=["ok"])


class Readiness(Health):
    workers: int
    slots: int = Field(description="Jobs that the workers run at once.")
