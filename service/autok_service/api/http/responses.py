"""Write records as JSON. Stored JSON is passed through without being parsed, however large it is."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

import orjson
from starlette.responses import HTMLResponse, Response

from autok.report.stylesheet import CONTENT_SECURITY_POLICY
from autok_jobs.blobs import extended
from autok_jobs.models import Version
from autok_jobs.record import Record
from autok_jobs.store import Dataset


class JsonBytes(Response):
    media_type = "application/json"


def report_response(page: str) -> Response:
    return HTMLResponse(page, headers={"Content-Security-Policy": CONTENT_SECURITY_POLICY})


def job_json(job_id: str, record: Record) -> bytes:
    result = record.result
    if result and record.labels:
        result = extended(result, labels=_raw(record.labels))
    job = {
        "id": job_id,
        "name": record.name and record.name.decode(),
        "status": record.status.decode(),
        "spec": _raw(record.spec),
        "dataset_id": record.dataset and record.dataset.decode(),
        "scored_with": record.scored_with and record.scored_with.decode(),
        "progress": _raw(record.progress),
        "attempts": int(record.attempts),
        "created_at": _time(record.created),
        "started_at": _time(record.started),
        "finished_at": _time(record.finished),
        "expires_at": _time(record.expires),
        "error": _raw(record.error),
        "webhook": record.webhook and _webhook(**orjson.loads(record.webhook)),
        "result": _raw(result),
    }
    return orjson.dumps(job, option=orjson.OPT_UTC_Z)


def version_json(version: Version, **more: Any) -> bytes:
    heading = {"name": version.name.decode(), "version": int(version.number), **more}
    names = sorted(orjson.loads(version.cluster_names).items(), key=lambda pair: int(pair[0]))
    details = orjson.loads(version.summary) | {"cluster_names": dict(names)}
    return orjson.dumps(heading | details | {"created_at": _time(version.created)}, option=orjson.OPT_UTC_Z)


def page_json(items: Iterable[bytes], cursor: float | None) -> bytes:
    return orjson.dumps({"items": list(map(_raw, items)), "next_cursor": cursor and repr(cursor)})


def dataset_json(dataset_id: str, dataset: Dataset, preview: bytes) -> bytes:
    created, expires = _time(dataset.created), _time(dataset.expires)
    return extended(preview, id=dataset_id, created_at=created, expires_at=expires)


def _webhook(
    status: str, attempts: int, error: str | None = None, next_attempt: float | None = None
) -> dict[str, Any]:
    return {"status": status, "attempts": attempts, "error": error, "next_attempt_at": _time(next_attempt)}


def _raw(stored: bytes | None) -> orjson.Fragment | None:
    return orjson.Fragment(stored) if stored else None


def _time(seconds: bytes | float | None) -> datetime | None:
    return datetime.fromtimestamp(float(seconds), UTC) if seconds else None
