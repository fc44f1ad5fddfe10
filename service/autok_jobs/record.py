"""The job record: the truth about a job, whatever Celery remembers."""

import secrets
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

FORMAT_VERSION = 2  # version 1 had no sources and no rounds, and is read as it is
MAX_TRIES = 3  # outlasts two unrelated failures, yet a job that kills its worker soon ends

Kind = Literal["job", "comparison"]
Status = Literal["queued", "running", "succeeded", "failed", "canceled"]
CHART_DATA_BLOB = "sketch"  # its name in the stored format
ENDED = frozenset({b"succeeded", b"failed", b"canceled"})


def new_id() -> str:
    return secrets.token_hex(16)


def job_key(job_id: str) -> str:
    """No id can name a child key, since those have a different prefix."""
    return f"autok:job:{job_id}"


def dataset_key(dataset_id: str) -> str:
    return f"autok:dataset:{dataset_id}"


def model_key(owner: str, name: str) -> str:
    return f"autok:models:{owner}:{name}"


def version_key(version_id: str) -> str:
    return f"autok:version:{version_id}"


def child_key(record: str, name: str) -> str:
    """A key that belongs to the record at the key `record`."""
    return f"autok:{name}:{record.removeprefix('autok:')}"


class Failure(BaseModel):
    """Why something could not be done."""

    code: str = Field(description="A stable name for programs.", examples=["invalid_input"])
    title: str
    detail: str = Field(description="The cause, in plain words.")
    field: str | None = Field(default=None, description="The field at fault.")
    row: int | None = Field(default=None, description="The row at fault, from 1.")
    column: str | None = Field(default=None, description="The column at fault.")


def repeated_failure(code: str, what_happened: str) -> Failure:
    """The failure that ends a job on its last try."""
    detail = f"The job was tried {MAX_TRIES} times. The last time, {what_happened}."
    return Failure(code=code, title="The job could not finish", detail=detail)


class Record(NamedTuple):
    """The fields of a job's hash that the API shows, as stored: JSON stays JSON, and is never parsed."""

    kind: bytes
    owner: bytes
    status: bytes
    spec: bytes
    dataset: bytes | None  # a job with a source has none
    attempts: bytes
    created: bytes
    started: bytes | None
    finished: bytes | None
    expires: bytes | None
    progress: bytes | None
    error: bytes | None
    webhook: bytes | None
    name: bytes | None
    scored_with: bytes | None
    result: bytes | None = None  # without its labels
    labels: bytes | None = None

    @property
    def ended(self) -> bool:
        return self.status in ENDED
