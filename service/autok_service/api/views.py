"""Write records as JSON. The stored JSON passes through untouched, however large."""

from datetime import UTC, datetime
from typing import Any

import orjson
from starlette.responses import Response

from autok_jobs.record import Record
from autok_jobs.store import Dataset

_JOB = (
    b'{"id":"%b","status":"%b","spec":%b,"dataset_id":"%b","progress":%b,"attempts":%b,"created_at":%b,'
    b'"started_at":%b,"finished_at":%b,"expires_at":%b,"error":%b,"result":%b}'
)


class JsonBytes(Response):
    media_type = "application/json"


def job_json(job_id: str, record: Record) -> bytes:
    result = record.result
    if result and record.labels:
        result = b'%b,"labels":%b}' % (result[:-1], record.labels)
    return _JOB % (
        job_id.encode(),
        record.status,
        record.spec,
        record.dataset,
        record.progress or b"null",
        record.attempts,
        *map(_moment, (record.created, record.started, record.finished, record.expires)),
        record.error or b"null",
        result or b"null",
    )


def page_json(records: dict[str, Record], cursor: float | None) -> bytes:
    items: list[Any] = [orjson.Fragment(job_json(*item)) for item in records.items()]
    return orjson.dumps({"items": items, "next_cursor": cursor and repr(cursor)})


def dataset_json(dataset_id: str, dataset: Dataset, preview: bytes) -> bytes:
    times = _moment(dataset.created), _moment(dataset.expires)
    return b'{"id":"%b","created_at":%b,"expires_at":%b,%b' % (dataset_id.encode(), *times, preview[1:])


def _moment(seconds: bytes | None) -> bytes:
    return orjson.dumps(seconds and datetime.fromtimestamp(float(seconds), UTC), option=orjson.OPT_UTC_Z)
