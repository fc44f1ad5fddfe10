"""Check what is sent to /models. This blocks, so it runs in a thread or the process pool."""

from codecs import BOM_UTF8
from collections.abc import Collection
from typing import IO, Annotated, Any, TypeVar

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autok.errors import InputError, LimitError
from autok.model import Model
from autok_jobs import blobs
from autok_jobs.models import NewVersion, load_job_model
from autok_service.api.ingest.uploads import SMALL_BYTES, UploadContext

Body = TypeVar("Body", bound=BaseModel)
ClusterNames = dict[int, Annotated[str, Field(max_length=200)] | None]
_EXAMPLE = {"0": "Regulars"}


class Naming(BaseModel):
    model_config = ConfigDict(extra="forbid")

    cluster_names: ClusterNames = Field(
        description="By cluster number. Null removes a name; other clusters keep theirs.", examples=[_EXAMPLE]
    )


class FromJob(BaseModel):
    model_config = ConfigDict(extra="forbid")

    job_id: str = Field(description="A job that has succeeded.")
    cluster_names: ClusterNames = Field(default={}, description="By cluster number.", examples=[_EXAMPLE])


def prepare_version(file: IO[bytes], context: UploadContext) -> NewVersion:
    file.seek(0)
    content = file.read().removeprefix(BOM_UTF8)
    job_id, stated = None, {}
    if len(content) <= SMALL_BYTES and "job_id" in (fields := _object(content)):
        request = _validated(FromJob, fields)
        job_id, stated = request.job_id, request.cluster_names
        content = load_job_model(context.settings, context.owner, job_id)
        if context.in_api_process and len(content) > SMALL_BYTES:
            raise LimitError("the model is too large to check in the API's process")
    model = Model.from_json(content, "the upload")
    names = _checked({**model.cluster_names, **stated}, model.numbers)
    stored = model.model_dump_json(exclude={"cluster_names"}).encode()
    summary = {
        "job_id": job_id,
        "k": len(model.numbers),
        "clusters": model.numbers,
        "columns": [model.encoder.names[position] for position in model.encoder.positions],
        "bytes": len(stored),
    }
    return NewVersion(
        blobs.stage(context.settings, stored, context.model_key, needs_room=True),
        orjson.dumps(summary).decode(),
        orjson.dumps({str(number): name for number, name in names.items() if name}).decode(),
    )


def prepare_names(file: IO[bytes], _: UploadContext, summary: bytes) -> dict[int, str]:
    """The names to change in the version with this summary. An empty one is to be removed."""
    file.seek(0)
    naming = _validated(Naming, _object(file.read().removeprefix(BOM_UTF8)))
    return _checked(naming.cluster_names, orjson.loads(summary)["clusters"])


def _checked(names: ClusterNames, numbers: Collection[int]) -> dict[int, str]:
    _validated(Naming, {"cluster_names": names})  # a saved model's names are held to the same length
    if unknown := set(names).difference(numbers):
        raise InputError(f"cluster_names: there is no cluster {min(unknown)}", field="cluster_names")
    return {number: (name or "").strip() for number, name in names.items()}


def _object(content: bytes) -> dict[str, Any]:
    try:
        fields = orjson.loads(content)
    except orjson.JSONDecodeError as invalid:
        raise InputError(f"the JSON is not valid at line {invalid.lineno}, column {invalid.colno}") from None
    if not isinstance(fields, dict):
        raise InputError("the body must be a JSON object")
    return fields


def _validated(body: type[Body], fields: dict[str, Any]) -> Body:
    try:
        return body.model_validate(fields)
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        field = str(problem["loc"][0])[:60] if problem["loc"] else None
        raise InputError(f"{field or 'the body'}: {problem['msg']}", field=field) from None
